"""Folders for results and arrays, which may be temporary."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any, TypeAlias

from .errors import SystemFailure

PathLike: TypeAlias = str | os.PathLike[str]

# /tmp is often held in memory.
LARGE_FILES = "/var/tmp"


class Folder:
    """A folder at `path`, or else a temporary one that lasts for as long as this object does."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.is_temporary = path is None
        self.path = Path(_make_temporary() if path is None else path).absolute()
        self._removal = weakref.finalize(self, _remove, self.path, os.getpid())
        if not self.is_temporary:
            self.keep()

    def keep(self) -> None:
        self._removal.detach()

    def discard(self) -> None:
        """Removes a temporary folder now."""
        self._removal()

    def __deepcopy__(self, _: Any) -> "Folder":
        return self

    def __reduce__(self) -> tuple[type["Folder"], tuple[Path]]:
        """A copy in another process does not own the folder."""
        return Folder, (self.path,)


def _make_temporary() -> str:
    parent = os.environ.get("TMPDIR") or (LARGE_FILES if os.access(LARGE_FILES, os.W_OK) else None)
    try:
        return tempfile.mkdtemp(prefix="spillway-", dir=parent)
    except OSError as error:
        raise SystemFailure(f"{error}; set TMPDIR to a folder that can be written") from error


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker has the object too.
        shutil.rmtree(path, ignore_errors=True)
