"""The program's exit codes and warnings, in Python's terms."""

import inspect
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(Exception):
    """A run or a plan has failed. The message is the program's own."""


class InputError(Error, ValueError):
    """A deck, an array, a file or a folder cannot be used, or the run cannot fit (exit code 2)."""


class DivergedError(Error):
    """The solution has diverged (exit code 3). `result` holds what was written until then."""

    result: "Result | None" = None


class SystemFailure(Error):
    """The device, the memory, MPI or a disk has failed (exit code 4), or the program crashed."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run or a sweep. `directory` holds its checkpoints, if any."""

    directory: Path | None = None


class RunWarning(UserWarning):
    """The result may not be what was meant. The manual's page on warnings explains each."""


def warn(message: str) -> None:
    """Warns at the line that called into this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("spillway."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RunWarning, stacklevel=level)
