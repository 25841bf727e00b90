"""Heat and gas at the edges of their precision: right answers, or a word about why not."""

import shutil

import numpy as np
import pytest
from gas_cases import INFLOW, centres, line
from harness import ROOT, sweep
from stencil_cases import heat


def rod(cells, start, ends, end_time, **tables):
    return {
        "run": {"solver": "heat", "end_time": end_time},
        "grid": {"cells": [cells, 1, 1], "size": 1},
        "heat": {"diffusivity": 1},
        "initial": {"temperature": start},
        "boundary": {"x": "insulated" if ends is None else {"type": "fixed", "value": ends}},
        "probe": [{"name": "middle", "position": [0.5, 0.5, 0.5]}],
        "output": {"monitor_every": 10**9, "snapshot_every": 10**9},
        **tables,
    }


def warmed(x, time):
    """The Fourier series for a rod at 0 whose ends are held at 1."""
    waves = np.pi * np.arange(1, 40, 2)[:, None]
    return 1 - (4 / waves * np.sin(waves * x) * np.exp(-(waves**2) * time)).sum(axis=0)


@pytest.mark.parametrize(("start", "rise"), [(293.15, 1), (293.15, 1e-4), (-1e6, 30)])
def test_a_rod_on_a_large_offset_follows_the_fourier_series(either, start, rise):
    result = either.run(rod(101, start, start + rise, 0.5))
    exact = warmed(centres(101), 0.5)

    def share(temperature):
        return (np.ravel(temperature).astype(float) - start) / rise

    assert share(result.snapshot()["temperature"]) == pytest.approx(exact, abs=1e-3)
    assert share(result.table("probes")["middle.temperature"]) == pytest.approx(
        [0, exact[50]], abs=1e-3
    )
    monitor = result.table("monitor")
    assert share(monitor["temperature"]) == pytest.approx([0, exact.mean()], abs=1e-3)
    assert share(monitor["lowest_temperature"][-1]) == pytest.approx(exact.min(), abs=1e-3)
    assert result.summary["warnings"] == []


def test_a_small_source_warms_a_closed_rod(cpu):
    result = cpu.run(rod(21, 293.15, None, 1), heat__source=1e-3)
    rise = result.snapshot()["temperature"] - 293.15
    assert rise == pytest.approx(1e-3 * result.summary["time"], rel=1e-4)
    assert result.summary["warnings"] == []


def test_the_reference_does_not_depend_on_modes_ranks_or_restarts(either):
    deck = heat()
    deck["initial"]["temperature"] += " + 300"
    deck["boundary"] = {"x": {"type": "fixed", "value": "301 + y*z"}, "z": "insulated"}
    deck["output"]["checkpoint_every"] = 10
    whole = either.run(deck)
    assert "stored relative to" in whole.out
    either.run(deck, output="parts", run__steps=10)
    resumed = either.run(deck, "--resume", output="parts", ranks=2, **sweep("streamed", 3, 4))
    assert resumed.bits == whole.bits


def test_a_checkpoint_without_a_reference_resumes(either):
    saved = ROOT / "tests/data/format1-heat"
    shutil.copytree(saved / "results", either.folder / "out")
    resumed = either.run(saved / "deck.toml", "--resume", output="out", run__steps=25)
    assert "resuming" in resumed.out
    whole = either.run(saved / "deck.toml", run__steps=25, run__precision="fp64")
    for name in ("temperature", "lowest_temperature", "highest_temperature"):
        assert resumed.table("monitor")[name][-1] == pytest.approx(
            whole.table("monitor")[name][-1], abs=1e-4
        )


def warnings_of(cpu, deck, **overrides):
    done = cpu.call("plan", cpu.deck(deck), **overrides)
    return " ".join((done.stdout + done.stderr).split()).partition("warning")[2]


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        (rod(2001, 0, 1, 1), "may stall"),
        (rod(2001, "293 + cos(pi*x)^9 * 1000", None, 1), "may stall"),
        (rod(11, 0, 1, 1e5, heat={"diffusivity": "x < 0.1 ? 1 : 1e-5"}), "may stall"),
        (rod(11, 0, None, 1e4, heat={"diffusivity": 1, "source": 1}), "may stall"),
        (rod(101, "1000*x", "1000*x", 1, heat={"diffusivity": 1, "source": 0.5}), "heat.source"),
        (rod(11, 0, 1e-35, 1), "too small"),
    ],
)
def test_heat_that_fp32_would_lose_draws_a_warning(cpu, deck, words):
    said = warnings_of(cpu, deck)
    assert words in said
    assert "fp64" in said
    assert warnings_of(cpu, deck, run__precision="fp64") == ""


@pytest.mark.parametrize(
    "deck",
    [rod(301, 0, 1, 9), rod(2001, 1, 0, 9), rod(2001, 0, 1, 1e-3), rod(2001, 293, 294, 9)],
)
def test_heat_that_fp32_keeps_draws_no_warning(cpu, deck):
    assert warnings_of(cpu, deck) == ""


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"initial__temperature": "x > 0.5 ? 1e39 : 0"}, "initial.temperature"),
        ({"initial__temperature": {"file": "huge.npy"}}, "initial.temperature"),
        ({"initial__temperature": 1e308, "run__precision": "fp64"}, "initial.temperature"),
        ({"boundary__x__value": -1e39}, "boundary.x.value"),
        ({"heat__source": 1e45}, "heat.source"),
        ({"heat__diffusivity": 1e308}, "no usable time step"),
    ],
)
def test_heat_out_of_range_is_refused(cpu, change, words):
    np.save(cpu.folder / "huge.npy", np.full((1, 1, 11), 1e39))
    assert words in cpu.refusal(rod(11, 0, 1, 0), **change)


def test_a_face_that_overflows_a_cell_in_the_last_step_is_reported(either):
    deck = rod(11, 0, 3e38, 1, heat={"diffusivity": 1, "source": 1e41})
    assert "diverged at step 1 " in either.run(deck, code=3, run__steps=1).err


def gas(density=1, velocity=0, pressure=1, **initial):
    deck = line(100, density, velocity, pressure, 0.01, faces="outflow")
    deck["run"]["precision"] = "fp32"
    deck["initial"] |= initial
    return deck


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"initial__scalar": 1e39}, "the scalar is 1e+39"),
        ({"initial__scalar": -1e30, "initial__density": 1e10}, "the scalar is -1e+30"),
        ({"initial__scalar": 1e308, "run__precision": "fp64"}, "the scalar is 1e+308"),
        ({"boundary__x_min": INFLOW, "boundary__x_min__value__scalar": 1e39}, "x_min.value"),
        ({"gas__dynamic_viscosity": 1e39}, "gas.dynamic_viscosity"),
        ({"gas__dynamic_viscosity": 1e30, "initial__density": 1e-10}, "too short"),
        ({"gas__dynamic_viscosity": 1, "gas__prandtl": 1e-40}, "gas.prandtl"),
        ({"gas__acceleration": [0, 1e39, 0]}, "gas.acceleration"),
        ({"gas__gamma": 1e39}, "gas.gamma"),
        ({"grid__size": 1e-40}, "grid.size"),
    ],
)
def test_gas_out_of_range_is_refused(cpu, change, words):
    assert words in cpu.refusal(gas(scalar=0), **change)


def test_a_scalar_that_overflows_later_is_reported(either):
    # The collision compresses the gas, and the state holds the scalar times the density.
    deck = gas(velocity="S < 0.5 ? 3 : -3", scalar=1e38)
    assert "scalar" in either.run(deck, code=3, run__end_time=0.1).err


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        (gas(pressure="1e5 + 0.1 * sin(2*pi*S)"), "the pressure varies"),
        (gas(velocity="1e-5 * sin(2*pi*S)", pressure=1e5), "the pressure varies"),
        (gas(velocity=30, pressure="1 + 1e-3 * sin(2*pi*S)"), "the pressure varies"),
        (gas(velocity=500), "times its heat"),
        (gas(density="1 + 1e-6 * S", velocity=1), "the density varies"),
        (gas(scalar="1e6 + x"), "the scalar varies"),
        (gas(noise={"density": 1e-9}), "noise.density has no effect"),
    ],
)
def test_gas_that_fp32_would_round_away_draws_a_warning(cpu, deck, words):
    said = warnings_of(cpu, deck)
    assert words in said
    assert "fp64" in said
    assert warnings_of(cpu, deck, run__precision="fp64") == ""


@pytest.mark.parametrize(
    "deck",
    [
        gas(velocity=20),
        gas(pressure="1e5 + 100 * sin(2*pi*S)"),
        gas(pressure="1 + exp(-((S - 0.025) / 0.007)^2)"),
    ],
)
def test_gas_that_fp32_keeps_draws_no_warning(cpu, deck):
    assert warnings_of(cpu, deck) == ""


@pytest.mark.parametrize("key", ["gas.prandtl", "initial.noise.seed"])
def test_a_gas_setting_with_no_effect_draws_a_warning(cpu, key):
    (warning,) = cpu.run(gas(), "--set", f"{key}=1").summary["warnings"]
    assert f"{key}: has no effect" in warning
