"""What a call from Python adds to a small run, and to the memory that an array takes."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import spillway
from spillway.program import find_program

REPEATS = 5


def seconds(*commands: Sequence[str | Path]) -> list[float]:
    """The median of each, run in turns."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, own in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def time_a_call(folder: Path) -> None:
    pores = np.zeros((8, 16, 6), bool)
    pores[:, 2:14] = True
    image, deck = folder / "slit.npy", folder / "slit.toml"
    np.save(image, pores)
    deck.write_text('run.solver = "conduction"\nconduction = { image = "slit.npy", pore = 1 }\n')
    call = "import sys, numpy, spillway; spillway.conduction(numpy.load(sys.argv[1]))"
    alone, driven = seconds(
        [find_program(), "run", deck, "--output", folder / "results", "--overwrite"],
        [sys.executable, "-c", call, image],
    )
    print(f"the program alone: {alone:.2f} s; with a new Python and its imports: {driven:.2f} s")


def weigh_an_array() -> None:
    def peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

    field = np.ones((250, 500, 1000))
    deck = {
        "run": {"solver": "heat", "steps": 1},
        "grid": {"cells": field.shape[::-1], "spacing": 1},
        "heat": {"diffusivity": 1},
        "initial": {"temperature": field},
    }
    before = peak()
    spillway.run(deck)
    print(
        f"an array of {field.nbytes / 1e6:.0f} MB adds {(peak() - before) / 1e6:.0f} MB to Python"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_a_call(Path(scratch))
    weigh_an_array()
