"""How far one set of values is from another, as numbers and charts."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .charts import Chart, Curve
from .grid import Array


@dataclass
class Difference:
    """Gathered piece by piece, so that neither side need fit in memory."""

    name: str
    count: int = 0
    largest: float = 0
    scale: float = 0
    """The largest magnitude in the reference."""
    squares: float = 0

    def add(self, values: ArrayLike, reference: ArrayLike) -> "Difference":
        gaps = np.abs(np.subtract(values, reference, dtype=float)).ravel()
        self.count += gaps.size
        # Unlike Python's max, NumPy's keeps a NaN, so a diverged run cannot pass for a close one.
        self.largest = float(np.max(gaps, initial=self.largest))
        self.scale = float(np.max(np.abs(reference).astype(float), initial=self.scale))
        self.squares += float(gaps @ gaps)
        return self

    @property
    def rms(self) -> float:
        return math.sqrt(self.squares / self.count)

    @property
    def relative(self) -> float:
        if self.scale == 0:
            return math.inf if self.largest else 0
        return self.largest / self.scale


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_curves(self, name: str, x_label: str, ours: Curve, reference: Curve, at: Array) -> None:
        """Compares at those of the points `at` that both curves span."""
        for curve in ours, reference:
            at = at[(at >= curve.x.min(initial=np.inf)) & (at <= curve.x.max(initial=-np.inf))]
        if not at.size:
            self.notes.append(
                f"{name} was not compared: the reference has no point from {x_label} = "
                f"{ours.x[0]:g} to {ours.x[-1]:g}."
            )
            return
        values = (np.interp(at, curve.x, curve.y) for curve in (ours, reference))
        self.differences.append(Difference(name).add(*values))
        self.charts.append(Chart(name, x_label, [ours, reference]))

    def share_vector_scales(self) -> None:
        """Measures each component against its whole vector, since one may be only rounding."""
        vectors: dict[str, list[Difference]] = {}
        for difference in self.differences:
            if difference.name.endswith(("_x", "_y", "_z")):
                vectors.setdefault(difference.name[:-2], []).append(difference)
        for components in vectors.values():
            scale = max(component.scale for component in components)
            for component in components:
                component.scale = scale

    def beyond(self, tolerance: float) -> list[str]:
        return [each.name for each in self.differences if not each.relative <= tolerance]

    def __str__(self) -> str:
        width = max(len(each.name) for each in [Difference("quantity"), *self.differences])
        header = f"{'quantity':{width}} {'values':>15} {'largest':>10} {'rms':>10} {'relative':>10}"
        rows = (
            f"{d.name:{width}} {d.count:15,} {d.largest:10.3g} {d.rms:10.3g} {d.relative:10.3g}"
            for d in self.differences
        )
        return "\n".join([header, *rows, *self.notes])
