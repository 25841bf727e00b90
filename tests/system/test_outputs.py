"""What a run writes, and that ParaView reads it rightly."""

import json
import os
import pty
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from cases import stirred
from harness import environment


def ramp(cells):
    """Each component grows along its own axis, so a swapped axis shows."""
    return {
        "run": {"solver": "lbm", "steps": 0, "time_step": 1e-3},
        "grid": {"cells": cells, "spacing": 0.5, "origin": [1, -2, 3]},
        "fluid": {"viscosity": 10.0},
        "initial": {"velocity": ["x", "2*y", "3*z"], "pressure": "x + y + z"},
        "output": {"snapshot_every": 2},
    }


def test_summary(cpu):
    summary = cpu.run(stirred()).summary
    expected = {"status": "finished", "steps": 37, "cells": [19, 11, 23], "backend": "cpu"}
    expected |= {"memory_mode": "resident", "ranks": 1, "halo": "none", "results": {}}
    assert expected.items() <= summary.items()
    assert summary["state_bytes"] == 19 * 11 * 23 * 41
    assert summary["time"] == pytest.approx(37 * 0.05 * 0.25)
    assert summary["mlups"] > 0


def test_rows_fall_on_their_steps_and_on_the_last(cpu):
    deck = stirred(steps=12)
    assert list(cpu.run(deck).table("probes")["step"]) == [0, 5, 10, 12]
    timed = cpu.run(deck, run__time_step=0.01, output__monitor_interval=0.025, run__end_time=0.07)
    assert list(timed.table("monitor")["step"]) == [0, 3, 5, 7]


def test_probes_interpolate_and_keep_their_names(cpu):
    deck = ramp([6, 5, 4])
    deck["probe"] = [{"name": 'a,"b"', "position": [2.1, -0.9, 3.8]}]
    probes = cpu.run(deck).table("probes")
    values = [
        probes[f'a,"b".{name}'][0]
        for name in ("velocity_x", "velocity_y", "velocity_z", "pressure")
    ]
    assert values == pytest.approx([2.1, -1.8, 11.4, 5.0], rel=1e-6)


def test_a_snapshot_holds_its_units_and_a_deck_that_runs(cpu):
    result = cpu.run(stirred(), output__snapshot_every=100, fluid__viscosity=0.07, output="a:b c")
    with h5py.File(result.folder / "snapshots/000000037.hdf") as file:
        assert file["VTKHDF/PointData/velocity"].attrs["units"] == b"m/s"
        deck = file["spillway/deck"][()].decode()
    assert cpu.run(deck).bits == result.bits


def test_equal_runs_write_equal_files(cpu):
    deck = cpu.deck(stirred())
    options = {"output__snapshot_every": 20, "output__checkpoint_every": 20}
    first = cpu.run(deck, **options).folder
    time.sleep(1)  # HDF5 counts whole seconds.
    second = cpu.run(deck, **options).folder
    files = [path.relative_to(first) for path in first.glob("*/*")]
    assert {file.parent.name for file in files} == {"snapshots", "checkpoints"}
    for file in files:
        assert (first / file).read_bytes() == (second / file).read_bytes(), file


@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
def test_paraview_reads_axes_origin_and_times(cpu):
    shapes = [[6, 5, 4], [6, 5, 1], [6, 1, 4], [1, 5, 4]]
    folders = [cpu.run(ramp(cells)).folder for cells in shapes]
    folders.append(cpu.run(ramp(shapes[0]), run__steps=5).folder)
    files = [
        f / "snapshots" / name for f in folders for name in ("series.hdf.series", "series.xmf")
    ]
    script = Path(__file__).with_name("paraview_reader.py")
    # ParaView embeds the system's Python, and finds its library through PATH.
    env = {**environment(), "PATH": "/usr/bin:" + os.environ["PATH"]}
    subprocess.run(
        ["pvpython", script, cpu.folder / "seen.json", *files], env=env, check=True, timeout=300
    )
    seen = json.loads((cpu.folder / "seen.json").read_text())

    for cells, image in zip(np.repeat(shapes, 2, axis=0), seen, strict=False):
        assert image["dimensions"] == [max(n, 2) for n in cells]
        points = np.array(image["points"])
        assert points[0] == pytest.approx([1.25, -1.75, 3.25])
        centres = np.minimum(points, points[0] + 0.5 * (cells - 1))
        assert np.array(image["velocity"]) == pytest.approx(centres * [1, 2, 3], rel=1e-6)
    for image in seen[-2:]:
        assert image["times"] == pytest.approx([2e-3, 4e-3, 5e-3])


def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(cpu):
    deck = cpu.deck(stirred(steps=10**9))
    log = cpu.run(deck, run__wall_time="0:00:04", code=75).out
    assert " left" in log
    assert "\r" not in log
    assert "\033" not in log

    reader, terminal = pty.openpty()
    command = cpu.command("run", deck, "--output", cpu.folder / "t", run__wall_time="0:00:01")
    subprocess.run(command, stdout=terminal, env=environment(), check=False, timeout=60)
    screen = os.read(reader, 65536).decode()
    assert "\r[" in screen
    assert "MLUPS, " in screen


def test_trace_shows_the_three_lanes(either):
    path = either.folder / "trace.json"
    either.run(
        stirred(walls="box"), "--trace", path, memory__mode="streamed", memory__slab_planes=4
    )
    events = json.loads(path.read_text())["traceEvents"]
    lanes = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    spans = [e for e in events if e["ph"] == "X"]
    expected = {("fetch", "upload"), ("level", "compute"), ("release", "download")}
    assert expected <= {(e["name"], lanes[e["tid"]]) for e in spans}
    assert sum(e["args"]["planes"] for e in spans if e["name"] == "level") == 37 * 23
    assert all(e["ts"] >= 0 and e["dur"] >= 0 for e in spans)


def test_a_run_outlives_the_folder_that_it_was_started_in(cpu):
    deck = stirred()
    deck["output"] |= {"snapshot_every": 20, "checkpoint_every": 20}
    leave = ["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh"]
    result = cpu.run(deck, prefix=leave)
    assert np.array_equal(result.snapshot()["pressure"], cpu.run(deck).snapshot()["pressure"])
