"""`t` in the values of faces and in sources, for every solver."""

import numpy as np
import pytest
from ducts import flow_rate, pressure, slit
from harness import ROOT, sweep

OMEGA = 2 * np.pi / 4000


@pytest.mark.parametrize("drive", ["pressure", "acceleration"])
def test_womersley_flow_in_a_slit(cpu, drive):
    force = f"1e-5 * sin({OMEGA} * t)"
    deck = slit(pressure(f"8 * {force}"), cells=(8, 24), viscosity=0.02, end_time=20000)
    if drive == "acceleration":
        deck["boundary"] = {"y": "wall", "z": "slip"}
        deck["fluid"]["acceleration"] = [force, 0, 0]
    result = cpu.run(deck, run__time_step=1, output__snapshot_every=1000)
    k, y = np.sqrt(1j * OMEGA / 0.02), np.arange(24) - 11.5
    shape = 1e-5 / (1j * OMEGA) * (1 - np.cosh(k * y) / np.cosh(k * 12))
    for back in range(4):
        exact = (shape * np.exp(1j * OMEGA * (20000 - 1000 * back))).imag
        speed = result.snapshot(index=-1 - back)["velocity"][0, :, 4, 0]
        assert speed == pytest.approx(exact, abs=0.01 * np.abs(shape).max())


@pytest.mark.parametrize(
    "inlet",
    [
        flow_rate(f"0.24 * (1 - cos({OMEGA} * t))"),
        {"type": "velocity", "value": [f"0.06 * y/24 * (1 - y/24) * (1 - cos({OMEGA} * t))", 0, 0]},
    ],
)
def test_a_pulsing_inlet_sets_the_flow(cpu, inlet):
    table = cpu.run(slit(inlet, cells=(12, 24), end_time=8000)).table("sections")
    exact = 0.24 * (1 - np.cos(OMEGA * table["time"]))
    assert table["middle.flow_rate"] == pytest.approx(exact, abs=0.003)


def test_the_time_step_does_not_depend_on_the_end(cpu):
    deck = slit(flow_rate("30 * min(t / 5000, 1)"), end_time=1)
    steps = [cpu.run(deck, run__steps=n).summary["time"] / n for n in (1, 2)]
    assert steps == pytest.approx([cpu.run(slit(flow_rate(30), steps=1)).summary["time"]] * 2)


def test_stokes_second_problem(cpu):
    deck = slit("periodic", "periodic", (1, 48), 0.02, end_time=20000, time_step=1)
    del deck["boundary"]["y"]
    deck["boundary"] |= {"y_min": {"type": "wall", "value": [f"0.02 * sin({OMEGA} * t)", 0, 0]}}
    speed = cpu.run(deck, boundary__y_max="wall").snapshot()["velocity"][0, :, 0, 0]
    depth = (np.arange(48) + 0.5) * np.sqrt(OMEGA / 0.04)
    assert speed == pytest.approx(-0.02 * np.exp(-depth) * np.sin(depth), abs=3e-4)


def test_heat_follows_a_moving_source_and_face(either):
    """The exact solution is a wave that travels."""
    exact = "sin(3 * x - 2 * t)"
    deck = {
        "run": {"solver": "heat", "end_time": 1},
        "grid": {"cells": [64, 1, 1], "size": 1},
        "heat": {"diffusivity": 0.5, "source": f"4.5 * {exact} - 2 * cos(3 * x - 2 * t)"},
        "initial": {"temperature": "sin(3 * x)"},
        "boundary": {"x_min": {"type": "fixed", "value": exact}}
        | {"x_max": {"type": "flux", "value": "1.5 * cos(3 * x - 2 * t)"}},
    }
    result = either.run(deck, output__snapshot_every=10**6)
    wave = np.sin(3 * (np.arange(64) + 0.5) / 64 - 2 * result.summary["time"])
    assert result.snapshot()["temperature"].ravel() == pytest.approx(wave, abs=1e-3)


@pytest.mark.parametrize("method", ["plm", "weno5"])
def test_a_gas_carries_in_what_its_inflow_gives(either, method):
    state = {"density": "1 + 0.2 * sin(12 * t)", "velocity": [3, 0, 0], "pressure": 1}
    deck = {
        "run": {"solver": "euler", "end_time": 0.5},
        "grid": {"cells": [200, 1, 6], "spacing": 0.005},
        "gas": {"reconstruction": method},
        "initial": state | {"density": "1 - 0.2 * sin(4 * x)"},
        "boundary": {"x_min": {"type": "inflow", "value": state}, "x_max": "outflow"},
        "output": {"snapshot_every": 10**6},
    }
    result = either.run(deck)
    exact = 1 + 0.2 * np.sin(12 * 0.5 - 4 * (np.arange(200) + 0.5) / 200)
    assert result.snapshot()["density"][0, 0] == pytest.approx(exact, abs=4e-3)
    assert either.run(deck, **sweep("streamed", 2, 3)).bits == result.bits


def test_a_wavelet_may_be_a_formula(cpu):
    deck = {
        "run": {"solver": "wave", "end_time": 0.3},
        "grid": {"cells": [60, 1, 60], "spacing": 10},
        "wave": {"speed": 2000},
        "probe": [{"name": "p", "position": [400, 5, 300]}],
        "output": {"monitor_every": 1},
    }
    source, square = {"position": [300, 5, 300], "frequency": 15}, "(pi * 15 * (t - 0.1))^2"
    ricker = {"wavelet": f"(1 - 2 * {square}) * exp(-{square})", "amplitude": "t < 9 ? 2 : 0"}
    plain, written = (
        cpu.run(deck | {"source": [source | more]}).table("probes")["p.pressure"]
        for more in ({}, ricker)
    )
    assert written == pytest.approx(2 * plain, abs=1e-5 * np.abs(plain).max())


@pytest.mark.parametrize(
    ("deck", "changes", "words"),
    [
        (slit(flow_rate("0.01 * t")), {}, ["fluid.reference_velocity", "without bound"]),
        (slit(flow_rate("sin(t)"), steady=1e-3), {}, ["run.steady", "never settles"]),
        (slit(flow_rate("t" + " + t" * 60)), {}, ["x_min.value", "at most 96"]),
        (slit(flow_rate("1 / t")), {}, ["x_min.value", "at t = 0"]),
        (ROOT / "inputs/heat.toml", {"heat__diffusivity": "t"}, ["only faces and sources"]),
    ],
)
def test_a_formula_that_cannot_work_is_refused(cpu, deck, changes, words):
    message = cpu.refusal(deck, **changes)
    assert [word for word in words if word not in message] == []


def test_a_steady_run_waits_for_a_late_change(cpu):
    result = cpu.run(slit(flow_rate("t < 9000 ? 0 : 0.1"), cells=(12, 12), steady=1e-3))
    assert result.results["sections"]["middle"]["flow_rate"] == pytest.approx(0.1, rel=1e-3)
