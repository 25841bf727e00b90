"""--resume removes no result, and never mixes results of different inputs or outputs in silence."""

import json
import shutil
from xml.etree import ElementTree

import h5py
import meshes
import numpy as np
import pytest
import tifffile
from cases import porous, rock, stirred, tunnel
from harness import ROOT, contents
from stencil_cases import heat, traces, wave


def steps_in(folder):
    return [int(path.stem) for path in sorted(folder.glob("*.hdf"))]


def check_indexes(folder):
    files = [path.name for path in sorted(folder.glob("*.hdf"))]
    series = json.loads((folder / "series.hdf.series").read_text())["files"]
    assert [entry["name"] for entry in series] == files
    grids = ElementTree.parse(folder / "series.xmf").findall(".//Grid[@GridType='Uniform']")
    for entry, grid in zip(series, grids, strict=True):
        with h5py.File(folder / entry["name"]) as file:
            time = file["spillway"].attrs["time"]
            assert entry["time"] == float(grid.find("Time").get("Value")) == time
            geometry = [np.array(item.text.split(), float)[::-1] for item in grid.find("Geometry")]
            assert np.array_equal(
                geometry, [file["VTKHDF"].attrs[k] for k in ("Origin", "Spacing")]
            )
            listed = {
                item.text: tuple(map(int, item.get("Dimensions").split()))
                for item in grid.findall("Attribute/DataItem")
            }
            arrays = file["VTKHDF/PointData"].values()
            assert listed == {f"{entry['name']}:{a.name}": a.shape for a in arrays}


@pytest.mark.parametrize("checkpoint", [False, True])
@pytest.mark.parametrize("end", [25, 45])
def test_later_results_stay_when_the_outputs_change(cpu, checkpoint, end):
    deck = stirred(steps=40)
    deck["output"] |= {"snapshot_every": 10, "checkpoint_every": 20 * checkpoint}
    deck["view"] = [{"name": "v", "every": 10}]
    first = cpu.run(deck, output="out")
    old = first.table("probes")
    # As a run that was killed leaves it.
    (first.folder / "summary.json").unlink()
    (first.folder / "checkpoints/000000040.h5").unlink(missing_ok=True)

    deck["run"]["steps"] = end
    deck["output"] = {"snapshot_every": 100, "monitor_every": 7}
    deck["view"][0]["every"] = 100
    deck["probe"][0]["name"] = "new"
    new, whole = cpu.run(deck, "--resume", output="out").table("probes"), cpu.run(deck)
    assert first.summary["state_checksum"] == whole.summary["state_checksum"]
    for series in ("snapshots", "views/v"):
        assert steps_in(first.folder / series) == sorted([10, 20, 30, 40, end])
        check_indexes(first.folder / series)
    added = {k: v[3 * checkpoint :] for k, v in whole.table("probes").items()}
    assert list(new["step"]) == sorted({*old["step"], *added["step"]})
    for table in (old, added):
        rows = np.isin(new["step"], table["step"])
        assert all(np.array_equal(new[column][rows], table[column]) for column in table)


def test_results_of_unknown_physics_are_not_mixed_with_new_ones(cpu):
    folder = cpu.run(stirred(), output="out").folder
    (folder / "physics.json").unlink()
    before = contents(folder)
    assert "physics.json" in cpu.run(stirred(steps=50), "--resume", output="out", code=2).err
    assert contents(folder) == before


def test_a_replay_that_stops_early_keeps_the_traces_and_the_summary(cpu):
    deck = wave(cpu.folder, cells=(9, 9, 9), faces="periodic")
    first = cpu.run(deck, output="out", run__steps=400)
    recorded, summary = traces(first), first.summary
    deck["run"]["steps"] = 500
    stopped = cpu.run(deck, "--resume", output="out", env={"SLURM_JOB_END_TIME": "1"}, code=75)
    assert stopped.summary["steps"] < 400
    assert np.array_equal(traces(stopped), recorded)
    assert json.loads((first.folder / "summary.earlier.json").read_text()) == summary
    resumed, whole = cpu.run(deck, "--resume", output="out"), cpu.run(deck)
    assert resumed.bits == whole.bits
    assert np.array_equal(traces(resumed), traces(whole))
    assert not (first.folder / "summary.earlier.json").exists()


def test_an_earlier_end_keeps_the_surface_and_the_means(cpu):
    deck = tunnel(cpu.folder, steps=30)
    deck["output"]["snapshot_every"] = 20
    first = cpu.run(deck, output="out")
    (first.folder / "summary.json").unlink()
    kept = [first.folder / "surface.vtp", first.folder / "snapshots/000000020.hdf"]
    before = [path.read_bytes() for path in kept]
    resumed = cpu.run(deck, "--resume", output="out", run__steps=20, output__average_from=0.1)
    assert [path.read_bytes() for path in kept] == before
    assert "surface.vtp is kept" in resumed.err
    assert "snapshots: an earlier run" in resumed.err


def test_a_table_that_is_not_ours_is_left_alone(cpu):
    table = cpu.run(stirred(), output="out").folder / "monitor.csv"
    table.write_text(saved := table.read_text().replace(",", ";"))
    assert "monitor.csv" in cpu.run(stirred(steps=50), "--resume", output="out", code=2).err
    assert table.read_text() == saved


def with_mesh(folder, changed):
    deck = stirred()
    deck["body"] = [meshes.body(folder, meshes.box([1.05] * 3, [1.95 + 0.01 * changed] * 3))]
    return deck, "body.0.file"


def with_field(folder, changed):
    """More than one block of the checksum, and a change in the last."""
    values = np.ones((60, 100, 100))
    values[-1, -1, -1] += changed
    np.save(folder / "field.npy", values)
    deck = heat((100, 100, 60), "periodic", varying=False, source=False)
    deck["initial"]["temperature"] = {"file": folder / "field.npy"}
    return deck, "initial.temperature.file"


def with_wavelet(folder, changed):
    np.savetxt(folder / "wavelet.csv", [0, 1 + changed, 0])
    deck = wave(folder)
    wavelet = {"file": folder / "wavelet.csv", "interval": 0.01}
    deck["source"] = [{"position": [50, 50, 50], "wavelet": wavelet}]
    return deck, "source.0.wavelet.file"


def with_slices(folder, changed):
    pores = porous((6, 8, 8)).astype("u1")
    pores[:, 0] = 1
    pores[3, 4, 4] = changed
    for z, plane in enumerate(pores):
        tifffile.imwrite(folder / f"{folder.name}_{z}.tif", plane)
    table = {"image": folder, "pore": 1, "voxel_size": 1.0}
    return {"run": {"solver": "lbm"}, "permeability": table}, "permeability.image"


@pytest.mark.parametrize("make", [with_mesh, with_field, with_wavelet, with_slices])
def test_an_input_may_move_but_not_change(cpu, make):
    decks = {}
    for name in ("first", "moved", "changed"):
        (cpu.folder / name).mkdir()
        decks[name], key = make(cpu.folder / name, name == "changed")
    options = {"output": "out", "output__checkpoint_every": 2, "code": 5 * (make is with_slices)}
    folder = cpu.run(decks["first"], run__steps=2, ranks=2, **options).folder
    for _ in range(2):
        before = contents(folder)
        refused = cpu.run(decks["changed"], "--resume", output="out", code=2)
        assert f"the content of {key} has changed" in refused.err
        assert contents(folder) == before
        (folder / "physics.json").write_text("")  # The checkpoint knows too.
    assert "resuming" in cpu.run(decks["moved"], "--resume", run__steps=4, **options).out


def test_a_changed_image_is_noticed_along_all_axes(cpu):
    deck = rock(cpu.folder, porous(), axis="all")
    cpu.run(deck, output="out", run__steps=2, code=5)
    rock(cpu.folder, porous(seed=2))
    assert "content of permeability.image" in cpu.run(deck, "--resume", output="out", code=2).err


@pytest.mark.parametrize("has_record", [True, False])
def test_a_moved_probe_gets_new_columns_and_a_lasting_warning(cpu, has_record):
    deck = heat()
    deck["output"]["checkpoint_every"] = 10
    folder = cpu.run(deck, output="out", run__steps=10).folder
    if not has_record:
        (folder / "outputs.json").unlink()
    moved = {"probe__p__position": [1, 1, 1], "run__steps": 20}
    cpu.run(deck, "--resume", output="out", **moved)
    back = cpu.run(deck, "--resume", output="out", run__steps=30)
    assert sum("probe 'p' has moved" in warning for warning in back.summary["warnings"]) == 1
    here = cpu.run(deck, run__steps=30).table("probes")["p.temperature"]
    there = cpu.run(deck, **moved).table("probes")["p.temperature"]
    here[3] = np.nan
    expected = [np.nan, np.nan, *there[2:], np.nan, np.nan]
    assert np.array_equal(back.table("probes")["p.temperature"], here, equal_nan=True)
    assert np.array_equal(back.table("probes")["p~2.temperature"], expected, equal_nan=True)


def test_the_indexes_describe_each_file_after_the_outputs_change(cpu):
    deck = stirred(steps=20)
    deck["output"] |= {"snapshot_every": 10, "checkpoint_every": 20}
    deck["view"] = [{"name": "v", "fields": ["pressure"], "every": 10}]
    folder = cpu.run(deck, output="out").folder
    frames = {path: path.read_bytes() for path in folder.rglob("*.hdf")}
    (folder / "snapshots/000000030.hdf.tmp.locktest.0").touch()
    deck["view"][0] |= {"fields": ["velocity"], "stride": 2, "region": [[1, 1, 1], [3, 2, 4]]}
    resumed = cpu.run(deck, "--resume", output="out", run__steps=40, output__average_from=0.3)
    assert any("view 'v' has changed" in warning for warning in resumed.summary["warnings"])
    assert all(path.read_bytes() == content for path, content in frames.items())
    assert "mean_velocity" in resumed.snapshot()
    assert not list(folder.rglob("*.tmp*"))
    for series in ("snapshots", "views/v"):
        assert steps_in(folder / series) == [10, 20, 30, 40]
        check_indexes(folder / series)


def test_a_released_folder_resumes_without_a_warning(cpu):
    saved = ROOT / "tests/data/format1"
    shutil.copytree(saved / "results", cpu.folder / "out")
    resumed = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=8)
    assert resumed.summary["warnings"] == cpu.run(saved / "deck.toml").summary["warnings"]
    check_indexes(resumed.folder / "snapshots")
