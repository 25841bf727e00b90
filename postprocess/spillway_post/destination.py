"""Files that appear whole or not at all, and replace nothing unasked."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PICTURES = (".png", ".pdf", ".svg")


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
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".spillway-post-", dir=path.parent)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}); choose another --output"
        ) from error
    with scratch as folder:
        draft = Path(folder, "draft" + path.suffix.lower()).absolute()
        yield draft
        draft.replace(path)
    print(f"Wrote {path}")
