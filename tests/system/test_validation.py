"""The wind tunnel against published results, at sizes that need a GPU. See scripts/validate."""

import meshes
import numpy as np
import pytest
from cases import cylinder_in_channel
from ducts import pressure, slit
from harness import read_table, shared
from heated import cavity


def report(case, found, reference):
    print(f"measured: {case}: {found:.5g} against {reference:.5g} ({found / reference - 1:+.2%})")
    return found


def drag(result):
    return next(iter(result.results["bodies"].values()))["mean_coefficient_x"]


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.02), ("fixed16", 0.03)])
@pytest.mark.parametrize(
    ("case", "peak", "best"), [("2D-1", 0.3, 5.57954), ("3D-1Z", 0.45, 6.18533)]
)
def test_cylinder_drag(gpu, case, peak, best, precision, tolerance):
    deck = cylinder_in_channel(gpu.folder, 20, peak, deep=case == "3D-1Z")
    result = gpu.run(deck, run__precision=precision, run__end_time=18, output__average_from=12)
    forces = result.table("forces")
    scatter = forces["body.coefficient_y"][forces["time"] > 12].std() / best
    print(f"measured: {case} {precision}: the lift scatters by {scatter:.3%} of the drag")
    assert report(f"{case} {precision}", drag(result), best) == pytest.approx(best, rel=tolerance)


def test_cylinder_shedding(gpu):
    forces = gpu.run(cylinder_in_channel(gpu.folder, 20, 1.5), run__end_time=12).table("forces")
    late = forces["time"] > 8
    time, lift = forces["time"][late], forces["body.coefficient_y"][late]
    rises = time[1:][(lift[:-1] < 0) & (lift[1:] >= 0)]
    assert report("2D-2 Strouhal", 0.1 / np.diff(rises).mean(), 0.30184) == pytest.approx(
        0.30184, rel=0.02
    )


def sphere_deck(folder, reynolds, cells, end):
    place = {"translate": [5, 5.02, 5.03], "reference_area": np.pi / 4}
    return {
        "run": {"solver": "lbm", "end_time": end, "cfl": 0.08},
        "grid": {"cells": [14 * cells, 10 * cells, 10 * cells], "spacing": 1 / cells},
        "fluid": {"viscosity": 1 / reynolds},
        "initial": {"velocity": [1, 0, 0]},
        "boundary": {"x_min": {"type": "velocity", "value": [1, 0, 0]}, "x_max": "outflow"},
        "body": [meshes.body(folder, meshes.sphere(0.5, 8000), **place)],
        "output": {"average_from": end / 2, "snapshot_every": 0},
    }


@pytest.mark.parametrize(
    ("reynolds", "cells", "end", "expected"), [(100, 20, 40, 1.087), (300, 26, 70, 0.656)]
)
def test_sphere_drag(gpu, reynolds, cells, end, expected):
    """Johnson and Patel, J. Fluid Mech. 378 (1999) 19."""
    deck = sphere_deck(gpu.folder, reynolds, cells, end)
    found = report(f"sphere at Re {reynolds}", drag(gpu.run(deck)), expected)
    assert found == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize("reynolds", [100, 300])
def test_the_wall_model_leaves_a_resolved_sphere_alone(gpu, reynolds):
    deck = sphere_deck(gpu.folder, reynolds, 20, 60)
    plain, modelled = (drag(gpu.run(deck, fluid__wall_model=m)) for m in ("none", "log"))
    case = f"sphere at Re {reynolds}, with the model over without"
    assert report(case, modelled, plain) == pytest.approx(plain, rel=0.03)


@pytest.mark.parametrize("power", range(3, 7))
@pytest.mark.parametrize("is_cubic", [False, True])
def test_heated_cavity(gpu, is_cubic, power):
    table = read_table(
        shared(f"reference/{'heated_cube' if is_cubic else 'de_vahl_davis1983'}.csv")
    )
    cells = ([24, 40, 64, 128] if is_cubic else [32, 48, 96, 192])[power - 3]
    expected = table["nusselt_mean"][power - 3]
    heat = gpu.run(cavity(10.0**power, cells, is_cubic)).results["heat_flows"]["x_min"]
    name = f"heated {'cube' if is_cubic else 'square'} at Ra 1e{power}"
    assert report(name, heat * (1 if is_cubic else cells), expected) == pytest.approx(
        expected, 0.01
    )


@pytest.mark.parametrize("precision", ["fp32", "fixed16"])
@pytest.mark.parametrize(("width", "viscosity"), [(24, 0.1), (64, 0.02)])
def test_rounding_in_a_slit(gpu, width, viscosity, precision):
    """The peak speed is 0.05 cells a step."""
    drop = 8 * viscosity * 0.05 * 48 / width**2
    steps = round(1.2 * width**2 / viscosity)
    deck = slit(pressure(drop), cells=(48, width), viscosity=viscosity, steps=steps, time_step=1)
    rates = gpu.run(deck, run__precision=precision).table("sections")["middle.flow_rate"]
    exact = 2 / 3 * 0.05 * width
    found = report(f"slit of {width} in {precision}", rates[-40:].mean(), exact)
    assert found == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("precision", ["fp32", "fixed16"])
def test_rounding_in_couette_flow(gpu, precision):
    deck = {
        "run": {"solver": "lbm", "steps": 250000, "time_step": 1, "precision": precision},
        "grid": {"cells": [2, 64, 1], "spacing": 1},
        "fluid": {"viscosity": 0.02},
        "boundary": {"y_min": "wall", "y_max": {"type": "wall", "value": [0.05, 0, 0]}},
        "output": {"snapshot_every": 10**9, "monitor_every": 0},
    }
    speeds = gpu.run(deck).snapshot()["velocity"][0, :, 0, 0] / 0.05
    worst = np.abs(speeds - (np.arange(64) + 0.5) / 64).max()
    print(f"measured: Couette flow in {precision}: {worst:.2%} of the lid speed")
    assert worst < 0.01


def test_cubic_cavity(gpu):
    """Albensoeder and Kuhlmann, J. Comput. Phys. 206 (2005) 536, at Re 1000."""
    u, v = (read_table(shared(f"reference/cavity3d_re1000_{name}.csv")) for name in "uv")
    points = [(0.5, y, 0, value) for y, value in zip(u["y"][1:-1], u["u"][1:-1], strict=True)]
    points += [(x, 0.5, 1, value) for x, value in zip(v["x"][1:-1], v["v"][1:-1], strict=True)]
    deck = {
        "run": {"solver": "lbm", "end_time": 45, "cfl": 0.08},
        "grid": {"cells": [144] * 3, "size": [1, 1, 1]},
        "fluid": {"viscosity": 1e-3},
        "boundary": dict.fromkeys("xyz", "wall") | {"y_max": {"type": "wall", "value": [1, 0, 0]}},
        "probe": [
            {"name": f"p{i}", "position": [x, y, 0.5]} for i, (x, y, _, _) in enumerate(points)
        ],
    }
    probes = gpu.run(deck).table("probes")
    worst = max(
        abs(probes[f"p{i}.velocity_{'xy'[k]}"][-1] - value)
        for i, (_, _, k, value) in enumerate(points)
    )
    print(f"measured: cubic cavity: {worst:.2%} of the lid speed")
    assert worst < 0.02


@pytest.mark.parametrize(
    ("precision", "n", "until"), [("fp32", 256, 10), ("fixed16", 256, 10), ("fp32", 512, 12)]
)
def test_vortex_energy(gpu, precision, n, until):
    reference = read_table(shared("reference/tgv_re1600_spectral512.csv"))
    changes = {"grid__cells": [n] * 3, "output__snapshot_every": 0, "run__precision": precision}
    unchanged = (precision, n) == ("fp32", 256)
    monitor = gpu.run(shared("decks/vortex.toml"), **({} if unchanged else changes)).table(
        "monitor"
    )
    exact = np.interp(monitor["time"], reference["t"], reference["kinetic_energy"])
    worst = np.abs(monitor["kinetic_energy"] / exact - 1)[monitor["time"] <= until].max()
    print(f"measured: vortex at {n} in {precision}: {worst:.2%}")
    assert worst < 0.01


@pytest.mark.parametrize(("millimetres", "known"), [(12, 0.90), (6, 0.73), (3, 0.61)])
def test_ahmed_body_keeps_its_known_drag(gpu, millimetres, known):
    """Without a wall model the drag is far above the measured 0.279. docs/validation.md gives
    these values, each with a standard error of 0.02."""
    cells = [n * 3 // millimetres for n in (2048, 512, 384)]
    result = gpu.run(
        shared("decks/tunnel.toml"),
        grid__cells=cells,
        grid__spacing=millimetres / 1000,
        timeout=1800,
    )
    found = report(f"Ahmed body with cells of {millimetres} mm", drag(result), 0.279)
    print(
        "measured:",
        result.results["bodies"]["car"]["mean_coefficient_x_standard_error"],
        result.summary["mlups"],
    )
    assert found == pytest.approx(known, abs=0.04)
    assert result.summary["time"] == pytest.approx(0.3, rel=1e-3)
    assert result.snapshot("views/centre_plane")["solid"].any()


@pytest.mark.parametrize("half_height", [16, 32])
@pytest.mark.parametrize(("reynolds", "bulk"), [(1000, 19.990), (2000, 21.796)])
def test_turbulent_channel_with_the_wall_model(gpu, reynolds, bulk, half_height):
    """Lee and Moser, J. Fluid Mech. 774 (2015) 395. Units are the half height and the friction
    velocity; what the flow still gains is taken off the driving force."""
    start = [
        f"{bulk} + 2.44*(1 + log(1 - abs(y - 1))) + 3*sin(pi*y)*sin(4*pi*z/3 + sin(pi*x/3))",
        "2*sin(pi*y/2)^2*sin(2*pi*x/3 + 1)*cos(2*pi*z + 2*y)",
        "3*sin(pi*x + 3*y)*sin(pi*y/2) + sin(7*pi*x/3 + 9*y)",
    ]
    deck = {
        "run": {"solver": "lbm", "end_time": 30, "cfl": 0.1},
        "grid": {"cells": [n * half_height for n in (6, 2, 3)], "spacing": 1 / half_height},
        "fluid": {"viscosity": 1 / reynolds, "reference_velocity": 25, "acceleration": [1, 0, 0]},
        "initial": {"velocity": start},
        "boundary": {"y": "wall"},
        "output": {"monitor_interval": 0.1},
    }
    monitor = gpu.run(deck, fluid__turbulence="smagorinsky", fluid__wall_model="log").table(
        "monitor"
    )
    time, speed = (monitor[name][monitor["time"] > 10] for name in ("time", "velocity_x"))
    found = speed.mean() / np.sqrt(1 - np.polyfit(time, speed, 1)[0])
    case = f"channel at {reynolds} on {half_height} cells"
    assert report(case, found, bulk) == pytest.approx(bulk, rel=0.05)


MEASURED = {25: (0.299, 0.345), 35: (0.279, 0.004)}
KNOWN_MISS = pytest.mark.xfail(reason="see docs/validation.md", raises=AssertionError)


@pytest.mark.parametrize(
    ("millimetres", "slant"),
    [
        *(pytest.param(mm, slant, marks=KNOWN_MISS) for mm in (12, 8) for slant in MEASURED),
        *((mm, slant) for mm in (6, 4) for slant in MEASURED),
        pytest.param(3, 25, marks=KNOWN_MISS),
    ],
)
def test_ahmed_body_with_the_wall_model(gpu, millimetres, slant):
    """Against the drag and lift of Meile et al. (2011)."""
    h, length = millimetres / 1000, 1.044 / 40
    cells = [round(size / h / unit) * unit for size, unit in ((3.84, 32), (2.3, 8), (1.65, 1))]
    inlet = {"type": "velocity", "value": [40, 0, 0]}
    deck = {
        "run": {"solver": "lbm", "end_time": 14 * length, "precision": "fixed16", "cfl": 0.1},
        "grid": {"cells": cells, "spacing": h, "origin": [-1.1, -cells[1] * h / 2, 0]},
        "fluid": {"viscosity": 1.5e-5, "turbulence": "smagorinsky", "wall_model": "log"},
        "initial": {"velocity": [40, 0, 0]},
        "boundary": {"x_min": inlet, "x_max": "outflow", "y": "slip", "z": "slip"},
        "body": [meshes.body(gpu.folder, meshes.ahmed(slant), reference_area=0.112032)],
        "output": {"monitor_every": 200, "average_from": 9 * length, "snapshot_every": 0},
        "view": [{"name": "centre_plane", "region": [[-0.3, 0, 0], [2, 0, 0.6]]}],
    }
    result = gpu.run(deck, boundary__z_min="wall", fluid__quiet=True, timeout=3600)
    body, (measured_drag, measured_lift) = result.results["bodies"]["body"], MEASURED[slant]
    found = report(f"Ahmed body at {slant} degrees, {millimetres} mm", drag(result), measured_drag)
    lift = body["mean_coefficient_z"]
    print("measured: lift", lift, "blockage", body["blockage"], result.summary["warnings"])
    print("measured: standard error of the drag", body["mean_coefficient_x_standard_error"])
    assert body["blockage"] < 0.03
    assert found == pytest.approx(measured_drag, rel=0.15)
    assert lift == pytest.approx(measured_lift, abs=0.1)
