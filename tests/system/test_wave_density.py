"""Waves in a density that varies."""

import numpy as np
import pytest
from stencil_cases import misfit, receiver_table, traces, wave
from test_wave import SPEED, point_trace, shot


def test_a_flat_contrast_is_an_image_source(either):
    """At every angle, and in the probes, the snapshots and the monitor as in the traces."""
    source, image = [103.0, 60.0, 100.0], [103.0, 60.0, 310.0]
    receivers = [[151.0, 64.0, 122.0], [303.0, 60.0, 80.0], [150.0, 60.0, 290.0]]
    deck = shot(
        (32, 13, 31),
        source,
        0.42,
        wave={"speed": SPEED, "density": "z < 205 ? 1000 : 2500", "absorbing_cells": 10},
        receivers={"file": receiver_table(either.folder, receivers), "interval": 0.002},
        probe=[{"name": "p", "position": receivers[2]}],
        output={"monitor_every": 2, "snapshot_every": 240},
    )
    result = either.run(deck, run__time_step=0.001, source__0__frequency=10)
    records, time = traces(result), np.arange(211) * 0.002
    echo = (2500 - 1000) / (2500 + 1000)
    exact = [point_trace(time, source, at, frequency=10) for at in receivers]
    for i in (0, 1):
        exact[i] += echo * point_trace(time, image, receivers[i], frequency=10)
    exact[2] *= 1 + echo
    errors = [misfit(*pair) for pair in zip(records, exact, strict=True)]
    print("a flat contrast:", *(f"{error:.2%}" for error in errors))
    assert max(errors) < 0.02
    assert misfit(result.table("probes")["p.pressure"], records[2]) < 1e-6
    field, monitor = result.snapshot(index=0)["pressure"], result.table("monitor")
    assert field[29, 6, 15] == pytest.approx(records[2][120], rel=1e-6)
    assert monitor["peak_pressure"][120] == pytest.approx(np.abs(field).max(), rel=1e-6)


def test_the_echo_of_a_contrast_converges(cpu):
    """A plane wave meets a jump that lies between two samples. The error is second order there."""
    errors = []
    for spacing in (10, 5):
        deck = shot((1, 1, 600 // spacing), [0, 0, 100], 0.6, spacing)
        deck["receivers"] = {"file": receiver_table(cpu.folder, [[0, 0, 50]])}
        changes = {"run__time_step": 1e-4, "source__0__frequency": 10}
        density = f"z < {400 + spacing / 2} ? 1000 : 2000"
        echo = traces(cpu.run(deck, wave__density=density, **changes))[0]
        echo -= traces(cpu.run(deck, **changes))[0]
        late = np.arange(len(echo)) * 1e-4 - 0.15 - (650 + spacing) / SPEED
        # A plane source gives c / 2 times the integral of its wavelet.
        errors.append(misfit(echo, SPEED / 6 * late * np.exp(-((np.pi * 10 * late) ** 2))))
    print("the echo alone:", *(f"{error:.2%}" for error in errors))
    assert errors[0] < 0.02
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


def test_eighth_order_in_space(cpu):
    """From rest, one step adds (c dt)^2 / 2 times rho div(grad p / rho)."""
    errors = []
    for n in (24, 48):
        deck = {
            "run": {"solver": "wave", "time_step": 1e-3, "precision": "fp64", "steps": 1},
            "grid": {"cells": [n, n, n // 2 + 1], "spacing": f"2*pi/{n}"},
            "wave": {"speed": 1, "density": "exp((sin(x) + cos(y + 1) + cos(z)) / 3)"},
            "initial": {"pressure": "cos(x) * sin(y) * sin(z)"},
            "boundary": {"x": "periodic", "y": "periodic", "z": "free"},
            "output": {"snapshot_every": 1},
        }
        found = cpu.run(deck).snapshot()["pressure"]
        z, y, x = np.indices(found.shape) * 2 * np.pi / n
        start = np.cos(x) * np.sin(y) * np.sin(z)
        drift = (
            np.cos(x)
            * np.sin(z)
            * (-np.sin(x) * np.sin(y) - np.sin(y + 1) * np.cos(y) - np.sin(y) * np.cos(z))
        )
        errors.append(np.abs((found - start) / 0.5e-6 + 3 * start + drift / 3).max())
    assert np.log2(errors[0] / errors[1]) == pytest.approx(8, abs=0.3)


def test_reciprocity(cpu):
    """A source's strength is over the density where it lies."""
    ends, records = [[40.0, 0, 20.0], [170.0, 0, 180.0]], []
    for source, receiver in (ends, ends[::-1]):
        deck = shot(
            (24, 1, 24),
            source,
            0.4,
            wave={"speed": "z < 70 ? 1600 : 2400", "density": "z + x/4 < 120 ? 1000 : 2300"},
            boundary={"z_min": "free"},
            receivers={"file": receiver_table(cpu.folder, [receiver])},
        )
        records.append(traces(cpu.run(deck))[0])
    assert misfit(1000 * records[0], 2300 * records[1]) < 1e-4


def test_a_uniform_density_changes_no_bit(cpu):
    deck = wave(cpu.folder, faces="layers")
    del deck["wave"]["density"]
    plain, dense = cpu.run(deck), cpu.run(deck, wave__density=2200)
    assert dense.bits == plain.bits
    assert np.array_equal(traces(dense), traces(plain))


@pytest.mark.parametrize("pattern", ["alternating", "random"])
def test_the_limit_is_stable_at_the_largest_contrast(cpu, pattern):
    heavy = np.indices((10, 10, 12)).sum(0) % 2
    if pattern == "random":
        heavy = np.random.default_rng(5).integers(0, 2, heavy.shape)
    np.save(cpu.folder / "rho.npy", 1.0 + 9 * heavy)
    deck = wave(cpu.folder, (12, 10, 10), "periodic")
    del deck["run"]["time_step"], deck["receivers"], deck["source"]
    deck["wave"] = {"speed": 2000, "density": {"file": "rho.npy"}}
    result = cpu.run(deck, run__cfl=0.999, run__steps=4000)
    assert result.table("monitor")["peak_pressure"].max() < 0.02


@pytest.mark.parametrize(
    ("density", "words"),
    [("z < 20 ? 1.2 : 1000", ["1.2 to 1000", "free face"]), ("50 - z", ["greater than 0"])],
)
def test_refusals(cpu, density, words):
    message = cpu.refusal(shot((9, 9, 9), [40, 40, 40], 0.1), wave__density=density)
    assert all(word in message for word in ["wave.density", *words]), message
