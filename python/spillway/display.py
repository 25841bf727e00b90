"""How a result looks in a notebook. It is built as a tree, so text cannot become markup."""

import base64
import io
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from matplotlib.figure import Figure

from spillway_post import InputError, Run
from spillway_post.grid import AXES
from spillway_post.images import draw_planes
from spillway_post.plane import Cut, normals
from spillway_post.run import flattened

from .result import Result

CELLS_ACROSS = 400


def as_html(result: Result) -> str:
    """The status, the warnings, the results, and a picture if the run wrote any."""
    root, summary = Element("div"), result.summary
    line = SubElement(root, "p")
    SubElement(line, "b").text = result.status.capitalize()
    line[0].tail = (
        f": {summary['solver']}, {' x '.join(map(str, summary['cells']))} cells, "
        f"{summary['steps']:,} steps in {summary['stepping_seconds']:.3g} s on {summary['device']}"
    )
    for text in filter(None, [summary.get("message"), *summary.get("warnings", [])]):
        SubElement(root, "p", style="color: #b35900").text = text
    table = SubElement(root, "table")
    for key, value in flattened(result.results):
        row = SubElement(table, "tr")
        SubElement(row, "th", style="text-align: left").text = key
        SubElement(row, "td").text = _shown(value)
    with suppress(InputError):  # The folder may be gone, or have no snapshots.
        png = io.BytesIO()
        _picture(Run(result.directory)).savefig(png, format="png")
        source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
        SubElement(root, "img", src=source, alt="The last state", style="max-width: 100%")
    return tostring(root, encoding="unicode", method="html")


def _picture(run: Run) -> Figure:
    snapshot = run.series(None if run.snapshots else next(iter(run.views), None)).pick()
    across = normals(list(snapshot.grid.cells), snapshot.z_is_depth)
    cuts = [Cut(snapshot.main_field, AXES[axis]) for axis in across]
    return draw_planes([cut.of(snapshot, CELLS_ACROSS) for cut in cuts])


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:.5g}" if isinstance(value, float) else str(value)
