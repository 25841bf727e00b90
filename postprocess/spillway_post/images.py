"""Pictures of planes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from .grid import Array
from .plane import Plane
from .style import new_figure

Limits = tuple[float, float]

MOST_STRETCH = 8
"""A plane that is longer than this many widths is not drawn to scale."""


def colour_limits(arrays: Sequence[Array]) -> Limits:
    """Leaves out the few extreme cells, and centres values of both signs on zero."""
    values = np.concatenate([array[np.isfinite(array)] for array in arrays])
    if not values.size:
        return 0, 1
    low, high = np.percentile(values, [0.2, 99.8])
    if low == high:
        low, high = values.min(), values.max()
    reach = float(max(-low, high))
    return (-reach, reach) if min(-low, high) > reach / 10 else (float(low), float(high))


def draw_planes(
    planes: Sequence[Plane], limits: Limits | None = None, colours: str | None = None
) -> Figure:
    """Planes of one quantity, side by side on one colour scale. A row of cells is a curve."""
    if (axis := planes[0].line) is not None:
        return _draw_line(planes[0], axis, limits)
    low, high = limits or colour_limits([plane.values for plane in planes])
    colours = colours or ("RdBu_r" if low == -high != 0 else "viridis")
    shapes = [_shape(plane) for plane in planes]
    height = min((6.4 if len(planes) == 1 else 7.0) / sum(shapes), 4.2)
    # With any less, the layout pushes the labels of a square plane off the sides.
    margins = 1.6 + 0.7 * len(planes)
    with new_figure(max(height * sum(shapes) + margins, 4), height + 1.2) as figure:
        panels = figure.subplots(1, len(planes), squeeze=False, width_ratios=shapes)[0]
        for panel, plane in zip(panels, planes, strict=True):
            image = _draw_plane(panel, plane, (low, high), colours)
        bar_width = 0.13 / (height * shapes[-1])  # As a share of the panel's.
        bar = panels[-1].inset_axes((1 + bar_width, 0, bar_width, 1))
        figure.colorbar(image, cax=bar, label=planes[0].label)
        return figure


def show_instead(figure: Figure, plane: Plane) -> None:
    """Turns the figure of one plane into that of the same plane at another time."""
    panel = figure.axes[0]
    if plane.line is None:
        panel.images[-1].set_data(plane.values)
    else:
        panel.lines[0].set_ydata(plane.values.ravel())
    panel.title.set_text(plane.title)


def _draw_line(plane: Plane, axis: int, limits: Limits | None) -> Figure:
    with new_figure(7, 2.8) as figure:
        panel = figure.subplots()
        panel.plot(plane.grid.centres(axis) / plane.lengths.size, plane.values.ravel())
        panel.set(xlabel=plane.lengths.label(axis), ylabel=plane.label, title=plane.title)
        if limits and (margin := (limits[1] - limits[0]) / 20):
            panel.set_ylim(limits[0] - margin, limits[1] + margin)
        panel.grid()
        return figure


def _shape(plane: Plane) -> float:
    """Width over height, as it is drawn."""
    width, height = (plane.grid.cells[axis] * plane.grid.spacing[axis] for axis in plane.axes)
    return min(max(width / height, 1 / MOST_STRETCH), MOST_STRETCH)


def _draw_plane(panel: Axes, plane: Plane, limits: Limits, colours: str) -> AxesImage:
    across, up = plane.axes
    lengths = plane.lengths
    left, right, bottom, top = (at / lengths.size for a in plane.axes for at in plane.grid.faces(a))
    extent = left, right, bottom, top
    if plane.solid is not None:
        # It shows through where the values are NaN. Without it, NaN is white.
        ground = ListedColormap(["white", "0.72"])
        panel.imshow(plane.solid, ground, vmin=0, vmax=1, origin="lower", extent=extent)
    image = panel.imshow(plane.values, colours, origin="lower", extent=extent)
    image.set_clim(*limits)
    if plane.solid is not None and np.isfinite(plane.values[plane.solid > 0]).any():
        panel.contour(plane.solid, [0.5], colors="w", linewidths=0.6, origin="lower", extent=extent)
    panel.set(xlabel=lengths.label(across), ylabel=lengths.label(up), title=plane.title)
    panel.set(aspect="auto", box_aspect=1 / _shape(plane))
    if plane.z_is_depth and up == 2:
        panel.invert_yaxis()
    if lengths.unit:
        lengths.add_scale_bar(panel)
    return image
