"""The one error that is shown to users without a traceback."""

from collections.abc import Iterable


class InputError(Exception):
    """A file or option that cannot be used. The message names it, and says what to change."""


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names for a message."""
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest or "none"
