"""Two runs against each other: results, tables, traces and fields."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from .charts import Curve
from .comparison import Comparison, Difference
from .errors import InputError, listing
from .gather import Gather
from .grid import Box, Region, tiles
from .progress import with_progress
from .run import Run, flattened
from .snapshot import Snapshot
from .table import Table

SAMPLES_AT_ONCE = 1 << 21


def history(table: Table, name: str, label: str, line: str = "-", over: str = "time") -> Curve:
    """A column from its first value on; it has none before the resume that added it."""
    start = int(np.argmax(~np.isnan(table[name])))
    return Curve(label, table[over][start:], table[name][start:], line)


def compare_runs(
    ours: Run,
    theirs: Run,
    *,
    view: str | None = None,
    step: int | None = None,
    time: float | None = None,
    region: Region | None = None,
    stride: Sequence[int] = (1, 1, 1),
    columns: Mapping[str, str] | None = None,
) -> Comparison:
    """Compares all that both have, or only `columns`, which maps our names to theirs."""
    comparison = Comparison()
    _add_tables(comparison, ours, theirs, columns)
    if columns:
        return comparison
    _add_results(comparison, ours, theirs)
    if (first := ours.gather) and (second := theirs.gather):
        _add_traces(comparison, first, second)
    asked = (view, step, time) != (None, None, None)
    if asked or (ours.snapshots and theirs.snapshots):
        series = ours.series(view), theirs.series(view)
        if step is None and time is None:
            time = min(each.pick().time for each in series)
        mine, other = (each.pick(step, time) for each in series)
        _add_fields(comparison, mine, other, mine.grid.box(region or {}, stride))
    return comparison


def _add_tables(
    comparison: Comparison, ours: Run, theirs: Run, columns: Mapping[str, str] | None
) -> None:
    mine, other = ours.quantities, theirs.quantities
    for name, their_name in (columns or {name: name for name in mine if name in other}).items():
        for run, known, wanted in (ours, mine, name), (theirs, other, their_name):
            if wanted not in known:
                raise InputError(
                    f"{run.path}: no table has '{wanted}'; choose from {listing(known)}"
                )
        first = history(mine[name], name, str(ours.path))
        second = history(other[their_name], their_name, str(theirs.path), "--")
        # Interpolating the sparser history would add an error of its own.
        sparser = max(second.x, first.x, key=lambda times: np.ptp(times) / len(times))
        comparison.add_curves(name, "time", first, second, sparser)
    comparison.notes += [n for run in (ours, theirs) for t in run.tables.values() for n in t.notes]


def _add_results(comparison: Comparison, ours: Run, theirs: Run) -> None:
    mine, other = (dict(flattened(run.summary.get("results", {}))) for run in (ours, theirs))
    for key, value in mine.items():
        is_error = key.endswith("_error")
        if isinstance(value, float) and isinstance(other.get(key), float) and not is_error:
            comparison.differences.append(Difference(f"results.{key}").add(value, other[key]))
    checksum = ours.summary.get("state_checksum")
    if checksum and checksum == theirs.summary.get("state_checksum"):
        comparison.notes.append("The final states are the same, bit for bit.")


def _add_traces(comparison: Comparison, ours: Gather, theirs: Gather) -> None:
    if (ours.traces, ours.interval) != (theirs.traces, theirs.interval):
        comparison.notes.append("Traces were not compared: their count or interval differs.")
        return
    difference = Difference("traces")
    samples = min(ours.samples, theirs.samples)
    count = SAMPLES_AT_ONCE // max(ours.samples, theirs.samples)
    for first in range(0, ours.traces, count):
        traces = range(first, min(first + count, ours.traces))
        difference.add(ours.read(traces)[:, :samples], theirs.read(traces)[:, :samples])
    comparison.differences.append(difference)


def _add_fields(comparison: Comparison, ours: Snapshot, theirs: Snapshot, box: Box) -> None:
    if ours.grid != theirs.grid:
        comparison.notes.append(
            f"Fields were not compared: the grids ({ours.grid}; {theirs.grid}) do not coincide."
        )
        return
    times = f"{ours.time:g}"
    if not math.isclose(ours.time, theirs.time):
        times += f" and {theirs.time:g}, which differ"
    comparison.notes.append(f"Fields were compared at t = {times}.")
    for name in (name for name in ours.fields if name in theirs.fields):
        difference = Difference(f"field {name}")
        for tile in with_progress(list(tiles(box)), name):
            difference.add(ours.read(name, tile), theirs.read(name, tile))
        comparison.differences.append(difference)
