"""Part of a snapshot as a compressed file of the same format, which ParaView opens."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import h5py
import numpy as np

from .errors import InputError, listing
from .grid import Box, Grid, slices, tiles, volume
from .hdf5_output import new_hdf5
from .progress import with_progress
from .series import fields_of
from .snapshot import FORMAT_VERSION, POINT_DATA, Field, Snapshot


def chosen_fields(snapshots: Sequence[Snapshot], names: Sequence[str] | None) -> list[Field]:
    known = fields_of(snapshots)
    for name in names or ():
        if name not in known:
            raise InputError(
                f"{snapshots[-1].path}: has no field '{name}'; choose from {listing(known)}"
            )
    return [known[name] for name in dict.fromkeys(names or known)]


def extract_bytes(box: Box, fields: Sequence[Field]) -> int:
    """Before compression."""
    return volume(box) * sum(f.dtype.itemsize * math.prod(f.components) for f in fields)


def write_extract(snapshot: Snapshot, box: Box, fields: Sequence[Field], path: Path) -> None:
    grid = snapshot.grid.part(box)
    # ParaView cannot open an image that is one point thick, so such an axis is written twice.
    points = [max(count, 2) for count in grid.cells]
    with new_hdf5(path) as (file, check_writes):
        _describe(file, snapshot, grid, points)
        for field in fields:
            array = file.create_dataset(
                f"{POINT_DATA}/{field.name}",
                (*reversed(points), *field.components),
                field.dtype,
                chunks=(1, min(points[1], 256), min(points[0], 256), *field.components),
                shuffle=True,
                compression="gzip",
                compression_opts=1,
            )
            array.attrs["units"] = np.bytes_(field.units.encode())
            for tile in with_progress(list(tiles(tuple(map(range, grid.cells)))), field.name):
                source = tuple(span[at.start : at.stop] for span, at in zip(box, tile, strict=True))
                values = snapshot.read(field.name, source)
                target = [
                    range(2) if n == 1 else at for n, at in zip(grid.cells, tile, strict=True)
                ]
                shape = (*map(len, reversed(target)), *field.components)
                array[slices(tuple(target))] = np.broadcast_to(values, shape)
                check_writes()


def write_extracts(
    snapshots: Sequence[Snapshot], box: Box, fields: Sequence[Field], folder: Path
) -> None:
    """A file for each snapshot that has any of the fields, and ParaView's index of their times."""
    folder.mkdir()
    files = []
    for snapshot in with_progress(snapshots, "snapshots"):
        name = f"{snapshot.step:09}.hdf"
        if not (held := [field for field in fields if field.name in snapshot.fields]):
            continue
        write_extract(snapshot, box, held, folder / name)
        files.append({"name": name, "time": snapshot.time})
    index = {"file-series-version": "1.0", "files": files}
    (folder / "series.hdf.series").write_text(json.dumps(index, indent=1) + "\n")


def _describe(file: h5py.File, snapshot: Snapshot, grid: Grid, points: list[int]) -> None:
    file.create_group("VTKHDF").attrs.update(
        Version=[1, 0],
        Type=np.bytes_(b"ImageData"),
        WholeExtent=[end for count in points for end in (0, count - 1)],
        Origin=grid.first,
        Spacing=grid.spacing,
        Direction=np.eye(3).ravel(),
    )
    file["spillway/deck"] = snapshot.deck
    file["spillway"].attrs.update(
        format_version=FORMAT_VERSION, step=snapshot.step, time=snapshot.time, cells=grid.cells
    )
