"""Bodies that touch faces and each other, inlets that are sealed, and settings with no effect."""

import meshes
import numpy as np
import pytest
from cases import tunnel

INLET = {"type": "velocity", "value": [1, 0, 0]}


def stream(folder, *shapes, steps=60, **faces):
    ends = {"x_min": INLET, "x_max": "outflow"}
    return {
        "run": {"solver": "lbm", "steps": steps},
        "grid": {"cells": [20, 12, 8], "spacing": 1},
        "fluid": {"viscosity": 0.5},
        "boundary": ends | {"y": "slip", "z": "slip"} | faces,
        "body": [
            meshes.body(folder, shape, name, centre=[8, 6, 0])
            for name, shape in zip("ab", shapes, strict=False)
        ],
    }


def last_loads(result):
    return {name: column[-1] for name, column in result.table("forces").items()}


@pytest.mark.parametrize("floor", ["wall", "slip", "periodic", INLET | {"type": "wall"}])
@pytest.mark.parametrize(
    "shape",
    [meshes.box([6, 4, 0], [10, 8, 3]), meshes.sheet([7, 4, 0], [7, 8, 0], [7, 8, 3], [7, 4, 3])],
    ids=["block", "sheet"],
)
def test_a_symmetric_body_on_a_face_has_no_side_force(cpu, floor, shape):
    loads = last_loads(cpu.run(stream(cpu.folder, shape, z=floor)))
    assert loads["a.force_x"] > 1
    for name in ("force_y", "moment_x", "moment_z"):
        assert abs(loads[f"a.{name}"]) < 2e-4 * loads["a.force_x"]


def test_two_bodies_side_by_side_mirror_each_other(cpu):
    halves = [meshes.box([6, y, 0], [10, y + 2, 3]) for y in (4, 6)]
    loads = last_loads(cpu.run(stream(cpu.folder, *halves, z="wall")))
    assert loads["a.force_x"] == pytest.approx(loads["b.force_x"], rel=2e-4)
    assert loads["a.force_y"] == pytest.approx(-loads["b.force_y"], rel=2e-4)


def test_a_body_on_a_periodic_face_has_the_loads_of_one_within(cpu):
    def loads(z):
        deck = stream(cpu.folder, meshes.box([6, 4, z], [10, 8, z + 3]), z="periodic")
        deck["body"][0]["centre"] = [8, 6, z]
        return last_loads(cpu.run(deck, ranks=2))

    within = loads(2)
    for z in (0, 5):
        for name, load in loads(z).items():
            # A link that ends on an edge may take the normal of either side, which moves its part
            # of the force between friction and pressure.
            error = 0.02 if "friction" in name else 5e-4
            assert load == pytest.approx(within[name], abs=error * within["a.force_x"])


@pytest.mark.parametrize("floor", ["wall", "slip"])
def test_a_uniform_pressure_pushes_a_body_only_against_the_floor(cpu, floor):
    """For one step, the pressure round the block is 1, and 0 at the outflow."""
    deck = stream(cpu.folder, meshes.box([5.8, 4.3, 0], [10.3, 8.2, 3]), steps=1, z=floor)
    deck["boundary"]["x_min"] = "wall"
    deck["initial"] = {"pressure": "x < 15 ? 1 : 0"}
    loads = last_loads(cpu.run(deck))
    assert [loads[f"a.force_{a}"] for a in "xyz"] == pytest.approx([0, 0, -16], abs=1e-4)
    absolute = last_loads(cpu.run(deck, initial__pressure="x < 15 ? 1e5 + 1 : 1e5"))
    assert absolute == pytest.approx(loads, abs=1e-4)


def test_moments_about_a_distant_centre_do_not_overflow(cpu):
    deck = stream(cpu.folder, meshes.box([6, 4, 2], [10, 8, 5]), steps=5)
    loads = last_loads(cpu.run(deck, body__a__centre=[8, 1e13, 0]))
    assert loads["a.moment_z"] == pytest.approx(1e13 * loads["a.force_x"], rel=1e-6)


@pytest.mark.parametrize("sides", ["wall", "slip", "periodic"])
@pytest.mark.parametrize(
    "shape",
    [
        meshes.box([8, -1, -1], [11, 13, 9]),
        meshes.sheet([8, 0, 0], [8, 12, 0], [8, 12, 8], [8, 0, 8]),
        meshes.sheet([8.2, -1, -1], [8.2, 13, -1], [8.2, 13, 9], [8.2, -1, 9]),
    ],
    ids=["block", "fitted sheet", "large sheet"],
)
def test_a_sealed_tunnel_is_refused(cpu, sides, shape):
    assert "no path to an outflow" in cpu.refusal(stream(cpu.folder, shape, y=sides, z=sides))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_sealed_part_of_an_inlet_is_located(cpu, ranks):
    lid, floor = meshes.box([3, -1, 3], [5, 13, 9]), meshes.box([-1, -1, 2], [5, 13, 4])
    deck = stream(cpu.folder, lid, floor, steps=1)
    message = cpu.refusal(deck, ranks=ranks)
    assert "(0.5, 0.5, 4.5)" in message
    assert "48 enters" in message
    # A gap at the top is a path that crosses every rank.
    deck = stream(cpu.folder, meshes.box([8, -1, -1], [11, 13, 7]), steps=1)
    deck["boundary"] |= {"x_max": "wall", "z_min": "outflow"}
    deck["body"].append(meshes.body(cpu.folder, meshes.box([-1, -1, -1], [9, 13, 1]), "b"))
    assert cpu.run(deck, ranks=ranks).summary["warnings"] == []


def test_inlets_without_an_outflow_must_balance(cpu):
    def deck(speed):
        return stream(cpu.folder, steps=200, x_max=INLET | {"value": [speed, 0, 0]})

    assert cpu.run(deck(1)).summary["warnings"] == []
    assert "density by 2.5 %" in cpu.run(deck(0.95)).summary["warnings"][0]
    assert "96 enters and 67.2 leaves" in cpu.refusal(deck(0.7))


def test_a_narrow_jet_sets_the_time_step(cpu):
    jet = INLET | {"value": ["abs(y - 2) < 1 ? 4 : 0", 0, 0]}
    deck = stream(cpu.folder, steps=0, x_min=jet)
    assert cpu.run(deck, grid__cells=[4, 200, 1]).summary["time_step"] == pytest.approx(0.05 / 4)


def test_settings_with_no_effect_are_reported(cpu):
    cover, hidden = meshes.box([-1, -1, -1], [5, 13, 9]), meshes.box([1, 1, 1], [3, 3, 3])
    deck = stream(cpu.folder, cover, hidden, steps=1, x="wall")
    warnings = "\n".join(cpu.run(deck).summary["warnings"])
    for words in ("boundary.x: has no effect", "bodies cover this inlet", "'b' has no effect"):
        assert words in warnings


@pytest.mark.parametrize("start", [0.5, 100])
def test_a_run_that_ends_before_its_averages_writes_no_means(cpu, start):
    deck = tunnel(cpu.folder, steps=10)
    deck["run"]["time_step"] = 0.05
    deck["output"] |= {"average_from": start, "checkpoint_every": 10}
    result = cpu.run(deck, output="out")
    assert sum("no means are written" in warning for warning in result.summary["warnings"]) == 1
    names = [*result.snapshot(), *result.snapshot("views/v"), *result.table("probes")]
    assert not any("mean_" in name or "rms_" in name for name in names)
    for file in ("surface.vtp", "summary.json", "snapshots/series.xmf"):
        assert b"mean_" not in (result.folder / file).read_bytes()

    longer = {"run__steps": 37, "output__average_from": 0.5 if start < 1 else 1}
    resumed, whole = cpu.run(deck, "--resume", output="out", **longer), cpu.run(deck, **longer)
    assert not any("average_from" in warning for warning in resumed.summary["warnings"])
    assert np.array_equal(resumed.snapshot()["mean_velocity"], whole.snapshot()["mean_velocity"])
    assert "mean_pressure" not in whole.snapshot("views/v", 0)
