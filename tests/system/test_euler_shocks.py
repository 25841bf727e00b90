"""Plane shocks are stable, so their fronts must stay plane (Quirk 1994)."""

import numpy as np
import pytest
from gas_cases import AXES, GAMMA, SCHEMES, line


def states(mach, speed):
    """Behind and ahead of a shock that moves at `speed`, by the Rankine-Hugoniot conditions."""
    ratio = (GAMMA + 1) * mach**2 / ((GAMMA - 1) * mach**2 + 2)
    pressure = 1 + 2 * GAMMA * (mach**2 - 1) / (GAMMA + 1)
    return (GAMMA * ratio, speed - mach / ratio, pressure), (GAMMA, speed - mach, 1)


def duct(mach, speed, length, across, start, end, axis="x", scheme="plm", inside=0):
    """A shock in slightly disturbed gas. `inside` is its place within the cell at `start`."""
    behind, ahead = states(mach, speed)
    fields = (
        f"S < {start} ? {a} : S < {start + 1} ? {inside * a + (1 - inside) * b} : {b}"
        for a, b in zip(behind, ahead, strict=True)
    )
    deck = line(length, *fields, end, axis=axis, scheme=scheme)
    deck["grid"] = {"cells": np.roll([length, *across], AXES.index(axis)).tolist(), "spacing": 1}
    deck["initial"]["noise"] = {"density": 1e-5, "seed": 1}

    def inflow(density, velocity, pressure):
        vector = [velocity * (a == axis) for a in AXES]
        value = {"density": density, "velocity": vector, "pressure": pressure}
        return {"type": "inflow", "value": value}

    deck["boundary"] = {f"{axis}_min": inflow(*behind), f"{axis}_max": inflow(*ahead)}
    return deck


def front(result, mach, axis="x"):
    """The front's place, and the density's range across the duct as a share of that behind it."""
    density = np.moveaxis(result.snapshot()["density"], 2 - AXES.index(axis), 0)
    rows, behind = density.reshape(len(density), -1), states(mach, 0)[0][0]
    return (rows.mean(axis=1) > (behind + GAMMA) / 2).sum(), np.ptp(rows, axis=1).max() / behind


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("mach", "axis", "across", "precision"),
    [
        (6, "x", (10, 1), "fp64"),
        (10, "x", (1, 8), "fp32"),
        (20, "y", (8, 1), "fp32"),
        (20, "z", (4, 3), "fp64"),
    ],
)
def test_a_moving_shock_stays_plane(either, scheme, mach, axis, across, precision):
    deck = duct(mach, mach, 140, across, 10, 120 / mach, axis, scheme)
    place, uneven = front(either.run(deck, run__precision=precision), mach, axis)
    assert place == pytest.approx(130, abs=1)
    assert uneven < 1e-4


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("mach", "speed", "inside"), [(6, 0, 0), (10, 0, 0.5), (20, 0, 0.8), (20, 0.2, 0)]
)
def test_a_standing_or_creeping_shock_stays_plane(cpu, scheme, mach, speed, inside):
    deck = duct(mach, speed, 32, (10, 1), 12, 600 / mach, scheme=scheme, inside=inside)
    place, uneven = front(cpu.run(deck), mach)
    assert place == pytest.approx(12.5 + speed * 600 / mach, abs=1.5)
    assert uneven < 1e-3


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_contact_and_a_shear_layer_at_rest_stay_sharp(cpu, scheme):
    deck = line(16, "S < 0.5 ? 1 : 10", 0, 1, 1, scheme=scheme)
    deck["grid"]["cells"] = [16, 4, 4]
    deck["initial"]["velocity"][1] = "x < 0.5 ? 2 : -1"
    fields = cpu.run(deck).snapshot()
    assert np.abs(fields["density"] - np.repeat([1, 10], 8)).max() < 1e-12
    assert np.abs(fields["velocity"][..., 1] - np.repeat([2, -1], 8)).max() < 1e-12


def test_a_steep_atmosphere_is_not_taken_for_a_shock(cpu):
    deck = line(32, "exp(-2 * S)", 0, "exp(-2 * S) / 2", 1, faces="slip")
    deck["grid"]["cells"] = [32, 4, 1]
    deck["gas"]["acceleration"] = [-1, 0, 0]
    deck["initial"]["scalar"] = "y < 0.5"
    assert np.abs(cpu.run(deck).snapshot()["scalar"] - np.c_[[1, 1, 0, 0]]).max() < 1e-12
