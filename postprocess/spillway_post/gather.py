"""A wave run's `traces.sgy`: fixed-length traces of big-endian IEEE floats."""

import struct
from pathlib import Path

import numpy as np

from .errors import InputError
from .grid import Array

FILE_HEADER_BYTES = 3600
TRACE_HEADER_BYTES = 240
IEEE_FLOAT = 5


class Gather:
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
        if sample_format != IEEE_FLOAT or self.traces < 1 or extra:
            raise InputError(f"{path}: is cut short, or is not spillway's; copy it again")

    def read(self, traces: range, sample_stride: int = 1) -> Array:
        """Pressures, indexed [trace, sample]."""
        values = np.empty((len(traces), len(range(0, self.samples, sample_stride))))
        with self.path.open("rb") as file:
            for row, trace in zip(values, traces, strict=True):
                file.seek(FILE_HEADER_BYTES + trace * self._trace_bytes + TRACE_HEADER_BYTES)
                row[:] = np.frombuffer(file.read(4 * self.samples), ">f4")[::sample_stride]
        return values
