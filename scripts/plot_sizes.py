#!/usr/bin/env python3
"""Draws the plot of docs/memory.md:  spillway bench sizes --json | plot_sizes.py FILE.png"""

import json
import re
import sys

import matplotlib.pyplot as plt

DEVICE_GIGABYTES, HOST_GIGABYTES = 8 * 2**30 / 1e9, 12 * 2**30 / 1e9
HOMES = {"resident": "on the card", "streamed": "card and host", "spilled": "card, host and disk"}


def main() -> None:
    bench = json.load(sys.stdin)
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for (mode, label), marker in zip(HOMES.items(), "os^", strict=True):
        points = sorted(
            (float(size[1]), row["value"])
            for row in bench["rows"]
            if (size := re.search(r"([\d.]+) GB$", row["case"])) and row["note"].startswith(mode)
        )
        axes.plot(*zip(*points, strict=True), marker=marker, label=label)
    limit = bench["copy_bytes_per_second"] / 80e6
    axes.axhline(limit, color="grey", linestyle="--", label="copy-bandwidth limit")
    edges = {"device budget": DEVICE_GIGABYTES, "both budgets": DEVICE_GIGABYTES + HOST_GIGABYTES}
    for name, edge in edges.items():
        axes.axvline(edge, color="grey", linestyle=":")
        axes.text(edge, 0.03 * limit, f"{name} ", color="grey", ha="right")
    axes.set(xlabel="State in GB (FP32 flow, planes of 512 x 512)", ylabel="MLUPS")
    axes.set(xlim=(0, None), ylim=(0, 1.1 * limit))
    axes.legend(loc="center left")
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
