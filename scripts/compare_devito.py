"""Times the CPU back end beside Devito on one shot, and compares their traces.

    python3 -m venv /tmp/devito && /tmp/devito/bin/pip install devito
    OMP_NUM_THREADS=1 /tmp/devito/bin/python scripts/compare_devito.py build/spillway

Both solve the same equation on the same padded grid, in FP32 and to eighth order. Devito brings its
own stencil, sinc interpolation and loop blocking.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import devito
import numpy as np

CELLS, SPONGE, SPACING = (112, 112, 112), 40, 10.0
STEPS, TIME_STEP = 500, 0.001
FREQUENCY, DELAY = 15.0, 0.1
SOURCE = (450.0, 550.0, 400.0)
# On nodes, and then between them.
RECEIVERS = np.array([(100 + 120 * i + d, 570 + d, 280 + d) for d in (0, 3.0) for i in range(8)])
UPPER_SPEED, LOWER_SPEED, INTERFACE = 2000.0, 2600.0, 605.0
SPONGE_ECHO = 5e-3
ROUNDS = 3  # The two take turns, and the best time of each counts.


def run_spillway(program: str) -> tuple[Any, float]:
    """The traces as [sample, receiver], and the seconds of stepping."""
    deck = f"""
        run = {{ solver = "wave", backend = "cpu", steps = {STEPS}, time_step = {TIME_STEP} }}
        grid = {{ cells = {list(CELLS)}, spacing = {SPACING} }}
        source = [{{ position = {list(SOURCE)}, frequency = {FREQUENCY}, delay = {DELAY} }}]
        receivers.file = "receivers.csv"
        wave.speed = "z < {INTERFACE} ? {UPPER_SPEED} : {LOWER_SPEED}"
        wave.absorber = "sponge"
        wave.absorbing_cells = {SPONGE}
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "shot.toml").write_text(deck)
        np.savetxt(folder / "receivers.csv", RECEIVERS, delimiter=",")
        command = [program, "run", str(folder / "shot.toml"), "--output", str(folder / "out")]
        subprocess.run(command, check=True, capture_output=True)
        words = np.fromfile(folder / "out/traces.sgy", ">f4", offset=3600)
        summary = json.loads((folder / "out/summary.json").read_text())
    return words.reshape(len(RECEIVERS), -1)[:, 60:].T, summary["stepping_seconds"]


def kept_share(cells: int) -> Any:
    """What the sponge leaves of the pressure in one step, along one axis."""
    index = np.arange(-SPONGE, cells + SPONGE)
    depth = np.maximum(np.maximum(-index, index - cells + 1), 0) / SPONGE
    return 1 + 1.5 * np.log(SPONGE_ECHO) * LOWER_SPEED * TIME_STEP / (SPONGE * SPACING) * depth**2


def run_devito() -> tuple[Any, float]:
    shape = tuple(n + 2 * SPONGE for n in CELLS)
    extent = tuple((n - 1) * SPACING for n in shape)
    grid = devito.Grid(shape=shape, extent=extent, origin=(-SPONGE * SPACING,) * 3)
    pressure = devito.TimeFunction(name="p", grid=grid, time_order=2, space_order=8)
    travel = devito.Function(name="travel", grid=grid, space_order=8)  # (c dt)^2
    depths = (np.arange(shape[2]) - SPONGE) * SPACING
    travel.data[:] = (np.where(depths < INTERFACE, UPPER_SPEED, LOWER_SPEED) * TIME_STEP) ** 2
    kept = 1
    for axis, cells in zip(grid.dimensions, CELLS, strict=True):
        size = (cells + 2 * SPONGE,)
        factor = devito.Function(name=f"k{axis}", dimensions=(axis,), shape=size, grid=grid)
        factor.data[:] = kept_share(cells)
        kept *= factor

    def points(name: str, places: Any) -> Any:
        options = {"npoint": len(places), "coordinates": places, "interpolation": "sinc", "r": 4}
        return devito.SparseTimeFunction(name=name, grid=grid, nt=STEPS + 1, **options)

    source, receivers = points("s", np.array([SOURCE])), points("r", RECEIVERS)
    a = (np.pi * FREQUENCY * (np.arange(STEPS + 1) * TIME_STEP - DELAY)) ** 2
    source.data[:, 0] = (1 - 2 * a) * np.exp(-a)
    update = kept * (2 * pressure - kept * pressure.backward + travel * pressure.laplace)
    operator = devito.Operator(
        [
            devito.Eq(pressure.forward, update),
            source.inject(field=pressure.forward, expr=source * travel / SPACING**3),
            receivers.interpolate(expr=pressure),
        ],
        subs=grid.spacing_map,
        language="openmp",
    )
    devito.configuration["log-level"] = "ERROR"
    report = operator.apply(time_m=0, time_M=STEPS, autotune=("aggressive", "preemptive"))
    seconds = sum(section.time for section in report.values())
    return np.array(receivers.data), seconds * STEPS / (STEPS + 1)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rounds = [(run_spillway(sys.argv[1]), run_devito()) for _ in range(ROUNDS)]
    ours, our_seconds = min((pair[0] for pair in rounds), key=lambda run: run[1])
    theirs, their_seconds = min((pair[1] for pair in rounds), key=lambda run: run[1])
    updates = STEPS * float(np.prod([n + 2 * SPONGE for n in CELLS]))
    print(f"threads: {os.environ.get('OMP_NUM_THREADS', 'all')}")
    for name, seconds in [
        ("spillway", our_seconds),
        (f"Devito {devito.__version__}", their_seconds),
    ]:
        print(f"{name:<16}{seconds:7.1f} s {updates / seconds * 1e-6:7.0f} MLUPS")
    for name, half in [("on nodes", np.s_[:, :8]), ("between nodes", np.s_[:, 8:])]:
        misfit = np.linalg.norm(ours[half] - theirs[half]) / np.linalg.norm(theirs[half])
        print(f"traces {name} differ by {misfit:.1e} in the L2 norm")


if __name__ == "__main__":
    main()
