"""Uniform grids, and boxes of their cells. Triples here are x, y, z; arrays are [z, y, x]."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

AXES = ("x", "y", "z")
TILE_CELLS = 1 << 21

Array: TypeAlias = NDArray[np.float64]
Box = tuple[range, ...]
"""The indices of some cells along x, y and z."""
Region = Mapping[str, tuple[float, float]]
"""The lowest and highest coordinate along some axes, by name. The others are whole."""


@dataclass(frozen=True)
class Grid:
    cells: tuple[int, ...]
    first: tuple[float, ...]
    """The centre of the first cell."""
    spacing: tuple[float, ...]

    def __str__(self) -> str:
        return " x ".join(map(str, self.cells))

    def centres(self, axis: int) -> Array:
        return self.first[axis] + self.spacing[axis] * np.arange(self.cells[axis], dtype=float)

    def faces(self, axis: int) -> tuple[float, float]:
        low = self.first[axis] - self.spacing[axis] / 2
        return low, low + self.cells[axis] * self.spacing[axis]

    def box(self, region: Region, stride: Sequence[int] = (1, 1, 1)) -> Box:
        """The cells whose centres lie in the region; where none do, the nearest plane."""
        return tuple(
            self._span(axis, *region.get(name, self.faces(axis)))[:: stride[axis]]
            for axis, name in enumerate(AXES)
        )

    def part(self, box: Box) -> "Grid":
        return Grid(
            tuple(map(len, box)),
            tuple(self.first[a] + self.spacing[a] * span.start for a, span in enumerate(box)),
            tuple(self.spacing[a] * span.step for a, span in enumerate(box)),
        )

    def _span(self, axis: int, low: float, high: float) -> range:
        count, rounding = self.cells[axis], 1e-6
        start, end = ((at - self.first[axis]) / self.spacing[axis] for at in (low, high))
        if end < -0.5 - rounding or start > count - 0.5 + rounding:
            asked = f"{low:g}" if low == high else f"{low:g}:{high:g}"
            near, far = self.faces(axis)
            raise InputError(
                f"{AXES[axis]}={asked} is outside the grid; choose from {near:g} to {far:g}"
            )
        inside = range(
            max(math.ceil(start - rounding), 0), min(math.floor(end + rounding) + 1, count)
        )
        nearest = min(max(math.floor((start + end + 1) / 2 + rounding), 0), count - 1)
        return inside or range(nearest, nearest + 1)


def volume(box: Box) -> int:
    return math.prod(map(len, box))


def thinned(box: Box, most: int) -> Box:
    """Every n-th cell, with the least n that leaves at most `most` along each axis."""
    return tuple(span[:: math.ceil(len(span) / most)] for span in box)


def tiles(box: Box) -> Iterator[Box]:
    """Cuts a box into pieces that are small in memory, in the order in which they lie on disk."""
    room = TILE_CELLS
    cuts = []
    for span in box:
        length = min(len(span), room)
        cuts.append([span[at : at + length] for at in range(0, len(span), length)])
        room //= length
    for z, y, x in itertools.product(*reversed(cuts)):
        yield x, y, z


def slices(box: Box) -> tuple[slice, ...]:
    """The box as an index into an array."""
    return tuple(slice(span.start, span.stop, span.step) for span in reversed(box))
