"""The gas solver against exact solutions, and its shipped decks."""

import numpy as np
import pytest
from gas_cases import (
    AXES,
    SCHEMES,
    TORO,
    centres,
    light_gas,
    line,
    profile,
    riemann,
    star_region,
    storm,
    tube,
)
from harness import ROOT, shared

CONSERVED = ["density", "total_energy", "momentum_x", "momentum_y", "momentum_z"]


def growth_rate(result, first, last):
    """Of the longest wave along x in the velocity across the layers, between two snapshots."""
    times = result.table("monitor")["time"]
    velocities = [result.snapshot(index=i)["velocity"] for i in (first, last)]
    across = 1 if velocities[0].shape[0] == 1 else 2
    sizes = [np.linalg.norm(np.fft.rfft(v[..., across])[..., 1]) for v in velocities]
    return np.log(sizes[1] / sizes[0]) / (times[last + 1] - times[first + 1])


@pytest.mark.parametrize("source", ["inputs", "shared"])
def test_the_shock_tube(either, source):
    ours = source == "inputs"
    result = either.run(
        ROOT / "inputs/shock_tube.toml" if ours else shared("decks/shock_tube.toml")
    )
    last = {name: column[-1] for name, column in result.table("probes").items()}
    names = ["behind_contact", "ahead_of_contact"] if ours else ["left", "right"]
    for name, density in zip(names, [0.42632, 0.26557], strict=True):
        found = [last[f"{name}.{f}"] for f in ("density", "pressure", f"velocity_{'zx'[ours]}")]
        assert found == pytest.approx([density, 0.30313, 0.92745], rel=1e-3)
    assert last["time"] == result.summary["time"] == 0.25
    assert result.summary["state_bytes"] == 40 * 400
    assert result.results["fallbacks"] == 0


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("left", "right", "end", "star"), TORO)
def test_toro_problems_along_each_axis(cpu, left, right, end, star, scheme):
    assert star_region(left, right) == pytest.approx(star, rel=1e-5, abs=1e-5)
    exact = riemann(left, right, (centres(400) - 0.5) / end)
    found = [profile(cpu.run(tube(400, left, right, end, axis=a, scheme=scheme)), a) for a in AXES]
    assert np.all(np.abs(found[0] - exact).mean(axis=1) < 0.008 * np.ptp(exact, axis=1))
    assert np.array_equal(found[0], found[1])
    assert np.array_equal(found[0], found[2])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_interacting_blasts_of_woodward_and_colella(cpu, scheme):
    pressure = "S < 0.1 ? 1000 : (S < 0.9 ? 0.01 : 100)"
    result = cpu.run(line(800, 1, 0, pressure, 0.038, faces="slip", scheme=scheme))
    density, monitor = profile(result)[0], result.table("monitor")
    # Their converged solution peaks at about 6.5, near x = 0.78.
    assert 6 < density.max() < 6.6
    assert centres(800)[density.argmax()] == pytest.approx(0.78, abs=0.005)
    assert monitor["total_energy"] == pytest.approx(275.02, rel=1e-13)
    assert monitor["density"] == pytest.approx(1, rel=1e-13)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_shock_enters_light_gas(cpu, scheme):
    result = cpu.run(light_gas(800, scheme=scheme), memory__steps_per_pass=16)
    # From the moment the shock reaches the light gas, the flow is a Riemann problem.
    elapsed = 0.028 - 0.2 / (10 * np.sqrt(1.4))
    shocked = (40 / 7, 8.25 * np.sqrt(1.4), 116.5)
    exact = riemann(shocked, (0.01, 0, 1), (centres(800) - 0.4) / elapsed)
    errors = np.abs(profile(result) - exact).mean(axis=1) / np.ptp(exact, axis=1)
    assert np.all(errors < [0.005, 0.03, 0.005])
    assert result.summary["replays"] == 0


@pytest.mark.parametrize(("scheme", "order", "n"), [("plm", 2, 128), ("weno5", 5, 32)])
@pytest.mark.parametrize("wave", ["entropy", "sound"])
def test_a_smooth_wave_converges_at_the_order_of_the_scheme(cpu, scheme, order, n, wave):
    # The sound is too faint to steepen. Both waves cross the box in one unit of time.
    size = {"entropy": 0.2, "sound": 1e-8}[wave]
    ripple = f"{size} * sin(2 * pi * S)"
    fields = (1, 1) if wave == "entropy" else (ripple, f"1 / 1.4 + {ripple}")

    def error(cells):
        deck = line(cells, f"1 + {ripple}", *fields, 1, scheme=scheme)
        # The steps of the third-order method must shrink faster than the cells.
        result = cpu.run(deck, run__time_step=0.1 / cells * (n / cells) ** max(order / 3 - 1, 0))
        return np.abs(profile(result)[0] - 1 - size * np.sin(2 * np.pi * centres(cells))).mean()

    assert np.log2(error(n) / error(2 * n)) == pytest.approx(order, abs=0.15)


@pytest.mark.parametrize(("scheme", "order"), [("plm", 2), ("weno5", 3)])
def test_steps_converge_at_the_order_of_their_method(cpu, scheme, order):
    deck = line(32, "1 + 0.5 * S", "1 + 0.3 * S", "1 + S", 0.02, scheme=scheme, faces="outflow")
    deck["gas"]["acceleration"] = [3, 0, 0]
    middles = [profile(cpu.run(deck, run__time_step=0.02 / n))[2, 24:25] for n in (2, 4, 8)]
    changes = np.abs(np.diff(middles, axis=0)).ravel()
    assert np.log2(changes[0] / changes[1]) == pytest.approx(order, abs=0.3)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("precision", "rounding"), [("fp64", 1e-14), ("fp32", 1e-6)])
def test_a_periodic_box_conserves(cpu, scheme, precision, rounding):
    deck = storm(scheme=scheme, precision=precision)
    del deck["gas"]["acceleration"]
    result = cpu.run(deck)
    for name in [*CONSERVED, "scalar_density"]:
        column = result.table("monitor")[name]
        assert np.ptp(column) < rounding * max(1, abs(column[0])), name
    assert result.results["fallbacks"] > 0


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("axis", AXES)
def test_gas_at_rest_under_gravity_stays_so(cpu, scheme, axis):
    deck = line(64, "exp(-2 * S)", 0, "exp(-2 * S) / 2", 5, scheme=scheme, faces="slip", axis=axis)
    deck["gas"]["acceleration"] = [-(a == axis) for a in AXES]
    result = cpu.run(deck)
    assert np.abs(profile(result, axis)[1]).max() < 1e-4 * np.sqrt(0.7)
    assert np.ptp(result.table("monitor")["density"]) < 1e-14


def test_gas_falls_freely(cpu):
    deck = line(1, 2, 0, 1, 3)
    deck["gas"]["acceleration"] = [1, -2, 3]
    fields = cpu.run(deck).snapshot()
    assert fields["velocity"].ravel() == pytest.approx([3, -6, 9], rel=1e-12)
    assert fields["pressure"].item() == pytest.approx(1, rel=1e-11)


@pytest.mark.parametrize("prandtl", [0.25, 1e9])
def test_viscosity_and_conduction_damp_sound_as_kirchhoff_found(cpu, prandtl):
    ripple = "1e-6 * sin(2 * pi * (x + y + z))"
    deck = line(24, f"1 + {ripple}", 0, f"1 / 1.4 + {ripple}", 0.5, scheme="weno5")
    deck["grid"]["cells"] = [24, 24, 24]
    deck["initial"]["velocity"] = [f"{ripple} / sqrt(3)"] * 3
    deck["run"] |= {"end_time": 1 / np.sqrt(3), "cfl": 0.9}
    deck["gas"] |= {"dynamic_viscosity": 1e-3, "prandtl": prandtl}
    monitor = cpu.run(deck).table("monitor")
    rate = np.log(monitor["kinetic_energy"][0] / monitor["kinetic_energy"][-1]) * np.sqrt(3)
    assert rate == pytest.approx(1e-3 * 12 * np.pi**2 * (4 / 3 + 0.4 / prandtl), rel=0.02)


def test_an_inflow_drives_a_shock_and_brings_its_scalar(cpu):
    # The state behind a Mach 2 shock.
    behind = {"density": 8 / 3, "velocity": [0, -1.25, 0], "pressure": 4.5 / 1.4, "scalar": 1}
    deck = line(200, 1, 0, "1 / 1.4", 0.4, axis="y")
    deck["initial"]["scalar"] = 0
    deck["boundary"] = {"y_min": "outflow", "y_max": {"type": "inflow", "value": behind}}
    fields = cpu.run(deck).snapshot()
    assert (fields["density"] > 11 / 6).mean() == pytest.approx(2 * 0.4, abs=0.005)
    assert fields["scalar"].mean() == pytest.approx(1.25 * 0.4, abs=0.005)
    assert 0 <= fields["scalar"].min() <= fields["scalar"].max() <= 1 + 1e-14


def test_the_sedov_blast_has_its_radius(either):
    # One octant of a box of 56 cells a side, between mirrors.
    octant = {"grid__cells": [28] * 3, "grid__size": 1.2, "grid__origin": [0, 0, 0]}
    mirrors = {f"boundary__{axis}_min": "slip" for axis in AXES}
    result = either.run(ROOT / "inputs/sedov.toml", parameters__n=56, **octant, **mirrors)
    density, x = result.snapshot()["density"], 1.2 * centres(28)
    radii = np.sqrt(x[:, None, None] ** 2 + x[:, None] ** 2 + x**2)
    shells = (100 * radii).astype(int).ravel()
    means = np.bincount(shells, density.ravel()) / np.maximum(np.bincount(shells), 1)
    assert (means.argmax() + 0.5) / 100 == pytest.approx(1, rel=0.02)
    assert np.abs(density - density.transpose(1, 2, 0)).max() < 1e-11


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_blast_keeps_its_mirror_symmetry_to_the_bit(either, scheme):
    box = {"grid__size": 2, "grid__origin": [-1, -1, -1], "gas__reconstruction": scheme}
    result = either.run(ROOT / "inputs/sedov.toml", parameters__n=16, run__end_time=0.3, **box)
    density = result.snapshot()["density"]
    assert density.max() > 1.5
    assert all(np.array_equal(density, np.flip(density, axis)) for axis in range(3))
    assert np.abs(density - density.transpose(1, 2, 0)).max() < 1e-11


def shear_growth_rate(mach, thickness, points=128):
    """The largest eigenvalue of the Euler equations, linearised about the deck's two layers."""
    y, k, one = 2 * centres(points), 2j * np.pi, np.eye(points)
    waves = 2j * np.pi * np.fft.fftfreq(points, 2 / points)
    slope = np.fft.ifft(waves[:, None] * np.fft.fft(one, axis=0), axis=0).real
    flow = np.tanh((y - 0.5) / thickness) - np.tanh((y - 1.5) / thickness) - 1
    carried = k * np.diag(flow)
    # For the two velocities and the pressure.
    losses = np.block(
        [
            [carried, np.diag(slope @ flow), k * one],
            [0 * one, carried, slope],
            [k * one / mach**2, slope / mach**2, carried],
        ]
    )
    return np.linalg.eigvals(-losses).real.max()


def test_the_shear_layers_grow_at_the_rate_of_linear_theory(cpu):
    result = cpu.run(
        ROOT / "inputs/kelvin_helmholtz.toml",
        parameters__n=48,
        parameters__kick=1e-6,
        run__end_time=2.5,
        run__cfl=0.9,
        output__monitor_interval=0.5,
    )
    expected = shear_growth_rate(0.2, 0.4446 / (2 * np.pi))
    assert growth_rate(result, 2, 4) == pytest.approx(expected, rel=0.03)


def test_heavy_gas_falls_at_the_rate_of_linear_theory(cpu):
    result = cpu.run(
        ROOT / "inputs/rayleigh_taylor.toml",
        grid__cells=[32, 1, 96],
        parameters__n=32,
        parameters__kick=1e-4,
        parameters__roughness=0,
        run__end_time=3,
        output__monitor_interval=1,
    )
    expected = np.sqrt(2 * np.pi / 3 / (1 + 2 * np.pi * 0.03))
    assert growth_rate(result, 1, 2) == pytest.approx(expected, rel=0.05)


def test_the_vortex_loses_energy_at_the_viscous_rate(cpu):
    result = cpu.run(
        ROOT / "inputs/compressible_vortex.toml",
        parameters__n=24,
        parameters__reynolds=20,
        run__end_time=0.2,
    )
    monitor = result.table("monitor")
    assert monitor["kinetic_energy"] == pytest.approx(np.exp(-0.3 * monitor["time"]) / 8, rel=2e-3)
    assert np.ptp(monitor["total_energy"]) < 1e-12
