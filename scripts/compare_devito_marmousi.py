"""Compares a shot with density over Marmousi2 with the same shot in Devito.

    python3 -m venv /tmp/devito && /tmp/devito/bin/pip install devito
    /tmp/devito/bin/python scripts/compare_devito_marmousi.py build/spillway marmousi2_vp_20m.f32

The file holds 851 traces of 176 speeds, 20 m apart. The density is Gardner's under the sea floor.
Devito takes the usual staggered form of div(grad p / rho), to eighth order, on a grid that is too
large to echo. So the two share neither their stencil nor their absorber.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import devito
import numpy as np

SHAPE, SPACING = (851, 176), 20.0
STEPS, TIME_STEP = 3000, 0.001
FREQUENCY, DELAY = 5.0, 0.3
SOURCE = (8500.0, 40.0)
RECEIVERS = np.array([(x, 40.0) for x in range(4500, 12501, 40) if abs(x - SOURCE[0]) >= 200])
WATER_SPEED, WATER_DENSITY = 1500.0, 1010.0
MARGIN = 300  # In samples.


def run_spillway(program: str, speed: Any, density: Any) -> Any:
    """The traces as [receiver, sample]."""
    deck = f"""
        run = {{ solver = "wave", steps = {STEPS}, time_step = {TIME_STEP} }}
        grid = {{ cells = [{SHAPE[0]}, 1, {SHAPE[1]}], spacing = {SPACING} }}
        wave = {{ speed.file = "speed.npy", density.file = "density.npy" }}
        receivers.file = "receivers.csv"
        [[source]]
        position = [{SOURCE[0]}, 0, {SOURCE[1]}]
        frequency = {FREQUENCY}
        delay = {DELAY}
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "shot.toml").write_text(deck)
        np.save(folder / "speed.npy", speed.T)
        np.save(folder / "density.npy", density.T)
        np.savetxt(folder / "receivers.csv", RECEIVERS, delimiter=",", header="x,z")
        command = [program, "run", str(folder / "shot.toml"), "--output", str(folder / "out")]
        subprocess.run(command, check=True, capture_output=True)
        words = np.fromfile(folder / "out/traces.sgy", ">f4", offset=3600)
    return words.reshape(len(RECEIVERS), -1)[:, 60:]


def run_devito(speed: Any, density: Any) -> Any:
    shape = tuple(n + 2 * MARGIN for n in SHAPE)
    extent = tuple((n - 1) * SPACING for n in shape)
    grid = devito.Grid(shape=shape, extent=extent, origin=(-MARGIN * SPACING,) * 2)

    def field(name: str, values: Any) -> Any:
        function = devito.Function(name=name, grid=grid, space_order=8)
        function.data_with_halo[:] = np.pad(values, MARGIN + 8, "edge")
        return function

    modulus, buoyancy = field("k", density * (speed * TIME_STEP) ** 2), field("b", 1 / density)
    pressure = devito.TimeFunction(name="p", grid=grid, time_order=2, space_order=8)
    divergence = sum(
        devito.Derivative(
            buoyancy._subs(axis, axis + axis.spacing / 2)
            * devito.Derivative(pressure, axis, fd_order=8, x0={axis: axis + axis.spacing / 2}),
            axis,
            fd_order=8,
            x0={axis: axis - axis.spacing / 2},
        )
        for axis in grid.dimensions
    )

    def points(name: str, places: Any) -> Any:
        return devito.SparseTimeFunction(
            name=name, grid=grid, nt=STEPS + 1, npoint=len(places), coordinates=places
        )

    source, receivers = points("s", np.array([SOURCE])), points("r", RECEIVERS)
    a = (np.pi * FREQUENCY * (np.arange(STEPS + 1) * TIME_STEP - DELAY)) ** 2
    source.data[:, 0] = (1 - 2 * a) * np.exp(-a)
    devito.configuration["log-level"] = "ERROR"
    devito.Operator(
        [
            devito.Eq(pressure.forward, 2 * pressure - pressure.backward + modulus * divergence),
            source.inject(field=pressure.forward, expr=source * modulus * buoyancy / SPACING**2),
            receivers.interpolate(expr=pressure),
        ],
        subs=grid.spacing_map,
    ).apply(time_m=0, time_M=STEPS)
    return np.array(receivers.data).T


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    speed = np.fromfile(sys.argv[2], "<f4").reshape(SHAPE).astype(float)
    is_water = np.logical_and.accumulate(speed == WATER_SPEED, axis=1)
    density = np.where(is_water, WATER_DENSITY, 310 * speed**0.25)
    theirs = run_devito(speed, density)
    direct = run_spillway(sys.argv[1], np.full(SHAPE, WATER_SPEED), np.ones(SHAPE))
    print(f"differences from Devito {devito.__version__}, in the L2 norm")
    for name, model in [("with the density", density), ("without it", np.ones(SHAPE))]:
        difference = run_spillway(sys.argv[1], speed, model) - theirs
        whole, echoes = (
            np.linalg.norm(difference) / np.linalg.norm(t) for t in (theirs, theirs - direct)
        )
        print(f"{name:<18}{whole:7.2%} of the gather, {echoes:7.2%} of all but its direct wave")


if __name__ == "__main__":
    main()
