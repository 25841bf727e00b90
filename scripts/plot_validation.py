#!/usr/bin/env python3
"""Draws the plots of docs/validation.md, and prints their errors. It needs spillway-post.

    plot_validation.py cavity cavity.png      runs its cases, in some five minutes on one core
    plot_validation.py spheres spheres.png    likewise, in three
    plot_validation.py vortex vortex.png DIR...

Each DIR is a run of inputs/vortex.toml, and its name labels its curves.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from spillway_post import Run
from spillway_post.compare_reference import profile
from spillway_post.reference import read_reference
from spillway_post.style import new_figure

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("SPILLWAY", ROOT / "build" / "spillway")
SHARED = Path(os.environ.get("SPILLWAY_SHARED", ROOT.parent / "shared"))

# Reynolds number, cells along a side, and the time that it takes to settle.
CAVITIES = [(100, 64, 25), (400, 96, 40), (1000, 128, 60)]
SPHERE_CELLS = 48
SPHERE_DECK = """
run.solver = "lbm"
permeability = { image = "array.npy", pore = 1, voxel_size = 1.0, periodic = true }
"""


def solve(deck: Path, folder: Path, *overrides: str) -> Run:
    settings = [f"--set={override}" for override in overrides]
    command = [str(PROGRAM), "run", str(deck), "--output", str(folder), *settings]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Run(folder)


def cavity(figure: Figure, references: Path, scratch: Path) -> None:
    left, right = figure.subplots(1, 2)
    for index, (reynolds, n, end) in enumerate(CAVITIES):
        settings = f"parameters.reynolds={reynolds}", f"parameters.n={n}", f"run.end_time={end}"
        last = (
            solve(ROOT / "inputs/cavity.toml", scratch / str(reynolds), *settings).series().pick()
        )
        for panel, name, across, along in (left, "u", "x", "y"), (right, "v", "y", "x"):
            table = read_reference(references / f"ghia1982_{name}.csv")
            misprinted = (
                table.columns.get(f"re{reynolds}_misprint", np.zeros(len(table[along]))) == 1
            )
            kept = ~misprinted & (table[along] > 0) & (table[along] < 1)
            at, theirs = table[along][kept], table[f"{name}_re{reynolds}"][kept]
            centres = last.grid.centres(0)
            ours = profile(last, f"velocity_{across}", {across: 0.5, "z": 0})
            panel.plot(centres, ours, f"C{index}", label=f"Re {reynolds}, {n}² cells")
            panel.plot(at, theirs, f"C{index}o", markersize=4, fillstyle="none")
            panel.set(xlabel=along, ylabel=f"{name} on {across} = 0.5", xlim=(0, 1))
            worst = np.abs(np.interp(at, centres, ours) - theirs).max()
            print(f"Re {reynolds}, {name}: within {worst:.2%} of the lid speed")
    left.plot([], "ko", markersize=4, fillstyle="none", label="Ghia, Ghia and Shin (1982)")
    left.legend()


def spheres(figure: Figure, references: Path, scratch: Path) -> None:
    table = np.loadtxt(references / "zick_homsy1982_sc.csv", delimiter=",", skiprows=1)
    fraction, _, radii, theirs = table[table[:, 2] * SPHERE_CELLS >= 8].T
    distance = np.linalg.norm(np.indices([SPHERE_CELLS] * 3) - (SPHERE_CELLS - 1) / 2, axis=0)
    (scratch / "array.toml").write_text(SPHERE_DECK)
    ours = []
    for radius in radii:
        np.save(scratch / "array.npy", (distance > radius * SPHERE_CELLS).astype(np.uint8))
        results = solve(scratch / "array.toml", scratch / str(radius)).summary["results"]
        ours.append(results["permeability_m2"] / SPHERE_CELLS**2)
    errors = 100 * (np.array(ours) / theirs - 1)
    for share, error in zip(fraction, errors, strict=True):
        print(f"Solid fraction {share}: {error:+.2f} %")

    left, right = figure.subplots(1, 2)
    left.semilogy(fraction, ours, ".-", label=f"{SPHERE_CELLS}³ voxels")
    left.plot(fraction, theirs, "ko", fillstyle="none", label="Zick and Homsy (1982)")
    left.set(xlabel="solid fraction", ylabel="permeability / period²")
    left.yaxis.set_major_formatter("{x:g}")
    left.legend()
    right.plot(fraction, errors, ".-")
    right.axhline(0, color="k", linewidth=0.8)
    right.set(xlabel="solid fraction", ylabel="difference (%)")


def vortex(figure: Figure, references: Path, runs: list[Run]) -> None:
    table = read_reference(references / "tgv_re1600_spectral512.csv")
    energies, rates, errors = figure.subplots(1, 3)
    end = 0.0
    for run in runs:
        time, energy = (run.tables["monitor"][name] for name in ("time", "kinetic_energy"))
        end = max(end, time[-1])
        error = 100 * (energy / np.interp(time, table["time"], table["kinetic_energy"]) - 1)
        # Differences over 0.25 leave out the ripple of sound waves.
        ends = np.arange(0, time[-1], 0.25)
        rate = -np.diff(np.interp(ends, time, energy)) / 0.25
        energies.plot(time, energy, label=run.name)
        rates.plot(ends[1:] - 0.125, rate)
        errors.plot(time, error)
        print(
            f"{run.name}: energy within {np.abs(error[time <= 10]).max():.2f} % up to t = 10 and "
            f"{np.abs(error).max():.2f} % up to {time[-1]:.3g}; "
            f"dissipation peaks at {rate.max():.5f}, at t = {ends[rate.argmax()] + 0.125:.1f}"
        )
    shown = table["time"] <= end
    label = "spectral, 512³\n(Wang et al. 2013)"
    energies.plot(table["time"][shown], table["kinetic_energy"][shown], "k:", label=label)
    rates.plot(table["time"][shown], table["dissipation"][shown], "k:")
    energies.set(xlabel="t", ylabel="kinetic energy")
    rates.set(xlabel="t", ylabel="its rate of decay")
    errors.set(xlabel="t", ylabel="difference in energy (%)")
    energies.legend(loc="lower left")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case", choices=["cavity", "spheres", "vortex"])
    parser.add_argument("picture", type=Path)
    parser.add_argument("runs", nargs="*", metavar="DIR")
    parser.add_argument("--references", type=Path, default=SHARED / "reference")
    options = parser.parse_args()
    if not options.references.is_dir():
        parser.error(f"{options.references} is missing; give --references the papers' tables")
    if (options.case == "vortex") != bool(options.runs):
        parser.error("the vortex needs the folders of its runs, and the other cases take none")

    with new_figure(9, 3.3) as figure, tempfile.TemporaryDirectory() as scratch:
        if options.case == "vortex":
            vortex(figure, options.references, [Run(folder) for folder in options.runs])
        else:
            draw = cavity if options.case == "cavity" else spheres
            draw(figure, options.references, Path(scratch))
        for panel in figure.axes:
            panel.grid()
        figure.savefig(options.picture, dpi=100)


if __name__ == "__main__":
    main()
