"""spillway_post as a library: planes, tables, traces, xarray and extracts hold the right values."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import Result, contents, environment
from post_harness import cooling, post, ramp, refusal, shot

from spillway_post import InputError, Run, grid, table
from spillway_post.plane import Cut


@pytest.mark.parametrize("cells", [(6, 5, 4), (6, 5, 1), (6, 1, 4), (1, 5, 4)])
def test_a_plane_lies_where_it_says(cpu, cells):
    snapshot = Run(cpu.run(ramp(cells)).folder).series().pick()
    plane = Cut("pressure").of(snapshot)
    assert plane.normal == (cells.index(1) if 1 in cells else 2)
    across, up = (plane.grid.centres(axis) for axis in plane.axes)
    assert plane.values.shape == (cells[plane.axes[1]], cells[plane.axes[0]])
    exact = across + up[:, None] + plane.grid.first[plane.normal]
    assert plane.values == pytest.approx(exact, rel=1e-5)


def test_components_magnitudes_regions_and_thinning(cpu):
    snapshot = Run(cpu.run(ramp()).folder).series().pick()
    cut = {"normal": "y", "position": -0.7, "region": {"x": (1.7, 3.3), "z": (3, 3.5)}}
    x = np.array([[1.75, 2.25, 2.75, 3.25]])
    assert Cut("velocity_x", **cut).of(snapshot).values == pytest.approx(x)
    assert Cut("velocity_x", **cut).of(snapshot, 2).values == pytest.approx(x[:, ::2])
    speed = np.sqrt(x**2 + 1.5**2 + 9.75**2)
    assert Cut("velocity", **cut).of(snapshot).values == pytest.approx(speed)


def test_snapshots_are_picked_by_step_or_time(cpu):
    series = Run(cpu.run(cooling()).folder).series()
    assert [series.pick(time=t).step for t in (-1, 0.6, 0.65, 9)] == [125, 250, 375, 500]
    assert (series.pick().step, series.pick(step=250).time) == (500, 0.5)
    with pytest.raises(InputError, match="the nearest is 250"):
        series.pick(step=260)


def test_a_table_may_be_half_written_resumed_and_long(tmp_path, monkeypatch):
    path = tmp_path / "probes.csv"
    rows = "".join(f"{step},{step / 2},{step if step else ''}\n" for step in range(1000))
    path.write_text('step,time,"\'=a,""b"""\n' + rows + "1000,500,1")
    whole = table.read_table(path)
    np.testing.assert_array_equal(whole['=a,"b"'], [np.nan, *range(1, 1000)])
    monkeypatch.setattr(table, "MOST_ROWS", 100)
    thinned = table.read_table(path)
    assert list(thinned["step"]) == [*range(0, 1000, 16), 999]
    assert "one row in 16" in thinned.notes[0]
    path.write_text("step,time,a\n0,0,1\n1\n")
    with pytest.raises(InputError, match=r"probes\.csv:3: is not 3 numbers"):
        table.read_table(path)


@pytest.mark.parametrize("interval", [0.004, 0.0012345])
def test_traces_equal_segyio(cpu, interval):
    segyio = pytest.importorskip("segyio")
    folder = cpu.run(shot(cpu.folder), receivers__interval=interval).folder
    gather = Run(folder).gather
    assert gather.interval == pytest.approx(interval, rel=1e-12)
    with segyio.open(folder / "traces.sgy", ignore_geometry=True) as file:
        assert file.trace.raw[:].any()
        np.testing.assert_array_equal(gather.read(range(gather.traces)), file.trace.raw[:])


def test_xarray_indexes_as_numpy_does(cpu):
    result = cpu.run(ramp(), run__steps=5)
    lazy = Run(result.folder).to_xarray()
    assert list(lazy.step) == [2, 4, 5]
    assert list(lazy.y) == [-1.75, -1.25, -0.75, -0.25, 0.25]
    assert lazy.velocity.units == "m/s"
    whole = np.stack([result.snapshot(index=i)["velocity"] for i in range(3)])
    eager = lazy.velocity.copy(data=whole)
    for key in (
        {},
        {"time": -1, "z": 2, "component": 1},
        {"x": [5, 0, 1, 1, 3], "y": slice(None, None, -2), "component": [2, 0]},
        {"time": [0, 2], "z": [0, 1, 3], "x": slice(1, 1)},
        {"time": 0, "z": 1, "y": 2, "x": 3, "component": 0},
    ):
        np.testing.assert_array_equal(lazy.velocity.isel(key).values, eager.isel(key).values)


def test_a_file_that_a_notebook_holds_open_can_be_read(cpu):
    folder = cpu.run(cooling()).folder
    with h5py.File(folder / "snapshots/000000500.hdf") as file:
        last = Run(folder).to_xarray().temperature[-1]
        np.testing.assert_array_equal(last, file["VTKHDF/PointData/temperature"][:1])


@pytest.mark.parametrize("tile_cells", [2, 7, 1000])
def test_an_extract_equals_the_solvers_own_view(cpu, monkeypatch, tile_cells):
    monkeypatch.setattr(grid, "TILE_CELLS", tile_cells)
    view = {"name": "v", "region": [[1.6, -2, 3.6], [4, 0.5, 5]], "stride": [2, 1, 2]}
    result = cpu.run(ramp(view=[view]))
    folder = cpu.folder / "small"
    options = "--region", "x=1.6:4,z=3.6:5", "--stride", "2,1,2"
    post("extract", result.folder, "--all", *options, "-o", folder)
    assert Run(folder).series().pick().grid == Run(result.folder).series("v").pick().grid
    for name, values in result.snapshot("views/v").items():
        np.testing.assert_array_equal(Result(folder).snapshot(".")[name], values)


def test_an_extract_replaces_nothing_and_keeps_small(cpu, capsys):
    folder = cpu.run(ramp()).folder
    before = contents(cpu.folder)
    snapshot = folder / "snapshots/000000000.hdf"
    assert "never replaced" in refusal(capsys, "extract", folder, "-o", snapshot)
    assert "--stride" in refusal(capsys, "extract", folder, "--limit", "1e-6")
    assert "pressure, velocity" in refusal(capsys, "extract", folder, "--fields", "speed")
    assert contents(cpu.folder) == before


@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
def test_paraview_opens_extracts(cpu):
    folder = cpu.run(ramp()).folder
    regions = ["x=2:4", "x=2.25", "y=-0.75", "z=4.25"]
    files = [cpu.folder / f"part {index}.hdf" for index in range(4)]
    for region, file in zip(regions, files, strict=True):
        post("extract", folder, "--region", region, "--stride", "2,2,1", "-o", file)
    post("extract", cpu.run(ramp(), run__steps=4).folder, "--all", "-o", cpu.folder / "all")
    script, seen = Path(__file__).with_name("paraview_reader.py"), cpu.folder / "seen.json"
    command = ["pvpython", script, seen, *files, cpu.folder / "all/series.hdf.series"]
    env = {**environment(), "PATH": "/usr/bin:" + os.environ["PATH"]}
    subprocess.run(command, env=env, check=True, timeout=120)
    *parts, series = json.loads(seen.read_text())
    assert [part["dimensions"] for part in parts] == [[2, 3, 4], [2, 3, 4], [3, 2, 4], [3, 3, 2]]
    for flat, part in enumerate(parts, -1):
        points = np.array(part["points"])
        if flat >= 0:
            points[:, flat] = points[0, flat]
        assert part["velocity"] == pytest.approx(points * [1, 2, 3], rel=1e-6)
    assert series["times"] == [0.002, 0.004]
