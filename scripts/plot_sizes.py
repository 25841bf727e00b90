#!/usr/bin/env python3
"""Draws the plot of docs/memory.md, from benchmarks on a card and the planner's model of it:

spillway bench shared beyond --json | plot_sizes.py build/spillway h100 FILE.png
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt

DECK = Path(__file__).parent.parent / "inputs" / "large.toml"
PLANE_GIGABYTES = 1024 * 1024 * 40 / 1e9
DEVICE_BYTES, HOST_BYTES = 78 * 2**30, 112 * 2**30


def planned(program: str, card: str, planes: int) -> float:
    settings = [
        f"grid.cells=[1024,1024,{planes}]",
        "grid.sweep_axis=z",
        "run.steps=100000",
        f"memory.device_budget={DEVICE_BYTES}",
        f"memory.host_budget={HOST_BYTES}",
        "memory.spill_directory=.",
    ]
    words = [program, "plan", str(DECK), "--gpu", card, "--json"]
    plan = subprocess.check_output(words + [f"--set={setting}" for setting in settings])
    return float(json.loads(plan)["expected_mlups"])


def main() -> None:
    program, card, file = sys.argv[1:]
    bench = json.load(sys.stdin)
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    planes = range(100, 6100, 100)
    speeds = [planned(program, card, count) for count in planes]
    axes.plot([count * PLANE_GIGABYTES for count in planes], speeds, label="the planner's model")
    points = [
        (int(size[1]) * PLANE_GIGABYTES, row["value"])
        for row in bench["rows"]
        if (size := re.match(r"1024 x 1024 x (\d+)", row["case"]))
    ]
    axes.plot(*zip(*points, strict=True), "o", label="measured")
    limit = bench["copy_bytes_per_second"] / 80e6
    axes.axhline(limit, color="grey", linestyle="--", label="the limit for single steps")
    edges = {"card": DEVICE_BYTES, "host": HOST_BYTES, "both": DEVICE_BYTES + HOST_BYTES}
    for name, edge in edges.items():
        axes.axvline(edge / 1e9, color="grey", linestyle=":")
        axes.text(edge / 1e9, 1.05 * max(speeds), f"{name} ", color="grey", ha="right")
    axes.set(xlabel="State in GB (FP32 flow, planes of 1024 x 1024)", ylabel="MLUPS")
    axes.set(xlim=(0, None), ylim=(0, 1.13 * max(speeds)))
    axes.legend(loc="lower left")
    figure.savefig(file, dpi=110)


if __name__ == "__main__":
    main()
