"""One page about a run: its facts, results, histories and pictures."""

from collections.abc import Iterator
from typing import Any

from matplotlib.ticker import EngFormatter

from .charts import MOST_CHARTS, Chart, convergence, draw_charts, heat_flows, histories, sections
from .errors import InputError, listing
from .gather_picture import draw_gather
from .grid import AXES
from .images import draw_planes
from .page import Page
from .plane import Cut, normals
from .run import Run, flattened
from .sample import Sample
from .snapshot import Snapshot

MOST_VIEWS = 8
CELLS_ACROSS = 600
HEADINGS = {
    "monitor": "Histories",
    "forces": "Forces",
    "sections": "Sections",
    "heat_flows": "Heat flows",
    "probes": "Probes",
}
CHARTS = {"sections": sections, "heat_flows": heat_flows}
FACTS = {
    "solver": "Solver",
    "cells": "Cells",
    "steps": "Steps",
    "time": "Simulated time",
    "time_step": "Time step",
    "device": "Device",
    "ranks": "Ranks",
    "ranks_per_shot": "Ranks for each shot",
    "memory_mode": "Memory mode",
    "state_bytes": "State",
    "device_bytes": "Device memory per rank",
    "mlups": "Million updates per second",
    "stepping_seconds": "Seconds of stepping",
    "state_checksum": "Checksum",
    "version": "Version",
}


def report(run: Run, shot: int | None = None) -> Page:
    page = Page(run.name)
    _add_status(page, run)
    _add_results(page, run.summary.get("results", {}))
    _add_sample(page, run)
    _add_shot(page, run, shot)
    _add_pictures(page, run, "")
    for axis, part in run.axes.items():
        driven = "current" if part.settings.get("run.solver") == "conduction" else "flow"
        _add_pictures(page, part, f", {driven} along {axis}")
    if run.settings:
        lines = (f"{key} = {value}" for key, value in run.settings.items())
        page.folded("Physical settings, with defaults", "\n".join(lines))
    return page


def _add_status(page: Page, run: Run) -> None:
    if run.summary:
        status = str(run.summary.get("status", "unknown"))
        message = f": {run.summary['message']}" if "message" in run.summary else ""
        page.paragraph(status.capitalize() + message, "good" if status == "finished" else "warning")
    else:
        page.paragraph("No summary yet: the run is going on, or it was killed.", "warning")
    for warning in _warnings(run):
        page.paragraph(warning, "warning")
    known = run.summary or dict(_facts_so_far(run))
    page.facts((label, _shown(known[key], key)) for key, label in FACTS.items() if key in known)


def _warnings(run: Run) -> list[str]:
    """Each comes once, and names its axis unless every axis has it."""
    by_axis = {axis: part.summary.get("warnings", []) for axis, part in run.axes.items()}
    every = [*run.summary.get("warnings", []), *(w for own in by_axis.values() for w in own)]
    lines: list[str] = []
    for warning in dict.fromkeys(every):
        axes = [axis for axis, own in by_axis.items() if warning in own]
        place = f" along {' and '.join(axes)}" if 0 < len(axes) < len(by_axis) else ""
        # The joint summary may quote an axis's warning in a longer one.
        if not (axes and any(line.endswith(warning) for line in lines)):
            lines.append(f"Warning{place}: {warning}")
    return lines


def _facts_so_far(run: Run) -> Iterator[tuple[str, Any]]:
    if "run.solver" in run.settings:
        yield "solver", run.settings["run.solver"]
    if all(f"grid.cells.{axis}" in run.settings for axis in range(3)):
        yield "cells", [run.settings[f"grid.cells.{axis}"] for axis in range(3)]
    if monitor := run.tables.get("monitor"):
        yield "steps", int(monitor["step"][-1])
        yield "time", float(monitor["time"][-1])


def _add_results(page: Page, results: dict[str, Any]) -> None:
    if not results:
        return
    page.heading("Results")
    if by_axis := {axis: results[axis] for axis in AXES if axis in results}:
        every = dict.fromkeys(key for result in by_axis.values() for key in result)
        keys = [key for key in every if key != "axis" and not key.startswith("tensor_column")]
        rows = ([key, *(_shown(result.get(key)) for result in by_axis.values())] for key in keys)
        page.table(["", *(f"along {axis}" for axis in by_axis)], rows)
    rest = dict(flattened({key: value for key, value in results.items() if key not in by_axis}))
    for name in ("permeability_tensor_m2", "conductivity_tensor"):
        if tensor := rest.pop(name, None):
            rows = ([axis, *map(_shown, row)] for axis, row in zip(AXES, tensor, strict=True))
            page.table([name, *AXES], rows)
    errors = {key: rest.pop(key) for key in list(rest) if key.endswith("_standard_error")}

    def with_error(key: str) -> str:
        error = errors.get(f"{key}_standard_error")
        return _shown(rest[key]) + ("" if error is None else f" ± {error:.2g}")

    if rest:
        page.table(["quantity", "value"], ((key, with_error(key)) for key in rest))


def _add_sample(page: Page, run: Run) -> None:
    """The runs along all axes share one."""
    content = next((part.sample for part in (run, *run.axes.values()) if part.sample), None)
    if not content:
        return
    page.heading("Sample")
    try:
        sample = Sample(content)
        page.figure(sample.draw_segmentation(), "The segmented slice, with any histogram")
        page.figure(sample.draw_profiles(), f"The {sample.share_name} along each axis")
    except (KeyError, ValueError, TypeError) as error:
        page.paragraph(f"sample.json is damaged ({error}); restore or remove it", "warning")


def _add_shot(page: Page, run: Run, shot: int | None) -> None:
    if not (gather := run.gather):
        if shot:
            raise InputError(f"{run.path}: has no traces.sgy, and so no shots; leave out --shot")
        return
    shot = shot or 1
    page.heading("Shot gather")
    page.figure(draw_gather(gather, shot), "The receivers' traces")
    if (folder := run.path / "shots" / str(shot)).is_dir():
        _add_pictures(page, Run(folder), f", shot {shot}")


def _add_pictures(page: Page, run: Run, part: str) -> None:
    for name, table in run.tables.items():
        if charts := convergence(table):
            _add_charts(page, "Convergence" + part, charts)
        elif charts := CHARTS.get(name, histories)(table):
            _add_charts(page, HEADINGS[name] + part, charts)
        for note in table.notes:
            page.paragraph(note)

    views = [(f"View {name}", series) for name, series in run.views.items()]
    deck = ""
    for title, series in [("Mid-planes", run.snapshots), *views[:MOST_VIEWS]]:
        if not series:
            continue
        page.heading(title + part)
        try:
            snapshot = series.pick()
            _add_mid_planes(page, snapshot)
            deck = snapshot.deck
        except InputError as error:  # A run that resumes removes its later snapshots.
            page.paragraph(str(error), "warning")
    if views[MOST_VIEWS:]:
        page.paragraph("Not drawn: " + listing(title for title, _ in views[MOST_VIEWS:]))
    if deck:
        page.folded("Deck" + part, deck)


def _add_charts(page: Page, title: str, charts: list[Chart]) -> None:
    page.heading(title)
    page.figure(draw_charts(charts), listing(chart.title for chart in charts[:MOST_CHARTS]))
    if charts[MOST_CHARTS:]:
        page.paragraph("Not drawn: " + listing(chart.title for chart in charts[MOST_CHARTS:]))


def _add_mid_planes(page: Page, snapshot: Snapshot) -> None:
    page.paragraph(f"Step {snapshot.step:,}, {snapshot.grid} cells")
    across = [AXES[axis] for axis in normals(list(snapshot.grid.cells), snapshot.z_is_depth)]
    others = sorted(snapshot.fields.keys() - {"solid"}, key=lambda name: ("_" in name, name))
    for name in dict.fromkeys([snapshot.main_field, *others]):
        planes = [Cut(name, normal).of(snapshot, CELLS_ACROSS) for normal in across]
        page.figure(draw_planes(planes), f"{name} on the mid-planes")


def _shown(value: Any, key: str = "") -> str:
    if key.endswith("_bytes"):
        return str(EngFormatter("B", places=1)(value))
    match value:
        case list() if key == "cells":
            return " x ".join(map(str, value))
        case list():
            return f"[{', '.join(map(_shown, value))}]"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.5g}"
        case _:
            return "" if value is None else str(value)
