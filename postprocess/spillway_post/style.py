"""The look that all figures share. They are made without pyplot, so they need no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

SETTINGS: dict[str, Any] = {
    # Names come from decks and meshes, so a dollar sign is a dollar sign.
    "text.parse_math": False,
    "figure.dpi": 110,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.formatter.limits": (-3, 4),
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
}


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches. Text that is added within the context is never a formula."""
    with matplotlib.style.context(SETTINGS, after_reset=True):
        yield Figure(figsize=(width, height))
