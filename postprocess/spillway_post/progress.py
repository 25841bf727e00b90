"""A bar on the terminal, for work that may take minutes on a large result."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

QUIET_SECONDS = 2


def with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Shows nothing in a log file, or if the work is soon done."""
    form = "{l_bar}{bar}| {remaining} left"
    yield from tqdm(items, label, leave=False, disable=None, delay=QUIET_SECONDS, bar_format=form)
