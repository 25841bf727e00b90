#!/usr/bin/env python3
"""Draws the plot of docs/memory.md:  spillway bench sizes large --json | plot_sizes.py FILE.png"""

import json
import re
import sys

import matplotlib.pyplot as plt

CARD_GIGABYTES = 85


def main() -> None:
    bench = json.load(sys.stdin)
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for mode, marker in (("resident", "o"), ("streamed", "s")):
        points = sorted(
            (float(size[1]), row["value"])
            for row in bench["rows"]
            if (size := re.search(r"([\d.]+) GB$", row["case"])) and row["note"].startswith(mode)
        )
        axes.plot(*zip(*points, strict=True), marker=marker, label=mode)
    limit = bench["copy_bytes_per_second"] / 80e6
    axes.axhline(limit, color="grey", linestyle="--", label="copy-bandwidth limit")
    axes.axvline(CARD_GIGABYTES, color="grey", linestyle=":", label="the card's memory")
    axes.set(xlabel="State in GB (FP32 flow, planes of 1024 x 1024)", ylabel="MLUPS")
    axes.set(xlim=(0, None), ylim=(0, 1.1 * limit))
    axes.legend(loc="lower left")
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
