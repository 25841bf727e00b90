"""The heat solver against exact solutions."""

import numpy as np
import pytest
from harness import ROOT, shared
from stencil_cases import heat

COLD = {"type": "fixed", "value": 0}


def box(cells, size=(1, 1, 1), **tables):
    return {
        "grid": {"cells": list(cells), "size": list(size)},
        "heat": {"diffusivity": 1},
        "output": {"snapshot_every": 10**9},
        **tables,
        "run": {"solver": "heat", "precision": "fp64", **tables["run"]},
    }


def centres(cells, size=(1, 1, 1)):
    """x, y and z, each indexed [z, y, x]."""
    axes = [(np.arange(n) + 0.5) * length / n for n, length in zip(cells, size, strict=True)]
    return np.meshgrid(*axes[::-1], indexing="ij")[::-1]


def orders(errors):
    return np.log2(np.array(errors[:-1]) / errors[1:])


@pytest.mark.parametrize("precision", ["fp32", "fp64"])
def test_the_shared_deck_gives_its_value(either, precision):
    result = either.run(shared("decks/heat.toml"), run__precision=precision)
    exact = np.exp(-3 * np.pi**2 * 0.05)
    assert result.table("probes")["centre.temperature"][-1] == pytest.approx(exact, rel=0.01)


def test_the_shipped_wall_settles(cpu):
    probes = cpu.run(ROOT / "inputs/heat.toml", grid__cells=[40, 4, 4]).table("probes")
    assert probes["first_layer.temperature"][-1] == pytest.approx(60, abs=0.01)
    assert probes["second_layer.temperature"][-1] == pytest.approx(10, abs=0.01)


def test_second_order_with_each_kind_of_face(cpu):
    size, errors = (1, 2, 0.5), []
    for n in (8, 16, 32):
        deck = box(
            (n, n, n),
            size,
            run={"end_time": 0.005},
            initial={"temperature": "sin(pi*x) * cos(pi*y/2) * sin(4*pi*z + 1)"},
            boundary={"x": COLD, "y": "insulated"},
        )
        result = cpu.run(deck)
        x, y, z = centres((n, n, n), size)
        decay = np.exp(-(1 + 0.25 + 16) * np.pi**2 * result.summary["time"])
        exact = decay * np.sin(np.pi * x) * np.cos(np.pi * y / 2) * np.sin(4 * np.pi * z + 1)
        errors.append(np.std(result.snapshot()["temperature"] - exact))
    assert orders(errors) == pytest.approx(2, abs=0.1)


def test_second_order_with_a_source_and_a_varying_diffusivity(cpu):
    """T = exp(x) sin(y) is steady for k = 1 + x, if q = -exp(x) sin(y)."""
    face, errors = {"type": "fixed", "value": "exp(x) * sin(y)"}, []
    for n in (12, 24, 48):
        deck = box(
            (n, n, 1),
            run={"end_time": 0.6},
            heat={"diffusivity": "1 + x", "source": "-exp(x) * sin(y)"},
            initial={"temperature": face["value"]},
            boundary={"x": face, "y": face},
        )
        x, y, _ = centres((n, n, 1))
        error = cpu.run(deck).snapshot()["temperature"] - np.exp(x) * np.sin(y)
        errors.append(np.sqrt(np.mean(error**2)))
    assert orders(errors) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-6), ("fp64", 1e-14)])
@pytest.mark.parametrize("rate", [0, 0.5])
def test_heat_is_conserved(cpu, precision, tolerance, rate):
    deck = heat(faces="periodic", precision=precision)
    deck["heat"] = {"diffusivity": "x*y > 6 ? 0 : exp(2*sin(x*y + z))", "source": rate}
    result = cpu.run(deck, boundary__y="insulated", run__steps=500)
    monitor, probe = result.table("monitor"), result.table("probes")["p.temperature"]
    gained = monitor["temperature"] - monitor["temperature"][0]
    assert gained == pytest.approx(rate * monitor["time"], abs=tolerance)
    assert np.ptp(probe - gained) > 0.1


@pytest.mark.parametrize("axis", range(3))
def test_a_layered_slab_is_exact(cpu, axis):
    """One flux passes through all layers, so the temperature falls with the resistance."""
    name, cells = "xyz"[axis], np.roll([20, 2, 1], axis).tolist()
    deck = box(
        cells,
        run={"end_time": 6},
        heat={"diffusivity": f"{name} < 0.25 ? 1 : {name} < 0.6 ? 10 : 0.5"},
        boundary={
            f"{name}_min": {"type": "fixed", "value": 350},
            f"{name}_max": {"type": "fixed", "value": 280},
        },
    )
    resistance = np.cumsum([0, 0.25 / 1, 0.35 / 10, 0.4 / 0.5])
    exact = np.interp(
        centres(cells)[axis], [0, 0.25, 0.6, 1], 350 - 70 * resistance / resistance[-1]
    )
    assert cpu.run(deck).snapshot()["temperature"] == pytest.approx(exact, abs=1e-8)


def test_the_automatic_step_never_overshoots(cpu):
    deck = box(
        (9, 8, 7),
        run={"steps": 30},
        initial={"temperature": "sin(999*x*y*z) > -0.5"},
        boundary=dict.fromkeys("xyz", COLD),
        output={"monitor_every": 1},
    )
    monitor = cpu.run(deck).table("monitor")
    assert monitor["lowest_temperature"].min() > -1e-15
    assert monitor["highest_temperature"].max() <= 1


def test_the_limit_is_stable(cpu):
    deck = heat(source=False)
    assert abs(cpu.run(deck, run__cfl=1, run__steps=2000).table("probes")["p.temperature"][-1]) < 5


def test_overflow_is_reported(either):
    result = either.run(heat(), code=3, initial__temperature="x > 2 ? 3e38 : -3e38")
    assert "diverged at step 1 " in result.err
    assert "cell [0, 0, 0]" in result.err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"run__time_step": 0.01}, ["run.time_step", "stability limit of 0.00104166667"]),
        ({"run__cfl": 1.5}, ["run.cfl", "1 or below"]),
        ({"heat__diffusivity": "z - 0.5"}, ["heat.diffusivity", "z = 0.05", "0 or more"]),
        ({"heat__diffusivity": 0}, ["heat.diffusivity", "greater than 0"]),
        ({"boundary__x": "fixed"}, ["boundary.x", "value = 0"]),
        ({"boundary__x": {"type": "insulated", "value": 1}}, ["boundary.x.value", "no effect"]),
        ({"run__precision": "fixed16"}, ["fp32", "fp64"]),
    ],
)
def test_refusals(cpu, change, words):
    message = cpu.refusal(box((10, 10, 10), run={"steps": 1}, heat={"diffusivity": 1.6}), **change)
    assert all(word in message for word in words), message
