"""`xarray.open_dataset(folder, engine="spillway")`: a series as lazy arrays."""

import itertools
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from .grid import AXES
from .run import Run
from .series import fields_of
from .snapshot import Field, Snapshot

DIMENSIONS = ("time", "z", "y", "x", "component")

Key: TypeAlias = int | slice | NDArray[np.int64]


class Backend(BackendEntrypoint):
    description = "The snapshots or a view of a spillway run"
    open_dataset_parameters = ("filename_or_obj", "drop_variables", "view", "owner")

    def open_dataset(
        self,
        filename_or_obj: Any,
        drop_variables: str | Iterable[str] | None = None,
        view: str | None = None,
        owner: object = None,
        **_: Any,
    ) -> xarray.Dataset:
        snapshots = Run(filename_or_obj).series(view).alike()
        first = snapshots[0]
        coordinates: dict[str, Any] = {
            "time": [snapshot.time for snapshot in snapshots],
            "step": ("time", [snapshot.step for snapshot in snapshots]),
            **{name: first.grid.centres(axis) for axis, name in enumerate(AXES)},
        }
        fields = fields_of(snapshots)
        if any(field.components for field in fields.values()):
            coordinates["component"] = list(AXES)
        variables = {name: _variable(snapshots, field, owner) for name, field in fields.items()}
        dataset = xarray.Dataset(variables, coordinates, {"deck": first.deck})
        return dataset.drop_vars(drop_variables or [], errors="ignore")


def _variable(snapshots: list[Snapshot], field: Field, owner: object) -> xarray.Variable:
    array = _Stack(snapshots, field, owner)
    return xarray.Variable(
        DIMENSIONS[: len(array.shape)],
        indexing.LazilyIndexedArray(array),
        {"units": field.units},
        {"preferred_chunks": {"time": 1, "z": 1}},
    )


class _Stack(BackendArray):
    """One field of all the snapshots. It is NaN in those that lack it."""

    def __init__(self, snapshots: list[Snapshot], field: Field, owner: object) -> None:
        self.owner = owner
        self.snapshots, self.name, self.dtype = snapshots, field.name, field.dtype
        if any(field.name not in snapshot.fields for snapshot in snapshots):
            self.dtype = np.promote_types(field.dtype, np.float32)
        self.shape = (len(snapshots), *reversed(snapshots[0].grid.cells), *field.components)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, keys: tuple[Key, ...]) -> NDArray[Any]:
        wanted = [np.arange(size)[key] for size, key in zip(self.shape, keys, strict=True)]
        times, *space = (np.atleast_1d(indices) for indices in wanted[:4])
        components = keys[4:]
        values = np.empty((len(times), *map(len, space), *self.shape[4:]), self.dtype)
        for block, time in zip(values, times, strict=True):
            if self.name not in self.snapshots[time].fields:
                block[...] = np.nan
                continue
            for (k, z), (j, y), (i, x) in itertools.product(*map(_ranges, space)):
                block[k, j, i] = self.snapshots[time].read(self.name, (x, y, z))
        return values[(..., *components)].reshape([len(row) for row in wanted if row.ndim])


def _ranges(indices: NDArray[np.int64]) -> list[tuple[slice, range]]:
    """Indices as evenly spaced runs, each with its place among them."""
    runs: list[tuple[slice, range]] = []
    start = 0
    while start < len(indices):
        gaps = np.diff(indices[start:])
        step = max(int(gaps[0]), 1) if len(gaps) else 1
        count = int(np.argmin(np.append(gaps == step, False))) + 1
        first = int(indices[start])
        runs.append(
            (slice(start, start + count), range(first, first + (count - 1) * step + 1, step))
        )
        start += count
    return runs
