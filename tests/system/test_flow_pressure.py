"""Pressure drops, absolute pressures and gravity, and values that the lattice cannot hold."""

import shutil

import meshes
import numpy as np
import pytest
from harness import ROOT

AXES = "xyz"
AIR = 101325


def duct(steps=120):
    inlet = {"type": "velocity", "value": [0, 0, 1]}
    return {
        "run": {"solver": "lbm", "steps": steps},
        "grid": {"cells": [6, 8, 16], "spacing": 0.01},
        "fluid": {"viscosity": 1e-3, "density": 900},
        "boundary": {"x": "wall", "y": "wall", "z_min": inlet, "z_max": "outflow"},
        "probe": [{"name": "p", "position": [0.03, 0.02, 0.05]}],
        "view": [{"name": "v", "fields": ["pressure"], "stride": [2, 3, 5]}],
        "output": {"snapshot_every": 10**9},
    }


def long_channel(flow):
    """Twenty gaps long, at a Reynolds number of 4."""
    across = (flow + 1) % 3
    cells, velocity = [1, 1, 1], [0, 0, 0]
    cells[flow], cells[across] = 240, 12
    velocity[flow] = f"24 * {AXES[across]} * (1 - {AXES[across]})"
    inlet = {"type": "velocity", "value": velocity}
    ends = {f"{AXES[flow]}_min": inlet, f"{AXES[flow]}_max": "outflow"}
    return {
        "run": {"solver": "lbm", "end_time": 2.5},
        "grid": {"cells": cells, "spacing": 1 / 12},
        "fluid": {"viscosity": 1},
        "boundary": ends | {AXES[across]: "wall"},
        "output": {"snapshot_every": 10**9},
    }


def test_a_long_channel_has_the_poiseuille_speed_and_gradient(cpu):
    result = cpu.run(long_channel(0))
    fields = result.snapshot()
    speed, pressure = fields["velocity"][0, ..., 0].mean(0), fields["pressure"][0].mean(0)
    assert speed[[24, 216]] == pytest.approx(4, rel=0.015)
    assert (pressure[24] - pressure[72]) / 4 == pytest.approx(12 * 4, rel=0.02)
    assert result.summary["warnings"] == []


@pytest.mark.parametrize("flow", range(3))
def test_the_default_step_compresses_a_channel_by_one_percent(cpu, flow):
    step = cpu.run(long_channel(flow), run__steps=0).summary["time_step"]
    assert 3 * (12 * 4 * 20) * (12 * step) ** 2 == pytest.approx(0.01, rel=0.01)
    warnings = cpu.run(long_channel(flow), run__steps=0, run__time_step=3 * step).summary[
        "warnings"
    ]
    assert "changes the density by 9" in warnings[0]


def test_compression_between_bodies_is_measured(cpu):
    deck = long_channel(0)
    deck["grid"]["cells"][1] = 14
    deck["grid"]["origin"] = [0, -1 / 12, 0]
    deck["boundary"]["y"] = "periodic"
    slabs = [meshes.box([-1, y, -1], [21, y + 1, 1]) for y in (-1, 1)]
    deck["body"] = [meshes.body(cpu.folder, np.vstack(slabs))]
    result = cpu.run(deck)
    (warning,) = result.summary["warnings"]
    change = 3 * result.snapshot()["pressure"].max() * (12 * result.summary["time_step"]) ** 2
    assert float(warning.split("changed by ")[1].split()[0]) == pytest.approx(100 * change, rel=0.1)
    cpu.run(deck, output="out", run__steps=2100, output__checkpoint_every=2100)
    assert cpu.run(deck, "--resume", output="out", ranks=2).summary["warnings"][-1] == warning


@pytest.mark.parametrize("precision", ["fp32", "fixed16"])
def test_an_absolute_pressure_before_an_outflow_changes_nothing(cpu, precision):
    absolute = cpu.run(duct(), initial__pressure=AIR, run__precision=precision)
    assert absolute.bits == cpu.run(duct(), run__precision=precision).bits
    assert absolute.summary["warnings"] == []


@pytest.mark.parametrize("faces", ["wall", "periodic"])
def test_a_closed_box_keeps_its_pressure_level(cpu, faces):
    deck = duct(40) | {"boundary": dict.fromkeys(AXES, faces)}
    deck["output"]["average_from"] = 0
    wave = "0.01 * cos(2 * pi * z / 0.16)"
    gauge, absolute = (cpu.run(deck, initial__pressure=f"{p} + {wave}") for p in (0, AIR))
    for name in ("pressure", "mean_pressure"):
        assert absolute.snapshot()[name] - AIR == pytest.approx(gauge.snapshot()[name], abs=1e-6)
    assert absolute.table("probes")["p.pressure"] - AIR == pytest.approx(
        gauge.table("probes")["p.pressure"], abs=1e-6
    )


@pytest.mark.parametrize("start", [0, "1e5 - 9000 * y - 2700 * z"])
def test_gravity_that_faces_bear_only_adds_a_hydrostatic_pressure(cpu, start):
    level = cpu.run(duct())
    heavy = cpu.run(duct(), fluid__acceleration=[0, -10, -3], initial__pressure=start, ranks=2)
    assert heavy.summary["time_step"] == level.summary["time_step"]
    assert heavy.snapshot()["velocity"] == pytest.approx(level.snapshot()["velocity"], abs=1e-6)
    z, y, _ = (np.indices((16, 8, 6)) + 0.5) * 0.01
    pressure = heavy.snapshot()["pressure"]
    head = 9000 * (0.04 - y) + 2700 * (0.16 - z)
    assert pressure - level.snapshot()["pressure"] == pytest.approx(head, abs=0.01)
    assert np.array_equal(heavy.snapshot("views/v")["pressure"], pressure[::5, ::3, ::2])
    probed = [result.table("probes")["p.pressure"][-1] for result in (heavy, level)]
    assert probed[0] - probed[1] == pytest.approx(9000 * 0.02 + 2700 * 0.11, abs=0.01)


def test_gravity_between_two_outflows_drives_the_flow(cpu):
    deck = {
        "run": {"solver": "lbm", "end_time": 2},
        "grid": {"cells": [9, 1, 8], "spacing": 1 / 9},
        "fluid": {"viscosity": 1, "acceleration": [5, 0, -1]},
        "boundary": {"x": "wall", "z": "outflow"},
    }
    assert cpu.run(deck).table("monitor")["velocity_z"][-1] == pytest.approx(-1 / 12, rel=0.01)


def test_bodies_feel_the_weight_of_the_fluid_that_they_displace(cpu):
    ball = meshes.body(cpu.folder, meshes.sphere(4, 600), "ball", translate=[6.2, 6.1, 9.3])
    block = meshes.body(cpu.folder, meshes.box([13, 3, -2], [17, 9, 4.3]), "block")
    deck = {
        "run": {"solver": "lbm", "steps": 2},
        "grid": {"cells": [20, 12, 16], "spacing": 1},
        "fluid": {"viscosity": 1e-3, "density": 2, "acceleration": [0, 0, -5]},
        "boundary": dict.fromkeys(AXES, "wall"),
        "body": [ball, block],
    }
    result = cpu.run(deck)
    forces = {name: column[-1] for name, column in result.table("forces").items()}
    assert forces["ball.force_z"] == pytest.approx(10 * 4 / 3 * np.pi * 4**3, rel=0.02)
    assert forces["block.force_z"] == pytest.approx(10 * 4 * 6 * 4.3, rel=1e-4)
    assert forces["block.moment_y"] == pytest.approx(-15 * forces["block.force_z"], rel=1e-4)
    assert result.table("monitor")["peak_speed"][-1] == 0
    assert cpu.run(deck, ranks=3).bits == result.bits


def test_a_released_run_keeps_its_time_step_and_its_pressure(cpu):
    """The deck's comment gives what the released program made of the whole run."""
    saved = ROOT / "tests/data/format1-channel"
    shutil.copytree(saved / "results", cpu.folder / "out")
    cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=6)
    (cpu.folder / "out/physics.json").write_text("")
    summary = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=9).summary
    assert summary["state_checksum"] in (saved / "deck.toml").read_text()
    assert cpu.run(saved / "deck.toml").summary["time_step"] != summary["time_step"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"fluid__density": 1e40}, "beyond the range of the outputs"),
        ({"initial__velocity": [1e30, 0, 0]}, "beyond the range of the outputs"),
        ({"initial__velocity": [1e30, 0, 0], "run__time_step": 1e-4}, "highest speed"),
        ({"fluid__acceleration": [0, 1e307, 0]}, "not finite"),
    ],
)
def test_values_beyond_the_range_are_refused(cpu, changes, words):
    assert words in cpu.refusal(duct(0), **changes)


@pytest.mark.parametrize(("precision", "speed"), [("fp32", 1e30), ("fixed16", -2550)])
def test_a_spike_between_the_samples_is_refused(cpu, precision, speed):
    spike = [f"abs(z - 0.015) < 0.001 ? {speed} : 0", 0, 0]
    changes = {"grid__cells": [2, 2, 80], "run__precision": precision, "initial__velocity": spike}
    deck = duct(0) | {"probe": []}
    assert "cell [0, 0, 1]" in cpu.run(deck, code=2, **changes).err
