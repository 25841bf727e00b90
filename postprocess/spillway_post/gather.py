"""A wave run's `traces.sgy`: fixed-length traces of big-endian IEEE floats."""

import bisect
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .grid import Array

FILE_HEADER_BYTES = 3600
TRACE_HEADER_BYTES = 240
IEEE_FLOAT = 5
TRACE_WORDS = np.dtype(
    {
        "names": ["shot", "scalar", "source", "receiver", "elevation", "depth_scalar"],
        "formats": [">i4", ">i2", "2>i4", "2>i4", ">i4", ">i2"],
        "offsets": [8, 70, 72, 80, 40, 68],
        "itemsize": TRACE_HEADER_BYTES,
    }
)


@dataclass(frozen=True)
class Geometry:
    """Of some traces. The source is the first one's."""

    source: Array
    offsets: Array
    """Horizontal, and negative towards lower x, or in a line along y towards lower y."""
    depths: Array


class Gather:
    """One shot, or the shots of a survey one after another."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.read(FILE_HEADER_BYTES).ljust(FILE_HEADER_BYTES, b"\0")
        microseconds, samples, sample_format = struct.unpack_from(">H2xH2xH", header, 3216)
        (exact_microseconds,) = struct.unpack_from(">d", header, 3272)
        self.samples: int = samples
        self.interval: float = (exact_microseconds or microseconds) / 1e6
        self._trace_bytes = TRACE_HEADER_BYTES + 4 * self.samples
        self.traces, extra = divmod(path.stat().st_size - FILE_HEADER_BYTES, self._trace_bytes)
        # A survey that is running, or was killed, may be in the middle of adding a shot.
        is_growing = (
            path.with_name("survey.json").exists() and not path.with_name("summary.json").exists()
        )
        if sample_format != IEEE_FLOAT or self.traces < 1 or (extra and not is_growing):
            raise InputError(f"{path}: is cut short, or is not spillway's; copy it again")
        first_shot = self._words([0])["shot"][0]
        self.receivers = bisect.bisect(
            range(self.traces), first_shot, key=lambda i: self._words([i])["shot"][0]
        )
        self.shots = self.traces // self.receivers
        self.traces = self.shots * self.receivers

    def traces_of(self, shot: int) -> range:
        """Shots count from 1."""
        if not 1 <= shot <= self.shots:
            raise InputError(f"{self.path}: has no shot {shot}; choose one from 1 to {self.shots}")
        return range((shot - 1) * self.receivers, shot * self.receivers)

    def geometry(self, traces: Sequence[int]) -> Geometry:
        words = self._words(traces)
        source, receiver = (
            words[end] * _factor(words["scalar"][0]) for end in ("source", "receiver")
        )
        east, north = (receiver - source).T
        depths = -words["elevation"] * _factor(words["depth_scalar"][0])
        # A line along y has no x to tell its two sides apart.
        side = east if east.any() else north
        return Geometry(source[0], np.copysign(np.hypot(east, north), side), depths)

    def _words(self, traces: Sequence[int]) -> NDArray[np.void]:
        headers = bytearray()
        with self.path.open("rb") as file:
            for trace in traces:
                file.seek(FILE_HEADER_BYTES + trace * self._trace_bytes)
                headers += file.read(TRACE_HEADER_BYTES)
        return np.frombuffer(headers, TRACE_WORDS)

    def read(self, traces: range, sample_stride: int = 1) -> Array:
        """Pressures, indexed [trace, sample]."""
        values = np.empty((len(traces), len(range(0, self.samples, sample_stride))))
        with self.path.open("rb") as file:
            for row, trace in zip(values, traces, strict=True):
                file.seek(FILE_HEADER_BYTES + trace * self._trace_bytes + TRACE_HEADER_BYTES)
                row[:] = np.frombuffer(file.read(4 * self.samples), ">f4")[::sample_stride]
        return values


def _factor(scalar: int) -> float:
    return float(-1 / scalar if scalar < 0 else scalar or 1)
