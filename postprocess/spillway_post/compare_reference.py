"""A run against a reference table: histories over time, or profiles along a line."""

from collections.abc import Iterable, Mapping

import numpy as np

from .charts import Curve
from .compare_runs import history
from .comparison import Comparison
from .errors import InputError, listing
from .grid import AXES, Array, Region
from .reference import plain_name
from .run import Run
from .snapshot import Snapshot
from .table import Table


def abscissa_of(reference: Table) -> str:
    """What the reference's values are given against: time, step, or the axis that varies."""
    present = [name for name in ("time", "step", *AXES) if name in reference.columns]
    varying = [name for name in present if np.nanmin(reference[name]) < np.nanmax(reference[name])]
    if not present:
        raise InputError(f"{reference.path}: has no numbers under time, step, x, y or z; add them")
    if len(varying) > 1 and varying[0] in AXES:
        raise InputError(
            f"{reference.path}: {listing(varying)} all vary; give a profile along one axis"
        )
    return (varying or present)[0]


def compare_histories(run: Run, reference: Table, columns: Mapping[str, str]) -> Comparison:
    over = abscissa_of(reference)
    tables = run.quantities
    comparison = Comparison(notes=[note for table in run.tables.values() for note in table.notes])
    for name, their_name in _pairs(tables, reference, columns).items():
        ours = history(tables[name], name, run.name, over=over)
        theirs = _points(reference, over, their_name)
        comparison.add_curves(name, over, ours, theirs, theirs.x)
    return comparison


def compare_profiles(
    snapshot: Snapshot, reference: Table, columns: Mapping[str, str], through: Region
) -> Comparison:
    """The line runs through the given point, the table's own, or else the middle of the grid."""
    grid, over = snapshot.grid, abscissa_of(reference)
    point = {name: sum(grid.faces(axis)) / 2 for axis, name in enumerate(AXES)}
    point |= {name: float(np.nanmin(reference[name])) for name in AXES if name in reference.columns}
    point |= {name: low for name, (low, _) in through.items()}
    del point[over]
    place = ", ".join(f"{name} = {at:g}" for name, at in point.items())
    comparison = Comparison(notes=[f"Along {over} at {place}, at t = {snapshot.time:g}."])
    for name, their_name in _pairs(snapshot.quantities(), reference, columns).items():
        ours = Curve("spillway", grid.centres(AXES.index(over)), profile(snapshot, name, point))
        theirs = _points(reference, over, their_name)
        comparison.add_curves(name, over, ours, theirs, theirs.x)
    return comparison


def profile(snapshot: Snapshot, quantity: str, point: Mapping[str, float]) -> Array:
    """Values along the one axis that `point` leaves out, interpolated across the other two."""
    grid = snapshot.grid
    spans = list(grid.box({name: (at, at) for name, at in point.items()}))
    weights = {}
    for name, at in point.items():
        axis = AXES.index(name)
        nearest = spans[axis].start
        spans[axis] = range(grid.cells[axis])[max(nearest - 1, 0) : nearest + 2]
        distance = np.abs(grid.centres(axis)[list(spans[axis])] - at) / grid.spacing[axis]
        weights[axis] = np.maximum(1 - distance, 0)
    values = snapshot.scalar(quantity, tuple(spans))
    for axis in sorted(weights):  # Arrays are [z, y, x], so this leaves the earlier ones in place.
        values = np.average(values, 2 - axis, weights[axis])
    return values


def _pairs(known: Iterable[str], reference: Table, columns: Mapping[str, str]) -> dict[str, str]:
    """Our names and the reference's: those that were asked for, or else those that match."""
    ours = list(known)
    theirs = [name for name in reference.quantities if name not in AXES]
    pairs = {name: plain_name(other) for name, other in columns.items()} or {
        name: plain_name(name) for name in ours if plain_name(name) in theirs
    }
    if not pairs or any(name not in ours or other not in theirs for name, other in pairs.items()):
        raise InputError(
            f"{reference.path}: pair its columns with the run's by --column OURS=THEIRS. "
            f"Ours: {listing(ours)}. Theirs: {listing(theirs)}"
        )
    return pairs


def _points(reference: Table, over: str, name: str) -> Curve:
    given = ~np.isnan(reference[over] + reference[name])
    x, y = reference[over][given], reference[name][given]
    order = np.argsort(x)
    return Curve(reference.path.name, x[order], y[order], "ko" if len(x) <= 60 else "k--")
