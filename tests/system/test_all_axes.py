"""Permeability with axis = "all"."""

import signal

import numpy as np
import pytest
from cases import porous, rock
from harness import Result, contents, wait_for

PORES = porous((13, 11, 12), 0.6)


def test_each_axis_equals_its_own_run(either):
    deck = rock(either.folder, PORES, axis="all")
    whole = either.run(deck)
    singles = {axis: either.run(deck, permeability__axis=axis) for axis in "xyz"}
    assert whole.results == {axis: single.results for axis, single in singles.items()}
    assert whole.summary["status"] == "finished"
    assert whole.summary["steps"] == sum(single.summary["steps"] for single in singles.values())
    for axis, single in singles.items():
        assert Result(whole.folder / f"axis_{axis}").bits == single.bits
        assert f"{single.results['permeability_md']:.5g} mD" in whole.out.split("\n\n")[-1]
    assert either.plan(deck)["steps"] == sum(
        either.plan(deck, permeability__axis=axis)["steps"] for axis in "xyz"
    )


def test_the_tensor_of_a_slanted_slit(cpu):
    """No fluid crosses the walls, so whatever drives it, the mean flow lies in their plane. For a
    slit of width h that takes a share f of the volume, K = f h^2 / 12 in that plane."""
    _, y, x = np.indices((1, 32, 64))
    deck = rock(cpu.folder, (x - 2 * y) % 64 < 44, axis="all", periodic=True, tolerance=1e-4)
    results = cpu.run(deck).results
    tensor = np.array(results["permeability_tensor_m2"])
    assert list(tensor.diagonal()) == [results[axis]["permeability_m2"] for axis in "xyz"]
    normal = np.array([1, -2, 0]) / np.sqrt(5)
    in_plane = 44 / 64 * (44 / np.sqrt(5)) ** 2 / 12
    assert tensor == pytest.approx(
        in_plane * (np.eye(3) - np.outer(normal, normal)), rel=0.03, abs=1e-4 * in_plane
    )
    assert tensor @ normal == pytest.approx(0, abs=1e-3 * in_plane)


def test_blocked_axes_give_zeros_in_the_tensor(cpu):
    pores = np.pad(np.ones((3, 5, 5), bool), [(0, 0), (0, 1), (0, 1)])
    results = cpu.run(rock(cpu.folder, pores, axis="all", periodic=True)).results
    along = results["z"]["permeability_m2"]
    assert along > 0
    assert results["permeability_tensor_m2"] == pytest.approx(np.diag([0, 0, along]), abs=1e-6)


def test_a_stopped_run_goes_on_from_its_axis(cpu):
    deck = rock(cpu.folder, porous((14, 14, 14), 0.6), axis="all", periodic=True)
    process = cpu.start(deck, output="out")
    wait_for((cpu.folder / "out/axis_y/monitor.csv").exists)
    process.send_signal(signal.SIGUSR1)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 75
    stopped = Result(cpu.folder / "out")
    assert stopped.summary["status"] == "stopped"
    assert stopped.results["x"]["converged"]

    done = contents(cpu.folder / "out/axis_x")
    assert "--resume" in cpu.run(deck, output="out", code=2).err
    assert cpu.run(deck, "--resume", output="out").bits == cpu.run(deck).bits
    assert contents(cpu.folder / "out/axis_x") == done

    done = contents(cpu.folder / "out")
    assert "nothing to do" in cpu.run(deck, "--resume", output="out").out
    refused = cpu.run(deck, "--resume", output="out", permeability__axis="x", code=2)
    assert "permeability.axis was all" in refused.err
    assert contents(cpu.folder / "out") == done


def test_no_axis_starts_once_the_time_is_up(cpu):
    deck = rock(cpu.folder, PORES, axis="all")
    late = {"output": "out", "run__steps": 1, "env": {"SLURM_JOB_END_TIME": "1"}}
    first = cpu.run(deck, "--resume", code=75, **late)
    assert "before axis y" in first.err
    assert (first.summary["status"], list(first.results)) == ("stopped", ["x"])
    assert "before axis z" in cpu.run(deck, "--resume", code=75, **late).err
    assert list(cpu.run(deck, "--resume", code=5, **late).results) == ["x", "y", "z"]


def test_unconverged_axes_all_go_on(cpu):
    deck = rock(cpu.folder, PORES, axis="all", periodic=True)
    short = cpu.run(deck, output="out", run__steps=333, code=5, ranks=2)
    assert short.summary["status"] == "unconverged"
    early = short.bits
    assert "permeability_tensor_m2" in short.results
    assert cpu.run(deck, "--resume", output="out", run__steps=333, code=5).bits == early
    assert cpu.run(deck, "--resume", output="out").bits == cpu.run(deck).bits


def test_overwriting_removes_every_axis_but_only_for_a_good_deck(cpu):
    deck = rock(cpu.folder, PORES, axis="all")
    folder = cpu.run(deck, output="out", run__steps=3, code=5).folder
    (folder / "axis_y/notes.txt").write_text("mine")
    before = contents(folder)
    cpu.run(deck, "--overwrite", output="out", memory__device_budget=100, code=2)
    cpu.run(deck, "--resume", output="out", memory__device_budget=100, code=2)
    cpu.run(deck, "--overwrite", "--trace", "trace.json", output="out", code=2)
    assert contents(folder) == before
    cpu.run(deck, "--overwrite", output="out", permeability__axis="z")
    assert [path.name for path in folder.glob("axis_*/*")] == ["notes.txt"]
