"""The decks in inputs/, and `spillway example`."""

import numpy as np
import pytest
from harness import ROOT, contents
from stencil_cases import ricker, traces

DECKS = sorted(path.stem for path in (ROOT / "inputs").glob("*.toml"))


def test_the_list_describes_every_deck(cpu):
    lines = cpu.call("example").stdout.split("\n\n")[0].splitlines()
    described = dict(line.split(maxsplit=1) for line in lines)
    assert sorted(described) == DECKS
    assert described["vortex"] == "The Taylor-Green vortex at Re 1600"


@pytest.mark.parametrize("name", DECKS)
def test_a_copy_needs_no_other_file(cpu, name):
    cpu.call("example", name)
    for copy in cpu.folder.iterdir():
        assert copy.read_bytes() == (ROOT / "inputs" / copy.name).read_bytes()
    assert cpu.plan(cpu.folder / f"{name}.toml", "--gpu", "h100")["steps"] > 0


def last(table, column):
    return lambda result: result.table(table)[column][-1]


def rate_of_energy(since):
    def rate(result):
        monitor = result.table("monitor")
        late = monitor["time"] >= since
        return np.polyfit(monitor["time"][late], np.log(monitor["kinetic_energy"][late]), 1)[0]

    return rate


def rate_of_growth(component, interval):
    """Of the longest wave along x in a velocity component, between the last two snapshots."""

    def rate(result):
        waves = (
            np.fft.rfft(result.snapshot(index=i)["velocity"][..., component]) for i in (-2, -1)
        )
        before, after = (np.linalg.norm(wave[..., 1]) for wave in waves)
        return np.log(after / before) / interval

    return rate


def blast_radius(result):
    row = result.snapshot()["density"][0, 0]
    return np.average((np.arange(16) + 0.5) * 0.075, weights=np.maximum(row - 1, 0))


def share_of_exact_trace(result):
    """The sea surface acts as an image source of the other sign."""
    probes = result.table("probes")
    direct, ghost = (
        ricker(probes["time"] - r / 1500, 14, 1.5 / 14) / (4 * np.pi * r)
        for r in np.linalg.norm([[147, 13, 35], [147, 13, 89]], axis=1)
    )
    return probes["hydrophone.pressure"] @ (direct - ghost) / np.sum((direct - ghost) ** 2)


def speed_of_direct_wave(result):
    """Along the last shot's streamer, from 200 to 500 m, before the sea floor answers."""
    near, far = traces(result).reshape(8, 24, -1)[-1, [4, 16], :140]
    return 300 / (0.004 * (np.correlate(far, near, "full").argmax() - 139))


def stagnation_pressure(result):
    return np.nanmax(result.surface()["mean_pressure_coefficient"])


def flow_of_branches(result):
    return sum(result.results["sections"][k]["flow_rate"] for k in ("first", "second", "third"))


BRIEF_DRIVE = {"run__end_time": 0.13, "output__average_from": 0.1}
VISCOUS = {"fluid__viscosity": 0.05, "run__cfl": 0.025, "output__monitor_every": 2}
OCTANT = {"grid__cells": [16] * 3, "grid__size": 1.2, "grid__origin": [0, 0, 0]} | {
    f"boundary__{axis}_min": "slip" for axis in "xyz"
}
# For each deck: what makes it small, what is measured, the value that the deck's own comment or its
# source gives, and the share by which so coarse a grid may miss it.
CHECKS = {
    # Bernoulli's theorem. No grid that a test can afford gives the drag.
    "car": ({"parameters__n": 6} | BRIEF_DRIVE, stagnation_pressure, 1, 0.1),
    "cavity": ({"parameters__n": 24}, last("probes", "centre.velocity_x"), -0.2058, 0.03),
    "composite": ({}, last("monitor", "effective_conductivity"), 0.316, 0.03),
    "compressible_vortex": (
        {"parameters__n": 16, "parameters__reynolds": 20, "run__end_time": 0.2},
        rate_of_energy(0),
        -6 / 20,
        0.05,
    ),
    "formation_factor": ({}, lambda result: result.results["formation_factor"], 1.415, 0.03),
    "heat": ({"grid__cells": [20, 2, 2]}, last("probes", "first_layer.temperature"), 60, 1e-3),
    "heat_sink": (
        {"parameters__n": 1, "parameters__speed": 0.125, "parameters__power": 0.5}
        | {"run__steady": 3e-3},
        lambda result: result.results["sections"]["after"]["temperature"] - 293.15,
        2 / (1206 * 0.5 * 0.024 * 0.016),
        0.005,
    ),
    "kelvin_helmholtz": (
        {"parameters__n": 32, "parameters__kick": 1e-6, "run__end_time": 2},
        rate_of_growth(1, 0.5),
        0.1897 * 2 * np.pi / 0.4446,
        0.1,
    ),
    "large": (
        {"parameters__n": 32, "run__steps": 100} | VISCOUS,
        rate_of_energy(0.1),
        -2 * 0.05 * (2 + (32 / 75) ** 2),
        0.05,
    ),
    "manifold": ({"parameters__n": 10}, flow_of_branches, 7.85e-7, 1e-3),
    "rayleigh_taylor": (
        {"parameters__n": 32, "grid__cells": [32, 1, 96], "run__end_time": 2}
        | {"parameters__kick": 1e-4, "parameters__roughness": 0},
        rate_of_growth(2, 1),
        np.sqrt(2 * np.pi / 3 / (1 + 2 * np.pi * 0.03)),
        0.05,
    ),
    "sedov": ({"parameters__n": 32} | OCTANT, blast_radius, 1, 0.1),
    "shock_tube": ({}, last("probes", "behind_contact.density"), 0.42632, 1e-3),
    "shot": (
        {"run__end_time": 0.25, "wave__absorbing_cells": 8},
        share_of_exact_trace,
        1,
        0.02,
    ),
    "shot_survey": ({}, speed_of_direct_wave, 1500, 0.02),
    "vortex": (
        {"grid__cells": [32] * 3, "run__end_time": 0.5} | VISCOUS,
        rate_of_energy(0.1),
        -6 * 0.05,
        0.05,
    ),
}


# The rock and the sphere have tests of their own below, and the equations in test_pde.py.
@pytest.mark.parametrize(
    "name", [name for name in DECKS if name not in ("rock", "sphere") and name[:4] != "pde_"]
)
def test_every_deck_gives_its_value(cpu, name):
    small, measure, expected, tolerance = CHECKS[name]
    result = cpu.run(ROOT / f"inputs/{name}.toml", **small)
    assert measure(result) == pytest.approx(expected, rel=tolerance)


def test_an_edited_copy_is_kept(cpu):
    cpu.call("example", "Sphere.toml")
    cpu.call("example", "sphere")
    (cpu.folder / "sphere.toml").unlink()
    (cpu.folder / "sphere.stl").write_text("mine")
    before = contents(cpu.folder)
    assert "sphere.stl: is here already" in cpu.call("example", "sphere", code=2).stderr
    assert "did you mean 'vortex'" in cpu.call("example", "vortx", code=2).stderr
    assert "no example" in cpu.call("example", "../inputs/heat", code=2).stderr
    assert contents(cpu.folder) == before


def test_the_rock_matches_zick_and_homsy(either):
    """J. Fluid Mech. 115 (1982) 13: a solid fraction of 0.216 has the drag factor 7.442."""
    exact = 2 * (0.372210 * 40e-6) ** 2 / (9 * 0.216 * 7.442)
    results = either.run(ROOT / "inputs/rock.toml").results
    assert results["converged"]
    assert results["permeability_m2"] == pytest.approx(exact, rel=0.02)


def test_the_sphere_tends_to_the_drag_of_johnson_and_patel(cpu):
    """J. Fluid Mech. 378 (1999) 19. Two coarse grids are extrapolated at second order, and the
    tunnel's walls, which block 3 % of the stream, are left in."""

    def drag(cells):
        brief = {"run__end_time": 8, "output__average_from": 6}
        result = cpu.run(ROOT / "inputs/sphere.toml", parameters__cells_per_diameter=cells, **brief)
        return result.results["bodies"]["sphere"]["mean_coefficient_x"]

    assert (64 * drag(8) - 36 * drag(6)) / (64 - 36) == pytest.approx(1.087, rel=0.05)
