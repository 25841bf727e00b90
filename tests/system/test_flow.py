"""The flow solver against exact solutions and published values."""

import numpy as np
import pytest
from cases import stirred
from harness import ROOT, shared

AXES = "xyz"


def along(axis, value, other=0):
    return [value if a == axis else other for a in range(3)]


def channel(cells, flow, walled, gap):
    return {
        "run": {"solver": "lbm", "end_time": 2.0},
        "grid": {"cells": cells, "spacing": 1 / gap},
        "fluid": {"viscosity": 1.0, "acceleration": along(flow, 1.0)},
        "boundary": {AXES[a]: "wall" for a in walled},
        "output": {"snapshot_every": 10**9},
    }


def line_across(field, axis):
    return np.moveaxis(field, 2 - axis, 0).reshape(field.shape[2 - axis], -1)


@pytest.mark.parametrize(("flow", "across"), [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)])
@pytest.mark.parametrize("others", [1, 3])
def test_slit_gives_the_parabola(cpu, flow, across, others):
    result = cpu.run(channel(along(across, 9, others), flow, [across], 9))
    s = (np.arange(9) + 0.5) / 9
    speed = line_across(result.snapshot()["velocity"][..., flow], across)
    assert np.abs(speed - (s * (1 - s) / 2)[:, None]).max() < 1e-5


@pytest.mark.parametrize(("flow", "across"), [(0, 1), (1, 2), (2, 0)])
def test_moving_wall_gives_a_straight_profile(either, flow, across):
    deck = channel(along(across, 7, 2), flow, [], 7)
    deck["fluid"] = {"viscosity": 1.0}
    name = AXES[across]
    deck["boundary"] = {name: "wall", f"{name}_max": {"type": "wall", "value": along(flow, 0.5)}}
    speed = line_across(either.run(deck).snapshot()["velocity"][..., flow], across)
    assert np.abs(speed - (0.5 * (np.arange(7) + 0.5) / 7)[:, None]).max() < 1e-5


@pytest.mark.parametrize("flow", range(3))
def test_square_duct_converges_at_second_order(cpu, flow):
    odd = np.arange(1, 200, 2)
    exact = (1 - 192 / np.pi**5 * np.sum(np.tanh(odd * np.pi / 2) / odd**5)) / 12
    errors = []
    for n in (7, 14, 28):
        deck = channel(along(flow, 1, n), flow, {0, 1, 2} - {flow}, n)
        mean = cpu.run(deck, run__end_time=0.8).table("monitor")[f"velocity_{AXES[flow]}"][-1]
        errors.append(abs(mean / exact - 1))
    assert errors[-1] < 0.003
    assert np.log2(errors[0] / errors[2]) / 2 > 1.9


@pytest.mark.parametrize(("a", "b"), [(0, 1), (1, 2), (2, 0)])
def test_drifting_vortex_converges_at_second_order(cpu, a, b):
    """A Taylor-Green cell carried by a uniform stream: advection, pressure and viscosity."""
    p, q = AXES[a], AXES[b]
    velocity = [0, 0, 0]
    velocity[a], velocity[b] = f"0.5 + sin({p})*cos({q})", f"-cos({p})*sin({q})"
    errors = []
    for n in (16, 32, 64):
        result = cpu.run(
            {
                "run": {"solver": "lbm", "end_time": 1.0, "time_step": 8 / n**2},
                "grid": {"cells": along(3 - a - b, 1, n), "spacing": f"2*pi/{n}"},
                "fluid": {"viscosity": 0.1, "density": 2.0},
                "initial": {"velocity": velocity, "pressure": f"(cos(2*{p}) + cos(2*{q})) / 2"},
                "output": {"snapshot_every": 10**9},
            }
        )
        u = result.snapshot()["velocity"][..., b]
        place = (np.indices(u.shape)[::-1] + 0.5) * 2 * np.pi / n
        exact = -np.cos(place[a] - 0.5) * np.sin(place[b]) * np.exp(-0.2)
        errors.append(np.sqrt(np.mean((u - exact) ** 2)))
    assert errors[-1] < 2e-3
    assert np.log2(errors[0] / errors[2]) / 2 > 1.9


def test_mass_is_kept_and_momentum_follows_the_force(either):
    monitor = either.run(stirred(walls="periodic", steps=2000), initial__pressure=0).table(
        "monitor"
    )
    assert np.abs(monitor["density"] - 1).max() < 1e-8
    gain = monitor["velocity_z"][-1] - monitor["velocity_z"][0]
    assert gain == pytest.approx(-0.03 * monitor["time"][-1], rel=1e-4)


def test_hydrostatic_pressure_has_units(cpu):
    deck = channel([1, 1, 16], 2, [2], 16)
    deck["fluid"] = {"viscosity": 0.5, "density": 900, "acceleration": [0, 0, -9.81]}
    pressure = cpu.run(deck, run__end_time=10).snapshot()["pressure"].ravel()
    assert np.diff(pressure) * 16 == pytest.approx(-900 * 9.81, rel=1e-3)


@pytest.mark.parametrize("source", ["inputs", "shared"])
def test_cavity_matches_ghia(either, source):
    """Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982) 387, at Re 100."""
    deck = ROOT / "inputs/cavity.toml" if source == "inputs" else shared("decks/cavity.toml")
    probes = either.run(deck).table("probes")
    assert probes["centre.velocity_x"][-1] == pytest.approx(-0.2058, abs=0.006)
    assert probes["centre.velocity_y"][-1] == pytest.approx(0.0545, abs=0.006)


def test_vortex_starts_to_decay_at_the_exact_rate(cpu):
    """At first E = exp(-6 nu t) / 8. The lattice starts without viscous stress, which costs some
    energy at once on a coarse grid, so the loss is counted from a little later."""
    small = {"grid__cells": [48] * 3, "fluid__viscosity": 0.05, "run__time_step": 0.005}
    deck = ROOT / "inputs/vortex.toml"
    energy = cpu.run(deck, run__end_time=0.5, **small).table("monitor")["kinetic_energy"]
    assert energy[0] == pytest.approx(0.125, rel=1e-6)
    assert 1 - energy[5] / energy[1] == pytest.approx(1 - np.exp(-6 * 0.05 * 0.4), rel=0.03)


def test_a_thin_fluid_stays_smooth_beside_a_wall(either):
    """At a cell Reynolds number of 36, noise would soon outrun the lid."""
    lid = {"type": "wall", "value": [1, 0, 0]}
    deck = {
        "run": {"solver": "lbm", "steps": 1500, "cfl": 0.08},
        "grid": {"cells": [20, 20, 20], "spacing": 1},
        "fluid": {"viscosity": 1 / 36},
        "boundary": {"x": "wall", "y": "wall", "z": "wall", "y_max": lid},
    }
    assert either.run(deck).table("monitor")["peak_speed"].max() < 1
