"""The disk and memory that `plan` asks for, against what runs use."""

import numpy as np
import pytest
from cases import porous, rock, tunnel
from harness import peak_memory
from post_harness import cooling
from stencil_cases import receiver_table


def survey(folder, count=2000):
    places = np.random.default_rng(1).random((count, 3)) * [150, 0, 150]
    return {
        "run": {"solver": "wave", "steps": 1500, "time_step": 0.001},
        "grid": {"cells": [16, 1, 16], "spacing": 10},
        "wave": {"speed": 2000, "absorbing_cells": 4},
        "source": [{"position": [80, 0, 80], "frequency": 15}],
        "receivers": {"file": receiver_table(folder, places)},
        "output": {"checkpoint_every": 1500},
    }


def many_rows(folder):
    return tunnel(folder, steps=600) | {
        "view": [],
        "output": {"monitor_every": 1, "checkpoint_every": 600},
    }


def many_frames(_):
    return cooling(view=[{"name": "v", "every": 10}])


def three_axes(folder):
    deck = rock(folder, porous((20, 20, 20)))
    deck["permeability"]["axis"] = "all"
    return deck | {"output": {"snapshot_every": 10**9, "checkpoint_every": 10**9}}


@pytest.mark.parametrize(
    ("make", "slack"), [(survey, 1.05), (many_rows, 1.5), (many_frames, 3), (three_axes, 1.3)]
)
def test_the_disk(cpu, make, slack):
    deck = make(cpu.folder)
    used = sum(path.stat().st_size for path in cpu.run(deck).folder.rglob("*") if path.is_file())
    assert used <= cpu.plan(deck)["disk_bytes"] <= slack * used


def test_the_memory_of_traces(cpu):
    def planned_and_used(count):
        deck = cpu.deck(survey(cpu.folder, count))
        command = cpu.command("run", deck, "--output", cpu.folder / f"out{count}")
        return np.array(
            [cpu.plan(deck, run__backend="cpu")["slurm_mem_bytes"], peak_memory(command)]
        )

    planned, used = planned_and_used(8000) - planned_and_used(3000)
    assert used <= planned <= 1.5 * used
