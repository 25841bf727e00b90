"""Inlets, outlets, bodies, forces, averages, views and precisions, at sizes that a CPU can do."""

import os
import shutil
import subprocess

import h5py
import meshes
import numpy as np
import pytest
from cases import cylinder_in_channel, porous, rock, stirred, tunnel
from harness import ROOT, environment

PRECISIONS = ["fp32", "fp64", "fixed16"]


def everything(result):
    views = sorted(result.folder.glob("views/*/*.hdf"))
    frames = [result.snapshot(path.parent, i) for i, path in enumerate(views)]
    arrays = [{name: values.tobytes() for name, values in frame.items()} for frame in frames]
    return result.bits, arrays, (result.folder / "surface.vtp").read_bytes()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_same_bits_across_modes_ranks_and_restarts(either, precision):
    deck = tunnel(either.folder, precision)
    expected = everything(either.run(deck))
    memory = {"mode": "streamed", "slab_planes": 2, "steps_per_pass": 7}
    assert everything(either.run(deck, memory=memory, ranks=3)) == expected
    either.run(deck, output="out", run__steps=18, output__checkpoint_every=100, ranks=2)
    assert (
        everything(either.run(deck, "--resume", output="out", memory__mode="unified")) == expected
    )


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("cells", [[36, 15, 21], [300, 47, 40], [131, 21, 20]])
def test_the_gpu_gives_the_bits_of_the_cpu(cpu, gpu, precision, cells):
    deck = tunnel(cpu.folder, precision)
    deck["grid"] |= {"cells": cells, "origin": [18 - cells[0] // 2, 7 - cells[1] // 2, 0]}
    expected = everything(cpu.run(deck))
    for tile in range(3):
        assert everything(gpu.run(deck, env={"SPILLWAY_TILE": str(tile)})) == expected


@pytest.mark.parametrize(("flow", "sign"), [(0, 1), (0, -1), (1, 1), (1, -1), (2, 1), (2, -1)])
def test_inlet_outflow_and_slip_on_every_side(cpu, flow, sign):
    """Half of a plane channel, with a slip face on its centre line."""
    across = (flow + 1) % 3
    a, b = "xyz"[flow], "xyz"[across]
    velocity, cells = [0, 0, 0], [1, 1, 1]
    velocity[flow], cells[flow], cells[across] = f"{sign} * {b} * (2 - {b})", 40, 10
    ends = ["min", "max"][::sign]
    boundary = {
        f"{a}_{ends[0]}": {"type": "velocity", "value": velocity},
        f"{a}_{ends[1]}": "outflow",
    }
    deck = {
        "run": {"solver": "lbm", "end_time": 12, "cfl": 0.02},
        "grid": {"cells": cells, "spacing": 0.1},
        "fluid": {"viscosity": 0.25},
        "boundary": boundary | {f"{b}_min": "wall", f"{b}_max": "slip"},
        "output": {"snapshot_every": 10**9},
    }
    fields = cpu.run(deck).snapshot()
    u, p = (
        np.moveaxis(f, [2 - flow, 2 - across], [0, 1])[::sign, :, 0]
        for f in (fields["velocity"][..., flow], fields["pressure"])
    )
    s, distance = (np.arange(10) + 0.5) / 10, (39.5 - np.arange(40)) / 10
    assert sign * u[20] == pytest.approx(s * (2 - s), abs=0.01)
    assert p[10:30, 5] == pytest.approx(0.5 * distance[10:30], abs=0.03)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.04), ("fixed16", 0.05)])
def test_cylinder_drag_on_a_coarse_grid(cpu, precision, tolerance):
    deck = cylinder_in_channel(cpu.folder, 10, 0.3, length=0.9)
    result = cpu.run(deck, run__precision=precision, run__end_time=12, output__average_from=8)
    found = result.results["bodies"]["body"]
    assert found["mean_coefficient_x"] == pytest.approx(5.5795, rel=tolerance)
    forces = result.table("forces")
    late = forces["body.coefficient_x"][forces["time"] > 8]
    assert found["mean_coefficient_x"] == pytest.approx(late.mean(), rel=1e-3)
    assert result.snapshot()["mean_velocity"][..., 0].max() > 0.3
    assert 0 <= found["mean_coefficient_x_standard_error"] <= late.std()
    assert not any("drifted" in warning for warning in result.summary["warnings"])


def test_a_mean_force_that_drifts_draws_a_warning(cpu):
    """A driven flow speeds up until the drag balances what drives it."""
    deck = {
        "run": {"solver": "lbm", "end_time": 4},
        "grid": {"cells": [16, 16, 1], "spacing": 0.25, "origin": [-2, -2, -0.125]},
        "fluid": {"viscosity": 0.1, "acceleration": [0.01, 0, 0], "reference_velocity": 1},
        "body": [meshes.body(cpu.folder, meshes.cylinder(0.5))],
        "output": {"average_from": 1},
    }
    (warning,) = cpu.run(deck).summary["warnings"]
    assert "body 'body': force_x drifted by +" in warning
    assert not cpu.run(deck, run__end_time=200, output__average_from=150).summary["warnings"]


def test_a_spinning_cylinder_feels_the_couette_torque(either):
    """Between radii a and b the torque per length is 4 pi mu omega / (1/a^2 - 1/b^2)."""
    casing = meshes.cylinder(1.0)
    casing = casing[np.ptp(casing[:, :, 2], axis=1) > 0]
    outer = casing * [2, 2, 1]
    rims = [
        [p, q, q * [2, 2, 1], p * [2, 2, 1]]
        for t in casing
        for p, q in zip(t, np.roll(t, 1, 0), strict=True)
        if p[2] == q[2]
    ]
    ring = np.vstack([casing, outer, *(meshes.sheet(*rim) for rim in rims)])
    rotor = meshes.body(either.folder, meshes.cylinder(0.5), "rotor", angular_velocity=[0, 0, 1])
    deck = {
        "run": {"solver": "lbm", "end_time": 3},
        "grid": {"cells": [44, 44, 1], "spacing": 0.05, "origin": [-1.11, -1.08, 0]},
        "fluid": {"viscosity": 0.1, "density": 3},
        "body": [rotor, meshes.body(either.folder, ring, "casing")],
    }
    forces = either.run(deck).table("forces")
    torque = 4 * np.pi * 0.3 / (4 - 1) * 0.05
    assert forces["rotor.moment_z"][-1] == pytest.approx(-torque, rel=0.02)
    assert forces["casing.moment_z"][-1] == pytest.approx(torque, rel=0.02)


def test_parts_add_up_and_rows_are_means(cpu):
    deck = tunnel(cpu.folder, steps=20)
    each, fifth = (
        cpu.run(deck, output__monitor_every=1).table("forces"),
        cpu.run(deck).table("forces"),
    )
    assert each["body.hull.force_x"] + each["body.wing.force_x"] == pytest.approx(
        each["body.force_x"]
    )
    assert np.abs(each["body.wing.force_z"][1:]).min() > 0
    assert fifth["body.moment_y"][1:] == pytest.approx(
        each["body.moment_y"][1:].reshape(4, 5).mean(1)
    )
    assert fifth["body.coefficient_x"] == pytest.approx(fifth["body.force_x"] * 2 / 30)


def test_smagorinsky_viscosity_in_a_shear_layer(cpu):
    """In Couette flow the stress on a wall is (nu + (0.17 h)^2 S) S."""
    floor = meshes.body(cpu.folder, meshes.box([-1, -1, -1], [2, 1, 2]))
    deck = {
        "run": {"solver": "lbm", "end_time": 2500, "precision": "fp64"},
        "grid": {"cells": [1, 9, 1], "spacing": 1},
        "fluid": {"viscosity": 0.02, "turbulence": "smagorinsky"},
        "initial": {"velocity": ["(y - 1) / 8", 0, 0]},
        "boundary": {"y_min": "wall", "y_max": {"type": "wall", "value": [1, 0, 0]}},
        "body": [floor],
    }
    stress = cpu.run(deck).table("forces")["body.force_x"][-1]
    assert stress == pytest.approx((0.02 + 0.17**2 / 8) / 8, rel=0.005)


def test_averages_are_those_of_the_samples(cpu):
    deck = stirred(steps=100)
    deck["output"] = {"snapshot_every": 20, "average_from": 40 * 0.01}
    deck["run"]["time_step"] = 0.01
    result = cpu.run(deck, fluid__reference_velocity=1.25)
    frames = [result.snapshot(index=i) for i in range(1, 5)]
    for name in ("velocity", "pressure"):
        samples = np.array([frame[name] for frame in frames])
        assert frames[-1][f"mean_{name}"] == pytest.approx(samples.mean(0), abs=1e-5)
        assert frames[-1][f"rms_{name}"] == pytest.approx(samples.std(0), abs=1e-5)


def test_averaging_may_start_after_a_checkpoint_but_not_before(cpu):
    deck = tunnel(cpu.folder)
    del deck["view"], deck["output"]["average_from"]
    cpu.run(deck, output="out", run__steps=10, output__checkpoint_every=10)
    assert (
        "average_from"
        in cpu.run(deck, "--resume", output="out", output__average_from=0, code=2).err
    )
    resumed = cpu.run(deck, "--resume", output="out", output__average_from=1).summary
    whole = cpu.run(deck, output__average_from=1).summary
    assert (resumed["state_checksum"], resumed["results"]) == (
        whole["state_checksum"],
        whole["results"],
    )


def test_views_hold_slices_strides_and_derivatives(cpu):
    deck = stirred((12, 10, 8), "box", steps=0)
    deck["initial"] = {"velocity": ["0.1*x - 0.3*y", "0.3*x - 0.1*y", "0.2*y"], "pressure": "x*z"}
    deck["output"]["snapshot_every"] = 1
    cut = {"name": "a cut", "fields": ["pressure", "solid"], "region": [[0.5, 1.1, 0], [2, 1.1, 9]]}
    deck["view"] = [
        cut,
        {"name": "thin", "fields": ["velocity", "Vorticity", "q_criterion"], "stride": [2, 3, 1]},
    ]
    result = cpu.run(deck, ranks=2)
    whole, thin = result.snapshot(), result.snapshot("views/thin")
    assert np.array_equal(
        result.snapshot("views/a cut")["pressure"], whole["pressure"][:, 4:5, 2:8]
    )
    assert np.array_equal(thin["velocity"], whole["velocity"][:, ::3, ::2])
    assert np.abs(thin["vorticity"] - [0.2, 0, 0.6]).max() < 1e-5
    assert np.abs(thin["q_criterion"] - (0.3**2 - 0.1**2)).max() < 1e-5
    with h5py.File(next(result.folder.glob("views/a cut/*.hdf"))) as file:
        assert list(file["VTKHDF"].attrs["Origin"]) == [0.625, 1.125, 0.125]
    assert "folder" in cpu.refusal(deck, view__thin__name="../up")
    assert "did you mean 'vorticity'" in cpu.refusal(deck, view__thin__fields=["vortcity"])


def test_a_large_view_is_written_in_pieces(either):
    deck = stirred((170, 160, 165), "periodic", steps=2)
    deck["initial"] = {"velocity": ["0.5*sin(z)", 0, 0]}
    deck["view"] = [{"name": "all", "fields": ["vorticity"], "stride": [1, 1, 2], "every": 1}]
    deck["output"]["snapshot_every"] = 2
    result = either.run(deck, ranks=2)
    u = result.snapshot()["velocity"][..., 0]
    expected = (np.roll(u, -1, 0) - np.roll(u, 1, 0))[::2] / 0.5
    assert np.abs(result.snapshot("views/all")["vorticity"][..., 1] - expected).max() < 1e-5
    assert len(list(result.folder.glob("views/all/*.hdf"))) == 2


@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
def test_paraview_reads_the_surface_pressure(cpu):
    deck = stirred((20, 20, 20), "periodic", steps=0)
    deck["initial"] = {"pressure": "x - 2.5"}
    deck["body"] = [meshes.body(cpu.folder, meshes.sphere(1.5, 500), translate=[2.5, 2.5, 2.5])]
    script = (
        "import sys; from paraview import servermanager, simple\n"
        "data = servermanager.Fetch(simple.OpenDataFile(sys.argv[1]))\n"
        "values = data.GetCellData().GetArray('pressure_coefficient')\n"
        "for i in range(data.GetNumberOfCells()):\n"
        "    print(sum(data.GetCell(i).GetBounds()[:2]) / 2, values.GetValue(i))\n"
    )
    (cpu.folder / "read.py").write_text(script)
    command = ["pvpython", cpu.folder / "read.py", cpu.run(deck).folder / "surface.vtp"]
    env = {**environment(), "PATH": "/usr/bin:" + os.environ["PATH"]}
    seen = subprocess.run(command, env=env, capture_output=True, text=True, check=True, timeout=300)
    x, coefficient = np.loadtxt(seen.stdout.splitlines()).T
    assert len(x) == 996
    assert np.abs(coefficient / 2 - (x - 2.5)).max() < 0.25


def test_precisions_agree_and_have_their_sizes(either):
    deck = stirred(walls="periodic", steps=60)
    deck["fluid"]["acceleration"] = [0, 0, 0]
    runs = {p: either.run(deck, run__precision=p, output__snapshot_every=60) for p in PRECISIONS}
    exact = runs["fp64"].snapshot()["velocity"]
    assert exact.dtype == np.float64
    for precision, size, error in [("fp32", 40, 1e-6), ("fixed16", 20, 1e-3), ("fp64", 80, 0)]:
        assert runs[precision].summary["state_bytes"] == size * 19 * 11 * 23
        assert np.abs(runs[precision].snapshot()["velocity"] - exact).max() <= error


@pytest.mark.parametrize(("along", "across"), [(0, 1), (1, 2), (2, 0)])
def test_fixed16_does_not_freeze_a_flow_that_develops_slowly(either, along, across):
    """Couette flow, in which a cell gains a fraction of a count in a step."""
    name, width = "xyz"[across], 48
    lid = {"type": "wall", "value": [float(axis == along) for axis in range(3)]}
    deck = {
        "run": {"solver": "lbm", "steps": 80000, "precision": "fixed16"},
        "grid": {"cells": [width if axis == across else 1 for axis in range(3)], "spacing": 1},
        "fluid": {"viscosity": 0.4},
        "boundary": {f"{name}_min": "wall", f"{name}_max": lid},
        "output": {"snapshot_every": 10**9, "monitor_every": 10**4},
    }
    speed = either.run(deck).snapshot()["velocity"][..., along].ravel()
    assert speed == pytest.approx((np.arange(width) + 0.5) / width, abs=0.01)


def test_fixed16_refuses_what_it_cannot_hold(either):
    sixteen = {"run__precision": "fixed16"}
    assert "too small to register" in either.refusal(
        stirred(), fluid__acceleration=[1e-6, 0, 0], **sixteen
    )
    assert "16 bits" in either.refusal(rock(either.folder, porous()), **sixteen)
    deck = stirred((4, 4, 4), "periodic", steps=10**4)
    deck["initial"] = {}
    result = either.run(deck, fluid__acceleration=[-2.0, 0, 0], code=3, **sixteen)
    assert "range of fixed16" in result.err
    assert (np.diff(result.table("monitor")["velocity_x"]) < 0).all()


def test_the_shipped_large_deck_runs_small(cpu):
    result = cpu.run(ROOT / "inputs/large.toml", parameters__n=32, run__steps=2)
    assert result.table("monitor")["kinetic_energy"][0] == pytest.approx(0.125, rel=1e-6)


def test_moment_coefficients(cpu):
    deck = tunnel(cpu.folder)
    deck["body"][0]["reference_length"] = 7
    forces = cpu.run(deck, fluid__density=1.2).table("forces")
    for column in ("body.{}_y", "body.wing.{}_z"):
        moment = forces[column.format("moment")]
        assert np.abs(moment).max() > 0
        assert forces[column.format("moment_coefficient")] == pytest.approx(moment / (0.6 * 30 * 7))
    del deck["body"][0]["reference_area"]
    assert "need reference_area" in cpu.refusal(deck)


@pytest.mark.parametrize(
    ("radius", "area", "warns"), [(4, 1, False), (12, 1, True), (12, 3000, False)]
)
def test_blockage_is_the_share_of_the_section_that_a_body_hides(cpu, radius, area, warns):
    deck = tunnel(cpu.folder, steps=0)
    deck["grid"]["cells"] = [36, 50, 60]
    ball = meshes.sphere(radius)
    deck["body"] = [meshes.body(cpu.folder, ball, translate=[16, 25.2, 0], reference_area=area)]
    result = cpu.run(deck)
    half_disc = np.pi * radius**2 / 2
    assert result.results["bodies"]["body"]["blockage"] == pytest.approx(half_disc / 3000, rel=0.05)
    assert ("% of the tunnel" in result.err) == warns
