"""Random systems: right by an independent solver, and the same however they are run."""

import numpy as np
import pytest
from harness import sweep
from pde_reference import Reference, random_system

SEEDS = range(20)  # Each stepper at each order.
SWEEPS = [("resident", 5, 3), ("streamed", 1, 1), ("streamed", 4, 2), ("unified", 6, 4)]


def bits(result):
    frames = result.snapshot(), result.snapshot("views/part"), result.snapshot("views/part", 0)
    return result.bits, [{name: frame[name].tobytes() for name in frame} for frame in frames]


def uniform_system(rates, faces, cells=(132, 37, 23), **run):
    """One level of radius 1, whose steps a GPU fuses."""
    return {
        "run": {"solver": "pde", "time_step": 0.1, "steps": 14} | run,
        "grid": {"cells": list(cells), "spacing": 1},
        "pde": {"stepper": "euler"},
        "boundary": faces,
        "field": {
            name: {"rate": rate, "initial": "sin(x*y + z)^2"} for name, rate in rates.items()
        },
        "output": {"monitor_every": 7},
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_against_numpy(cpu, seed):
    deck = random_system(seed)
    expected = Reference(deck).last_fields()
    for precision, tolerance in (("fp64", 1e-11), ("fp32", 1e-4)):
        result = cpu.run(deck, run__precision=precision)
        found, view = result.snapshot(), result.snapshot("views/part")
        assert found.keys() == expected.keys()
        for name, values in expected.items():
            assert abs(found[name] - values).max() < tolerance * max(1, abs(values).max()), name
            assert np.array_equal(view[name], found[name][::3, :, ::2])
        assert result.table("monitor")["V"][-1] == pytest.approx(
            expected["V"].mean(), abs=tolerance
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_modes_slabs_and_threads(cpu, seed):
    deck = random_system(seed)
    choice = SWEEPS[seed % 4]
    result = cpu.run(deck, env={"OMP_NUM_THREADS": str(1 + seed % 3)}, **sweep(*choice))
    assert result.summary["memory_mode"] == choice[0]
    assert bits(result) == bits(cpu.run(deck))


@pytest.mark.parametrize("seed", range(5))
def test_a_sweep_that_wraps_round(either, seed):
    deck = random_system(seed)
    deck["grid"]["cells"] = [8, 7, 420]
    deck["boundary"] |= {"z_min": "periodic", "z_max": "periodic"}
    for keys in deck["field"].values():
        keys["boundary"].pop("z", None)
    expected = bits(either.run(deck))
    for ranks, words in ((1, "ends joined"), (2, "seams")):
        options = {"ranks": ranks, "env": {"SPILLWAY_JOINED": "1"}} | sweep("streamed", 5, 2)
        wrapped = either.run(deck, **options)
        assert words in wrapped.out
        assert bits(wrapped) == expected


@pytest.mark.parametrize("seed", range(5, 11))
def test_ranks_and_restarts(either, seed):
    deck = random_system(seed)
    deck["field"]["shown"]["exact"] = deck["field"]["V"]["exact"] = "x * t"
    deck["output"]["checkpoint_every"] = 100
    either.run(deck, output="parts", run__steps=3)
    resumed = either.run(deck, "--resume", output="parts", ranks=3, **sweep(*SWEEPS[seed % 3]))
    assert "resuming" in resumed.out
    assert bits(resumed) == bits(either.run(deck))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_gpu_has_the_bits_of_the_cpu(cpu, gpu, seed):
    deck = random_system(seed)
    deck["run"]["precision"] = "fp64" if seed % 3 == 0 else "fp32"
    expected = bits(cpu.run(deck))
    for tile, choice in enumerate(SWEEPS[1:3]):
        assert bits(gpu.run(deck, env={"SPILLWAY_TILE": str(tile)}, **sweep(*choice))) == expected


@pytest.mark.parametrize(
    "deck",
    [
        uniform_system({"u": "laplace(u) + sin(u*t)"}, {}),
        uniform_system({"u": "laplace(u)"}, {"z": "fixed"}, (37, 5, 9), precision="fp64"),
        uniform_system(
            {"u": "laplace(u) - u*v^2/9", "v": "ddx(v) + (u + z)/50"},
            {"x": {"type": "fixed", "value": "y*t"}, "y": "zero_gradient", "z": "fixed"},
        ),
    ],
)
def test_fused_steps(cpu, gpu, deck):
    expected = cpu.run(deck).bits
    for choice in (("resident", 23, 6), ("streamed", 4, 7)):
        assert gpu.run(deck, env={"SPILLWAY_TILE": "0"}, **sweep(*choice)).bits == expected


@pytest.mark.parametrize("ranks", [1, 2])
def test_fused_steps_that_repeat_no_work(cpu, gpu, ranks):
    deck = uniform_system({"u": "laplace(u) + sin(u*t + z)"}, {}, (36, 5, 120), steps=29)
    env = {"SPILLWAY_TILE": "0", "SPILLWAY_JOINED": "1"}
    result = gpu.run(deck, ranks=ranks, env=env, **sweep("streamed", 4, 12))
    assert (result.bits, result.summary["repeated_work"]) == (cpu.run(deck).bits, 0)


def test_a_level_too_large_for_shared_memory(cpu, gpu):
    names = [f"u{i}" for i in range(12)]
    rates = {name: f"{name}[8, -8, 8] - {names[i - 1]}[-8, 8, -8]" for i, name in enumerate(names)}
    deck = uniform_system(rates, {"y": "fixed"})
    assert gpu.run(deck).bits == cpu.run(deck).bits


def test_every_way_reports_the_same_fault(cpu, either):
    deck = uniform_system({"calm": "-calm", "wild": "laplace(wild)"}, {}, time_step=1.5, steps=99)
    message = cpu.run(deck, code=3, output="first").summary["message"]
    assert "the field 'wild' diverged at step" in message
    assert "in cell [" in message
    assert "shorter run.time_step, such as 0.75" in message
    for options in ({"ranks": 2}, sweep("streamed", 3, 6) | {"env": {"SPILLWAY_TILE": "0"}}):
        assert either.run(deck, code=3, **options).summary["message"] == message
