"""Writes an HDF5 file on a disk that may fill up.

HDF5 cannot close a file after a failed write, and then crashes when the program exits. So it writes
through a Python file that hides the failure from it, and the failure is raised from outside.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py


class _QuietFile(io.FileIO):
    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        left = whole = memoryview(data).cast("B")
        try:
            while left and not self.failure:
                left = left[super().write(left) :]
        except OSError as error:
            self.failure = error
        return len(whole)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0

    def raise_failure(self) -> None:
        if self.failure:
            raise self.failure


@contextmanager
def new_hdf5(path: Path) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """Yields the file, and a function that raises if a write has failed so far."""
    with _QuietFile(path, "w+") as disk:
        try:
            with h5py.File(disk, "w") as file:
                yield file, disk.raise_failure
        finally:
            disk.raise_failure()
