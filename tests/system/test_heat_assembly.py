"""The heat solver with conductivity and capacity, flux and convective faces, and bodies."""

import meshes
import numpy as np
import pytest
from ducts import tube
from harness import sweep
from heated import imbalance


def face(kind, value, **more):
    return {"type": kind, "value": value} | more


def rod(low, high, axis=0, **run):
    """A tenth long, in 20 cells, with a section of 0.02 by 0.03."""
    cells, size = np.roll([20, 2, 3], axis).tolist(), np.roll([0.1, 0.02, 0.03], axis).tolist()
    return {
        "run": {"solver": "heat", "steady": 1e-5} | run,
        "grid": {"cells": cells, "size": size},
        "heat": {"conductivity": 50, "capacity": 4e6},
        "initial": {"temperature": 300},
        "boundary": {f"{'xyz'[axis]}_min": low, f"{'xyz'[axis]}_max": high},
        "output": {"snapshot_every": 10**9},
    }


@pytest.mark.parametrize("axis", range(3))
def test_a_flux_leaves_through_a_film(cpu, axis):
    result = cpu.run(rod(face("flux", 1e4), face("convective", 290, coefficient=400), axis))
    line = np.moveaxis(result.snapshot()["temperature"], 2 - axis, 0)[:, 0, 0]
    exact = 290 + 1e4 / 400 + 1e4 / 50 * (0.1 - (np.arange(20) + 0.5) * 0.005)
    assert line == pytest.approx(exact, abs=2e-3)
    assert list(result.results["heat_flows"].values()) == pytest.approx([6, -6], rel=1e-4)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("timed", ["", " + 0 * t"])
def test_layers_between_fixed_faces_pass_their_exact_heat(either, axis, timed):
    """A formula of t takes a deck from the tiled stencil to the general kernel."""
    deck = rod(face("fixed", "350" + timed), face("fixed", 280), axis, precision="fp64")
    result = either.run(deck, heat__conductivity=f"{'xyz'[axis]} < 0.04 ? 50 : 10")
    exact = 70 * 6e-4 / (0.04 / 50 + 0.06 / 10)
    assert list(result.results["heat_flows"].values()) == pytest.approx([exact, -exact], rel=1e-4)


def test_two_materials_meet_at_the_mean_of_their_capacities(cpu):
    deck = rod("insulated", "insulated")
    deck["heat"]["capacity"] = "x < 0.05 ? 4e6 : 1e6"
    monitor = cpu.run(deck, initial__temperature="x < 0.05 ? 400 : 300").table("monitor")
    assert monitor["temperature"][-1] == pytest.approx(380, abs=1e-3)
    assert monitor["highest_temperature"].max() <= 400


def disc(folder, bodies):
    return {
        "run": {"solver": "heat", "steady": 1e-4},
        "grid": {"cells": [48, 48, 1], "spacing": 1, "origin": [-24.2, -23.9, 0]},
        "heat": {"conductivity": 2, "capacity": 1},
        "boundary": {a: face("fixed", "-log(sqrt(x^2 + y^2) / 7)") for a in "xy"},
        "body": [meshes.body(folder, tube([0, 0, -1], [0, 0, 2], 7, 360), **bodies)],
        "probe": [{"name": "p", "position": [0, 0, 0.5]}, {"name": "q", "position": [12, 0, 0.5]}],
    }


@pytest.mark.parametrize(
    "body",
    [
        {"temperature": 0},
        {"heat_flux": 2 / 7},
        {"conductivity": 2e4, "capacity": 1e3, "power": 4 * np.pi},
        {"conductivity": 0.5, "capacity": 1, "power": f"{4 * np.pi} * min(t / 10, 1)"},
    ],
)
def test_a_round_body_is_a_line_source(cpu, body):
    result = cpu.run(disc(cpu.folder, body))
    probes = result.table("probes")
    assert result.results["heat_flows"]["body"] == pytest.approx(4 * np.pi, rel=0.015)
    assert probes["q.temperature"][-1] == pytest.approx(-np.log(12 / 7), abs=0.015)
    if "power" in body:
        assert probes["p.temperature"][-1] == pytest.approx(1 / body["conductivity"], abs=0.03)
    assert imbalance(result) < 1e-3


def test_a_body_warms_at_its_true_capacity_unless_the_run_is_steady(cpu):
    deck = rod("insulated", "insulated", end_time=100)
    del deck["run"]["steady"]
    block = meshes.box([0.03, -1, -1], [0.05, 1, 1])
    deck["body"] = [meshes.body(cpu.folder, block, conductivity=400, capacity=3e6, power=7)]
    result = cpu.run(deck)
    capacity = np.where((np.arange(20) >= 6) & (np.arange(20) < 10), 3e6, 4e6)
    stored = ((result.snapshot()["temperature"] - 300) * capacity).sum() * 5e-7
    assert stored == pytest.approx(7 * result.summary["time"], rel=1e-6)


def test_a_conducting_body_that_is_thinner_than_a_cell_draws_a_warning(cpu):
    deck = rod(face("fixed", 350), face("fixed", 280))
    film = meshes.box([0.049, -1, -1], [0.0505, 1, 1])
    deck["body"] = [meshes.body(cpu.folder, film, conductivity=0.5, capacity=1e6)]
    result = cpu.run(deck)
    exact = 70 * 6e-4 / (0.0985 / 50 + 0.0015 / 0.5)
    assert result.results["heat_flows"]["x_min"] == pytest.approx(exact, rel=1e-3)
    assert "thinner than a cell" in result.summary["warnings"][0]


@pytest.mark.parametrize("general", [False, True])
def test_the_same_bits_however_it_is_run(either, cpu, general):
    deck = rod(face("fixed", "300 + 99 * y"), face("fixed", 280), steps=37)
    deck["run"].pop("steady")
    deck["grid"]["cells"] = [21, 9, 13]
    deck["heat"]["conductivity"] = "50 + 999 * z"
    deck["boundary"] |= {"y": face("fixed", 310), "z": face("fixed", "290 + 99 * x")}
    deck["output"] = {"monitor_every": 5}
    if general:
        del deck["boundary"]["z"]
        deck["boundary"]["y"] = face("convective", "300 + sin(t + 99 * x)", coefficient=1e4)
        gem = meshes.octahedron(0.012) + np.array([0.05, 0.01, 0.005])
        deck["body"] = [meshes.body(either.folder, gem, conductivity=9, capacity=1e6, power=3)]
    expected = cpu.run(deck, output="expected").bits
    for choice in [sweep("resident", 5, 3), sweep("streamed", 2, 5), {"ranks": 3}]:
        assert either.run(deck, **choice).bits == expected, choice
    first = either.run(deck, run__steps=18, output__checkpoint_every=18)
    assert either.run(deck, "--resume", output=first.folder).bits == expected
