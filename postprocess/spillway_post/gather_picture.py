"""The picture of one shot's traces."""

import math

import numpy as np
from matplotlib.figure import Figure

from .gather import Gather, Geometry
from .grid import Array
from .plane import MOST_CELLS_ACROSS
from .style import new_figure

MOST_SAMPLES = 4096


def draw_gather(gather: Gather, shot: int = 1) -> Figure:
    """Clipped, so that weak arrivals show."""
    every = gather.traces_of(shot)
    traces = every[:: math.ceil(len(every) / MOST_CELLS_ACROSS)]
    stride = math.ceil(gather.samples / MOST_SAMPLES)
    geometry = gather.geometry(traces)
    label, places = _abscissa(geometry, np.array([i - every.start + 1.0 for i in traces]))
    order = np.argsort(places)
    values = gather.read(traces, stride)[order]
    heard = np.abs(values[np.isfinite(values) & (values != 0)])
    clip = float(np.percentile(heard, 97)) if heard.size else 1
    times = (np.arange(values.shape[1] + 1) - 0.5) * stride * gather.interval
    with new_figure(7.5, 5) as figure:
        panel = figure.subplots()
        image = panel.pcolorfast(
            _edges(places[order]), times, values.T, cmap="gray_r", vmin=-clip, vmax=clip
        )
        panel.invert_yaxis()
        panel.set(xlabel=label, ylabel="time (s)")
        if label == "receiver":
            panel.locator_params("x", integer=True, min_n_ticks=1)
        if gather.shots > 1:
            x, y = geometry.source
            panel.set_title(f"Shot {shot} of {gather.shots}, at x = {x:.9g} m, y = {y:.9g} m")
        figure.colorbar(image, label="pressure (Pa)", extend="both", aspect=30)
        return figure


def _abscissa(geometry: Geometry, numbers: Array) -> tuple[str, Array]:
    """Offset for a line of receivers, and depth for a well. Several lines, whose offsets run up and
    down, stay side by side in the order of their table."""
    for label, places in ("offset (m)", geometry.offsets), ("depth (m)", geometry.depths):
        steps = np.diff(places)
        if (steps > 0).all() or (steps < 0).all():
            return label, places
    return "receiver", numbers


def _edges(centres: Array) -> Array:
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    middles = (centres[:-1] + centres[1:]) / 2
    return np.array([2 * centres[0] - middles[0], *middles, 2 * centres[-1] - middles[-1]])
