"""The tables that a run writes. They may be growing, and longer than memory."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .errors import InputError
from .grid import Array

MOST_ROWS = 200_000
MOST_VALUES = 4_000_000

NumberedLine = tuple[int, str]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Array]
    stride: int = 1
    """Above 1 if the table was too long, and only every `stride`-th row and the last were read."""

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def quantities(self) -> list[str]:
        return [name for name in self.columns if name not in ("step", "time")]

    @property
    def notes(self) -> list[str]:
        thinning = f"{self.path} is long, so one row in {self.stride} was read."
        return [thinning] if self.stride > 1 else []


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        reader = csv.reader(file)
        # The solver puts an apostrophe before a name that a spreadsheet would run.
        names = [re.sub(r"^'(?=[-+=@])", "", name) for name in next(reader, ["step", "time"])]
        if names[:2] != ["step", "time"]:
            raise InputError(f"{path}:1: a run's table starts with step,time; restore the file")
        # The last row has no newline while it is being written.
        numbered = enumerate(file, reader.line_num + 1)
        whole = (row for row in numbered if row[1].endswith("\n") and not row[1].isspace())
        rows, stride = _spread(whole, max(2, min(MOST_ROWS, MOST_VALUES // len(names))))

    values = np.empty((len(rows), len(names)))
    for row, (number, line) in zip(values, rows, strict=True):
        try:
            # A column that was added on resuming is empty in the earlier rows.
            row[:] = np.reshape([float(cell or "nan") for cell in line[:-1].split(",")], row.shape)
        except ValueError:
            raise InputError(
                f"{path}:{number}: is not {len(names)} numbers; mend or remove the line"
            ) from None
    return Table(path, dict(zip(names, values.T, strict=True)), stride)


def _spread(rows: Iterator[NumberedLine], most: int) -> tuple[list[NumberedLine], int]:
    """About `most` rows at most, evenly spaced and with the last, in one pass."""
    kept: list[NumberedLine] = []
    stride, row = 1, None
    for index, row in enumerate(rows):
        if index % stride == 0:
            kept.append(row)
            if len(kept) > most:
                kept, stride = kept[::2], 2 * stride
    if row is not None and row is not kept[-1]:
        kept.append(row)
    return kept, stride
