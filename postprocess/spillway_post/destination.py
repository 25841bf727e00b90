"""Files that appear whole or not at all, and replace nothing unasked."""

import errno
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import InputError

PICTURES = (".png", ".pdf", ".svg")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def new_file(path: Path, suffixes: Sequence[str], overwrite: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which then becomes `path`.

    No deck or result has the suffix of a picture, so even `overwrite` cannot replace one.
    """
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: give --output a name that ends in {' or '.join(suffixes)}")
    if path.exists() and not overwrite:
        raise InputError(f"{path}: exists; add --overwrite, or choose another --output")
    with _draft_of(path) as draft:
        yield draft


@contextmanager
def new_data(path: Path) -> Iterator[Path]:
    """Likewise for a file or folder of results, which is never replaced."""
    if path.exists():
        raise InputError(f"{path}: exists, and data are never replaced; choose another --output")
    with _draft_of(path) as draft:
        yield draft


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    try:
        with ExitStack() as cleanup:
            folder = _scratch_folder(path, cleanup)
            draft = Path(folder, "draft" + path.suffix.lower()).absolute()
            yield draft
            # A network file system may admit to being full only when a file is synced.
            for file in draft.iterdir() if draft.is_dir() else [draft]:
                with file.open("rb") as written:
                    os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise OSError(
            f"{path}: cannot be written ({os.strerror(error.errno)}); "
            "make room, or choose another --output"
        ) from error
    print(f"Wrote {path}")


def _scratch_folder(path: Path, cleanup: ExitStack) -> str:
    """Beside `path`. The folders that are made for it go again if they stay empty."""
    try:
        for parent in reversed(path.parents):
            if not parent.exists():
                parent.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, parent)
        scratch = tempfile.TemporaryDirectory(prefix=".spillway-post-", dir=path.parent)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        raise InputError(
            f"{path}: cannot be written ({error.strerror}); choose another --output"
        ) from error
    return cleanup.enter_context(scratch)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
