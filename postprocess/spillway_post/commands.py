"""What each command does with its options. Each returns its exit code."""

import io
import re
from argparse import Namespace
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .charts import MOST_CHARTS, draw_charts
from .compare_reference import abscissa_of, compare_histories, compare_profiles
from .compare_runs import compare_runs
from .comparison import Comparison
from .destination import PICTURES, new_data, new_file
from .errors import InputError, listing
from .extract import chosen_fields, extract_bytes, write_extract, write_extracts
from .gather_picture import draw_gather
from .grid import AXES
from .images import draw_planes
from .movie import MOVIES, write_movie
from .page import is_page
from .plane import Cut
from .reference import read_reference
from .render import render, run_paraview
from .report import report
from .run import Run
from .snapshot import Snapshot

EVERY_CELL = (1, 1, 1)


def report_command(run: Run, options: Namespace) -> int:
    beside = run.path.with_suffix(".html") if run.path.is_file() else run.path / "report.html"
    path = options.output or beside
    with new_file(path, (".html", ".htm"), options.overwrite or is_page(path)) as draft:
        report(run, options.shot).write(draft)
    return 0


def slice_command(run: Run, options: Namespace) -> int:
    snapshot, cut = _snapshot(run, options), _cut(options)
    path = _output(run, options, cut.quantity or snapshot.main_field, ".png")
    with new_file(path, PICTURES, options.overwrite) as draft:
        _save(draw_planes([cut.of(snapshot)], options.range, options.colormap), draft)
    return 0


def gather_command(run: Run, options: Namespace) -> int:
    if not (gather := run.gather):
        raise InputError(
            f"{run.path}: has no traces.sgy; a wave run with [receivers] writes it when it stops"
        )
    subject = f"gather-{options.shot}" if options.shot else "gather"
    with new_file(_output(run, options, subject, ".png"), PICTURES, options.overwrite) as draft:
        _save(draw_gather(gather, options.shot or 1), draft)
    return 0


def movie_command(run: Run, options: Namespace) -> int:
    series, cut = run.series(options.view).every(options.every), _cut(options)
    path = _output(run, options, cut.quantity or series.pick().main_field, ".gif")
    with new_file(path, MOVIES, options.overwrite) as draft:
        write_movie(series, cut, draft, options.fps, options.range, options.colormap)
    return 0


def extract_command(run: Run, options: Namespace) -> int:
    snapshots = run.series(options.view).alike() if options.all else [_snapshot(run, options)]
    first = snapshots[0]
    box = first.grid.box(options.region, options.stride or EVERY_CELL)
    fields = chosen_fields(snapshots, options.fields and options.fields.split(","))
    gigabytes = len(snapshots) * extract_bytes(box, fields) / 1e9
    if gigabytes > options.limit:
        raise InputError(
            f"{run.path}: that would be {gigabytes:.3g} GB; take less with --stride, --region or "
            f"--fields, or raise --limit from {options.limit:g}"
        )
    path = _output(run, options, "extract", "" if options.all else ".hdf")
    if not options.all and path.suffix != ".hdf":
        raise InputError(f"{path}: ParaView knows these files by the ending .hdf; use that")
    with new_data(path) as draft:
        if options.all:
            write_extracts(snapshots, box, fields, draft)
        else:
            write_extract(first, box, fields, draft)
    return 0


def compare_command(run: Run, options: Namespace) -> int:
    path = options.output
    with new_file(path, PICTURES, options.overwrite) if path else nullcontext() as draft:
        comparison = _comparison(run, options)
        if not comparison.differences:
            reasons = " ".join(comparison.notes) or "Name two runs of one deck."
            raise InputError(f"{run.path} and {options.other} have nothing in common. {reasons}")
        comparison.share_vector_scales()
        print(comparison)
        if draft:
            if not comparison.charts:
                raise InputError(f"{path}: there are no histories to draw; leave out --output")
            _save(draw_charts(comparison.charts), draft)
            if comparison.charts[MOST_CHARTS:]:
                print(f"The first {MOST_CHARTS} are drawn; --column chooses others.")
    if options.tolerance is not None and (names := comparison.beyond(options.tolerance)):
        print(f"Beyond the tolerance of {options.tolerance:g}: {listing(names)}")
        return 1
    return 0


def render_command(run: Run, options: Namespace) -> int:
    keys = ("field", "level", "lines", "azimuth", "elevation", "zoom")
    given = ((key, vars(options)[key]) for key in keys)
    words = [f"--show={options.show}", *(f"--{key}={v}" for key, v in given if v is not None)]
    if options.size:
        words += ["--size", *map(str, options.size)]
    surface = (run.path / "surface.vtp").absolute()
    if options.show == "surface":
        return _render_surface(surface, words, run, options)
    if options.field:
        raise InputError("--field colours only the surface; add --show surface, or leave it out")
    snapshot = _snapshot(run, options)
    if surface.exists():
        words += ["--surface", str(surface)]
    path = _output(run, options, options.show, ".png")
    with new_file(path, (".png",), options.overwrite) as draft:
        render(snapshot, options.region, options.stride, words, draft)
    return 0


def _render_surface(surface: Path, words: list[str], run: Run, options: Namespace) -> int:
    if not surface.exists():
        raise InputError(
            f"{run.path}: has no surface.vtp, which a run with a body writes at its end"
        )
    if options.step is not None or options.time is not None:
        raise InputError("the surface is that of the last step; leave out --step and --time")
    path = _output(run, options, options.field or "surface", ".png")
    with new_file(path, (".png",), options.overwrite) as draft:
        run_paraview(surface, words, draft)
    return 0


COMMANDS: dict[str, Callable[[Run, Namespace], int]] = {
    "report": report_command,
    "slice": slice_command,
    "gather": gather_command,
    "movie": movie_command,
    "extract": extract_command,
    "compare": compare_command,
    "render": render_command,
}


def _save(figure: Figure, path: Path) -> None:
    """Through memory, since matplotlib's PDF writer hides a full disk behind another error."""
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:])
    path.write_bytes(picture.getvalue())


def _comparison(run: Run, options: Namespace) -> Comparison:
    other, columns = options.other, dict(options.column)
    if not other.is_file() or other.suffix.lower() == ".hdf":
        return compare_runs(
            run,
            Run(other),
            view=options.view,
            step=options.step,
            time=options.time,
            region=options.region,
            stride=options.stride or EVERY_CELL,
            columns=columns,
        )
    reference = read_reference(other)
    if abscissa_of(reference) in AXES:
        return compare_profiles(_snapshot(run, options), reference, columns, options.through or {})
    return compare_histories(run, reference, columns)


def _snapshot(run: Run, options: Namespace) -> Snapshot:
    return run.series(options.view).pick(options.step, options.time)


def _cut(options: Namespace) -> Cut:
    if options.colormap and options.colormap not in matplotlib.colormaps:
        raise InputError(
            f"--colormap {options.colormap}: choose from {listing(matplotlib.colormaps)}"
        )
    if options.range and options.range[0] >= options.range[1]:
        raise InputError("--range: give the lower end first")
    normal, position = options.plane
    return Cut(options.field, normal, position, options.region)


def _output(run: Run, options: Namespace, subject: str, suffix: str) -> Path:
    """By default a file in the working directory, whatever the names that go into its own."""
    default = re.sub(r"[^\w-]+", "_", f"{run.name}-{subject}") + suffix
    return Path(options.output or default)
