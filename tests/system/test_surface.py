"""surface.vtp, and the split of forces into pressure and friction."""

import itertools
import shutil

import meshes
import numpy as np
import pytest
from cases import tunnel
from harness import ROOT, sweep


def slit(folder, width, wall):
    """Poiseuille flow under an acceleration of (1, 0, 0.5), between two slabs."""
    slabs = {
        "low": meshes.box([-9, -5, -9], [19, wall, 19]),
        "high": meshes.box([-9, wall + width, -9], [19, 99, 19]),
    }
    return {
        "run": {"solver": "lbm", "end_time": 1.25},
        "grid": {"cells": [3, width + 3, 2], "spacing": 1, "origin": [0, -1, 0]},
        "fluid": {"viscosity": width**2, "density": 3, "acceleration": [1, 0, 0.5]},
        "boundary": {"y": "wall"},
        "body": [meshes.body(folder, mesh, name) for name, mesh in slabs.items()],
        "output": {"average_from": 1.2},
    }


def wet(surface):
    return ~np.isnan(surface["pressure"])


def total(surface, name):
    return surface["area"][wet(surface)] @ surface[name][wet(surface)]


@pytest.mark.parametrize("wall", [0, 0.2, 0.45, 0.8])
def test_the_shear_in_a_slit_bears_the_driving_force(cpu, wall):
    """The friction is exact. The stress on the surface is of first order, and exact where the wall
    lies halfway between cells."""
    for width in (8, 32):
        result = cpu.run(slit(cpu.folder, width, wall), run__precision="fp64")
        surface, stress = result.surface(), 3 * width / 2 * np.array([1, 0, 0.5])
        error = 2 / width if wall else 1e-3
        assert surface["area"][wet(surface)].sum() == pytest.approx(2 * 3 * 2)
        for name in ("wall_shear_stress", "mean_wall_shear_stress"):
            assert np.abs(surface[name][wet(surface)] - stress).max() < error * stress[0]
        bodies = result.results["bodies"].values()
        friction = [sum(body[f"mean_friction_{a}"] for body in bodies) for a in "xyz"]
        assert friction == pytest.approx(2 * 6 * stress, rel=1e-3, abs=1e-6)
        y_plus = 0.5 * np.sqrt(np.linalg.norm(stress) / 3) / width**2
        assert [body["y_plus"] for body in bodies] == pytest.approx([y_plus] * 2, rel=error)


def test_a_third_of_the_drag_on_a_sphere_in_creeping_flow_is_pressure(cpu):
    """Stokes (1851). The other spheres of the periodic array change that by about their volume
    fraction, which is 3 %. The shares are of first order, so they are extrapolated."""

    def shares(radius):
        origin = [-2.5 * radius - shift for shift in (0.2, 0.3, 0.1)]
        deck = {
            "run": {"solver": "lbm", "steps": 25 * radius**2},
            "grid": {"cells": [5 * radius] * 3, "spacing": 1, "origin": origin},
            "fluid": {"viscosity": 1000, "acceleration": [1, 0, 0], "reference_velocity": 10},
            "body": [meshes.body(cpu.folder, meshes.sphere(radius))],
        }
        result = cpu.run(deck)
        forces, surface = result.table("forces"), result.surface()
        surface["push"] = -surface["pressure"] * surface["centre"][:, 0] / radius
        parts = [forces["body.friction_x"][-1], total(surface, "wall_shear_stress")[0]]
        return np.array([*parts, total(surface, "push")]) / forces["body.force_x"][-1]

    assert 2 * shares(8) - shares(4) == pytest.approx([2 / 3, 2 / 3, 1 / 3], abs=0.03)


def test_a_spinning_cylinder_has_the_shear_of_couette_flow(cpu):
    """In a casing, the stress is 2 mu omega b^2 / (b^2 - a^2)."""
    angles = np.arange(129) * 2 * np.pi / 128
    ring = [(20 * np.cos(a), 20 * np.sin(a)) for a in angles]
    corners = itertools.pairwise(ring)
    wedges = [
        meshes.hull([(k * x, k * y, z) for x, y in pair for k in (1, 1.6) for z in (-1, 2)])
        for pair in corners
    ]
    deck = {
        "run": {"solver": "lbm", "steps": 4000},
        "grid": {"cells": [44, 44, 1], "spacing": 1, "origin": [-22, -22, -0.5]},
        "fluid": {"viscosity": 2},
        "body": [
            meshes.body(cpu.folder, meshes.cylinder(10), angular_velocity=[0, 0, 0.1]),
            meshes.body(cpu.folder, np.vstack(wedges), "casing"),
        ],
    }
    surface = cpu.run(deck).surface()
    inner = wet(surface) & (surface["body"] == 0)
    x, y, _ = surface["centre"][inner].T
    stress = surface["wall_shear_stress"][inner]
    along = (x * stress[:, 1] - y * stress[:, 0]) / np.hypot(x, y)
    assert along.mean() == pytest.approx(-2 * 2 * 0.1 * 400 / 300, rel=0.04)
    assert along.std() < 0.1 * abs(along.mean())


def test_large_facets_are_cut_to_the_grid_and_keep_their_shape(cpu):
    mesh = np.vstack([meshes.octahedron(7.3), meshes.box([8.1, -0.01, -900], [8.9, 0.01, 900])])
    deck = {
        "run": {"solver": "lbm", "steps": 0},
        "grid": {"cells": [40, 40, 40], "spacing": 0.5, "origin": [-10, -10, -10]},
        "fluid": {"viscosity": 1, "density": 2},
        "initial": {"pressure": "x + 2*z"},
        "body": [meshes.body(cpu.folder, mesh)],
    }
    surface = cpu.run(deck).surface()
    assert surface["area"].sum() == pytest.approx(meshes.areas(mesh).sum(), rel=1e-5)
    edges = np.linalg.norm(surface["corners"] - np.roll(surface["corners"], 1, axis=1), axis=2)
    x, _, z = surface["centre"].T
    assert edges[np.abs(z) < 10].max() <= 1
    assert len(edges) < 12000
    assert not wet(surface)[np.abs(z) > 10].any()
    assert wet(surface)[x < 7.4].mean() > 0.999
    assert np.nanmax(np.abs(surface["pressure"] - (x + 2 * z))[x < 7.4]) < 0.5 * 5**0.5


def test_the_two_sides_of_a_thin_plate_keep_their_own_pressures(cpu):
    deck = {
        "run": {"solver": "lbm", "steps": 0},
        "grid": {"cells": [8, 8, 8], "spacing": 1},
        "fluid": {"viscosity": 1},
        "initial": {"pressure": "x < 4 ? -1 : 1"},
        "body": [meshes.body(cpu.folder, meshes.box([3.8, -1, -1], [4.2, 9, 9]))],
    }
    surface = cpu.run(deck).surface()
    side = np.sign(surface["centre"][wet(surface), 0] - 4)
    assert surface["pressure"][wet(surface)] == pytest.approx(side, abs=0.01)


@pytest.mark.parametrize("model", ["none", "log"])
def test_the_surface_is_the_same_on_ranks_that_own_one_or_two_planes(either, model):
    deck = tunnel(either.folder)
    deck["grid"] |= {"cells": [36, 15, 5], "origin": [0, 0, 8]}
    deck["fluid"]["wall_model"] = model
    deck["probe"] = deck["view"] = []
    for ends in ("slip", "periodic"):
        deck["boundary"] |= {"z_min": ends, "z_max": ends}
        alone, shared = either.run(deck), either.run(deck, ranks=3, **sweep("streamed", 1, 1))
        assert alone.bits == shared.bits
        for name, values in alone.surface().items():
            assert np.array_equal(values, shared.surface()[name], equal_nan=True)


def test_a_released_run_keeps_its_forces_and_gains_friction_from_there_on(cpu):
    saved = ROOT / "tests/data/format1-tunnel"
    shutil.copytree(saved / "results", cpu.folder / "out")
    resumed = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=16)
    whole = cpu.run(saved / "deck.toml", run__steps=16)
    found, expected = resumed.table("forces"), whole.table("forces")
    late = found["step"] > 8
    for name in ("force_x", "moment_z", "friction_x"):
        assert found[f"cube.{name}"][late] == pytest.approx(expected[f"cube.{name}"][-2:], rel=1e-6)
    assert np.isnan(found["cube.friction_x"][~late]).all()
    means = resumed.results["bodies"]["cube"]
    assert means["mean_force_x"] == pytest.approx(whole.results["bodies"]["cube"]["mean_force_x"])
    assert "mean_friction_x" not in means
