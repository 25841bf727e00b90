"""A table of reference values, as a paper's data file or a spreadsheet has it."""

import codecs
import csv
import re
import sys
from pathlib import Path

import numpy as np

from .errors import InputError
from .table import Table

MOST_BYTES = 16 << 20
ABSCISSAS = {"time": "time", "t": "time", "step": "step", "x": "x", "y": "y", "z": "z"}
"""What a table's values may be given against, by the names that it may have."""
MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
COMMENT = re.compile(r"\s*#(?![A-Z]+[/!?])")  # Not a spreadsheet's #N/A or #REF!.
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
UNIT = re.compile(rf"^({'|'.join(ABSCISSAS)})[_/][a-z]{{1,3}}$")  # As in x_m or t/s.
QUOTED = re.compile(r'(?<![^,;\t\n])"(?:[^"]|"")*+"(?![^,;\t\n])')
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

Row = tuple[int, list[str]]


def plain_name(name: str) -> str:
    """`Kinetic energy (J/kg)` is `kinetic_energy`."""
    bare = re.sub(r"[(\[][^()\[\]]*[)\]]\s*$", "", name)
    return re.sub(r"[\s-]+", "_", bare.strip().lower())


def read_reference(path: Path) -> Table:
    """The columns under their plain names. A cell that holds no number is a fault or a gap."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: a reference table may have {MOST_BYTES >> 20} MiB; thin it")
    data = path.read_bytes()
    encoding = next((name for mark, name in MARKS.items() if data.startswith(mark)), "utf-8-sig")
    lines = _rows_of(data.decode(encoding, errors="replace").rstrip("\x1a"))
    header_line, delimiter, names = _find_header(path, lines)

    rows: list[Row] = []
    for number, line in enumerate(lines[header_line:], header_line + 1):
        if COMMENT.match(line):
            continue
        cells = [cell.lower().replace("\N{MINUS SIGN}", "-") for cell in _split(line, delimiter)]
        if delimiter == "\t" and any(cells[len(names) :]) and sum(map(bool, cells)) == len(names):
            cells = [cell for cell in cells if cell]  # Runs of tabs align the columns.
        if cells[:1] == ["total"]:
            raise InputError(f"{path}:{number}: is a row of totals; remove it")
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}:{number}: has more cells than the header's {len(names)}; "
                "with decimal commas, part the cells by semicolons"
            )
        if any(cells):
            rows.append((number, cells + [""] * (len(names) - len(cells))))

    # A column with no number at all holds remarks.
    numeric = [
        (index, name)
        for index, name in enumerate(names)
        if name and any(NUMBER.fullmatch(cells[index]) for _, cells in rows)
    ]
    if not numeric:
        raise InputError(f"{path}:{header_line}: no numbers follow this header; add the rows")
    columns = {}
    for index, name in numeric:
        if name in columns:
            raise InputError(f"{path}:{header_line}: two columns are '{name}'; rename one")
        columns[name] = np.array([_value(path, line, name, cells[index]) for line, cells in rows])
    _require_one_reading(path, rows, delimiter)
    return Table(path, columns)


def _rows_of(text: str) -> list[str]:
    """The lines. One whose quoted cell goes on is joined, and empty ones keep the numbering."""
    joined = QUOTED.sub(lambda cell: cell[0].replace("\n", "\r"), "\n".join(text.splitlines()))
    return [
        row
        for line in joined.split("\n")
        for row in (line.replace("\r", " "), *[""] * line.count("\r"))
    ]


def _split(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = [line]
    return line.split() if delimiter == " " else [cell.strip() for cell in cells]


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The last line before the numbers that names an abscissa. Titles may stand above it."""
    found = None
    for number, line in enumerate(lines[:100], 1):
        if found and NUMBER.fullmatch(re.split(r"[;\s,]", line.strip('" '))[0].strip('"').lower()):
            break
        for delimiter in ";\t, ":
            names = [plain_name(cell) for cell in _split(line.lstrip("# "), delimiter)]
            if not any(name in ABSCISSAS for name in names):
                names = [UNIT.sub(r"\1", name) for name in names]
            # Where a comma and a tab follow a name, the comma parts the cells.
            is_split = len(names) > 1 and not (delimiter == "\t" and names[0].endswith(","))
            if is_split and any(name in ABSCISSAS for name in names):
                found = number, delimiter, [ABSCISSAS.get(name, name) for name in names]
                break
    if not found:
        raise InputError(
            f"{path}: none of the first 100 lines is a header with a column time, step, x, y or z; "
            "save the table as CSV, with such a header"
        )
    return found


def _value(path: Path, line: int, column: str, cell: str) -> float:
    if NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    if cell in MISSING:
        return np.nan
    raise InputError(
        f"{path}:{line}: '{cell[:40]}' under {column} is not a number; "
        "write one with no unit or thousands separator, or leave the cell empty"
    )


def _require_one_reading(path: Path, rows: list[Row], delimiter: str) -> None:
    """The mark in 1,250 or 1.250 may part thousands. The other numbers say whether it does."""
    numbers = [(line, cell) for line, cells in rows for cell in cells if NUMBER.fullmatch(cell)]
    shown = {m for _, cell in numbers if not THOUSANDS.fullmatch(cell) for m in ".," if m in cell}
    doubtful = [(line, cell[-4], cell) for line, cell in numbers if THOUSANDS.fullmatch(cell)]
    is_decimal = {
        ".": "," not in shown,
        ",": "." not in shown and ("," in shown or delimiter == ";"),
    }
    for line, mark, cell in doubtful:
        if not is_decimal[mark]:
            raise InputError(
                f"{path}:{line}: the '{mark}' in {cell} may mark decimals or thousands; "
                "write all decimals with a point, and no mark between thousands"
            )
    points = [(line, cell) for line, mark, cell in doubtful if mark == "."]
    if points and delimiter == ";" and "." not in shown:
        line, cell = points[0]
        print(
            f"warning: {path}:{line}: '{cell}' is read as {float(cell)}, but between semicolons a "
            "point often parts thousands; if it does here, save the table without it",
            file=sys.stderr,
        )
