"""The snapshots of one folder, in the order of their steps."""

import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .snapshot import Field, Snapshot


@dataclass(frozen=True)
class Series:
    files: tuple[Path, ...]

    @staticmethod
    def in_folder(folder: Path) -> "Series":
        """A file that is still being written ends in `.tmp`, so it is not seen."""
        files = (path for path in folder.glob("*.hdf") if path.stem.isdecimal())
        return Series(tuple(sorted(files, key=lambda path: int(path.stem))))

    def __len__(self) -> int:
        return len(self.files)

    def __iter__(self) -> Iterator[Snapshot]:
        return map(Snapshot, self.files)

    def every(self, count: int) -> "Series":
        return Series(self.files[::count])

    def pick(self, step: int | None = None, time: float | None = None) -> Snapshot:
        """The snapshot of a step, or the one nearest to a time, or else the last."""
        if step is not None:
            found = self._nearest("step", step)
            if found.step != step:
                raise InputError(
                    f"{found.path.parent}: has no snapshot of step {step}; "
                    f"the nearest is {found.step}"
                )
            return found
        return Snapshot(self.files[-1]) if time is None else self._nearest("time", time)

    def alike(self) -> list[Snapshot]:
        """All of them, if they share a grid. A resumed run may have changed a view's region."""
        first, *rest = self
        for other in rest:
            if other.grid != first.grid:
                raise InputError(
                    f"{other.path}: its cells ({other.grid}) differ from those of "
                    f"{first.path.name}; move one kind to another folder"
                )
        return [first, *rest]

    def _nearest(self, key: str, value: float) -> Snapshot:
        after = bisect.bisect(self.files, value, key=lambda path: getattr(Snapshot(path), key))
        neighbours = Series(self.files[max(after - 1, 0) : after + 1])
        return min(neighbours, key=lambda snapshot: abs(getattr(snapshot, key) - value))


def fields_of(snapshots: Iterable[Snapshot]) -> dict[str, Field]:
    """The fields that any of them holds. A resumed run may have added some, or dropped some."""
    return {name: field for snapshot in snapshots for name, field in snapshot.fields.items()}
