"""Checkpoints, stops, kills and full disks."""

import os
import random
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from cases import porous, rock, stirred
from harness import ROOT, Result, children, contents, wait_for


def checkpointed(**options):
    deck = stirred(**options)
    deck["output"]["checkpoint_every"] = 10
    return deck


def checkpoints(folder):
    return sorted((folder / "checkpoints").glob("*.h5"))


def flip_byte(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


def test_resume_on_other_ranks_and_modes(either):
    deck = checkpointed()
    either.run(deck, output="out", run__steps=13, ranks=2)
    either.run(deck, "--resume", output="out", run__steps=25, memory__mode="streamed")
    resumed = either.run(deck, "--resume", output="out", ranks=3, memory__mode="unified")
    assert "000000025.h5" in resumed.out
    assert resumed.bits == either.run(deck).bits
    assert [path.name for path in checkpoints(resumed.folder)] == ["000000030.h5", "000000037.h5"]


def test_resume_on_the_other_back_end(cpu, gpu):
    deck, folder = checkpointed(), cpu.folder / "out"
    cpu.run(deck, output=folder, run__steps=13)
    gpu.run(deck, "--resume", output=folder, run__steps=25)
    assert cpu.run(deck, "--resume", output=folder).bits == cpu.run(deck).bits


def test_a_finished_run_is_left_untouched(cpu):
    for deck in (stirred(), rock(cpu.folder, porous())):
        result = cpu.run(deck, "--resume")
        before = contents(result.folder)
        assert "nothing to do" in cpu.run(deck, "--resume", output=result.folder).out
        assert contents(result.folder) == before


def test_a_tighter_tolerance_goes_on_from_the_checkpoint(cpu):
    deck = rock(cpu.folder, porous((60, 12, 12), 0.6, seed=4), tolerance=1e-5)
    deck["output"] = {"checkpoint_every": 730, "monitor_every": 70}
    loose = cpu.run(deck, output="out", permeability__tolerance=0.1).summary["steps"]
    resumed = cpu.run(deck, "--resume", output="out", ranks=2)
    assert resumed.summary["steps"] > loose
    assert resumed.bits == cpu.run(deck).bits


def test_a_change_to_the_physics_is_refused_by_name(cpu):
    deck = checkpointed()
    deck["parameters"] = {"lift": 1}
    deck["initial"]["pressure"] = "lift * x"
    folder = cpu.run(deck, output="out", run__steps=10).folder
    for remove in ([], ["physics.json"]):
        for name in remove:
            (folder / name).write_text("")
        before = contents(folder)
        for key, value, named in [
            ("fluid__viscosity", 0.06, "fluid.viscosity was 0.05 and is now 0.06"),
            ("fluid__density", 2, "fluid.density"),
            ("parameters__lift", 2, "lift = 2"),
            ("boundary__x", "wall", "boundary.x"),
        ]:
            assert named in cpu.run(deck, "--resume", output="out", code=2, **{key: value}).err
        assert contents(folder) == before
    cpu.run(deck, "--resume", output="out", fluid__density=1, fluid__viscosity="1/20")


def test_an_image_may_move_but_not_change(cpu):
    pores = porous()
    cpu.run(rock(cpu.folder, pores), output="out", run__steps=10, code=5)
    changed = rock(cpu.folder, porous(seed=2))
    assert "image" in cpu.run(changed, "--resume", output="out", code=2).err
    assert "resuming" in cpu.run(rock(cpu.folder, pores, "moved.npy"), "--resume", output="out").out


def test_new_probes_get_new_columns(cpu):
    deck = checkpointed()
    cpu.run(deck, output="out", run__steps=10)
    probes = cpu.run(deck, "--resume", output="out", probe__low__name="new").table("probes")
    whole = cpu.run(deck).table("probes")
    assert np.array_equal(probes["high.pressure"], whole["high.pressure"])
    assert np.array_equal(
        np.fmax(probes["low.pressure"], probes["new.pressure"]), whole["low.pressure"]
    )


@pytest.mark.parametrize("damage", ["truncated", "empty", "state", "deck", "metadata"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(cpu, damage):
    deck = checkpointed()
    newest = checkpoints(cpu.run(deck, output="out", run__steps=20).folder)[-1]
    with h5py.File(newest) as file:
        offsets = {"state": file["state/moments"].id.get_offset() + 150_000, "metadata": 60}
        offsets["deck"] = file["spillway/deck"].id.get_offset() + 5
    if damage in offsets:
        flip_byte(newest, offsets[damage])
    else:
        os.truncate(newest, newest.stat().st_size - 1 if damage == "truncated" else 0)
    resumed = cpu.run(deck, "--resume", output="out", ranks=2 if damage == "state" else 1)
    assert "damaged checkpoint" in resumed.err
    assert "000000010.h5" in resumed.out
    assert resumed.bits == cpu.run(deck).bits


def test_no_good_checkpoint_touches_nothing(cpu):
    folder = cpu.run(checkpointed(), output="out", run__steps=20).folder
    for path in checkpoints(folder):
        flip_byte(path, path.stat().st_size // 2)
    before = contents(folder)
    assert "nothing was changed" in cpu.run(checkpointed(), "--resume", output="out", code=2).err
    assert contents(folder) == before


def test_a_checkpoint_from_the_future_is_refused(cpu):
    folder = cpu.run(checkpointed(), output="out", run__steps=20).folder
    with h5py.File(checkpoints(folder)[-1], "r+") as file:
        file["spillway"].attrs["format_version"] = 99
    assert "newer spillway" in cpu.run(checkpointed(), "--resume", output="out", code=2).err


def test_format_1_still_opens(cpu):
    saved = ROOT / "tests/data/format1"
    shutil.copytree(saved / "results", cpu.folder / "out")
    resumed = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=9)
    assert "000000004.h5" in resumed.out
    assert resumed.bits == cpu.run(saved / "deck.toml", run__steps=9).bits
    assert "000000004.hdf" in (resumed.folder / "snapshots/series.hdf.series").read_text()


def test_format_2_still_opens(cpu):
    saved = ROOT / "tests/data/format2"
    shutil.copytree(saved / "results", cpu.folder / "out")
    resumed = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=25)
    assert "000000020.h5" in resumed.out
    (*state, tables), (*expected, whole) = (
        resumed.bits,
        cpu.run(saved / "deck.toml", run__steps=25).bits,
    )
    # The saved run has no such table, so it starts at the resume.
    assert (
        tables.pop("heat_flows.csv").splitlines()[-1]
        == whole.pop("heat_flows.csv").splitlines()[-1]
    )
    assert (state, tables) == (expected, whole)


@pytest.mark.parametrize(
    ("how", "ranks"), [("SIGUSR1", 1), ("SIGINT", 1), ("SIGUSR1", 2), ("SIGINT", 3)]
)
def test_a_signal_stops_with_a_checkpoint(either, how, ranks):
    deck, folder = stirred(steps=10**9, walls="box"), either.folder / "out"
    process = either.start(deck, output="out", ranks=ranks)
    wait_for((folder / "monitor.csv").exists)
    if ranks == 2 and either.backend == "cpu":
        process.send_signal(signal.SIGUSR1)  # mpirun passes it on.
    else:
        os.kill(max(children(process), default=process.pid), getattr(signal, how))  # One rank.
    assert how in process.communicate(timeout=60)[1]
    assert process.returncode == 75
    summary = Result(folder).summary
    assert summary["status"] == "stopped"
    end = summary["steps"] + 12
    resumed = either.run(deck, "--resume", output="out", run__steps=end)
    assert "resuming" in resumed.out
    assert resumed.bits == either.run(deck, run__steps=end).bits


def test_wall_time_and_the_job_end_stop_the_run(cpu):
    deck = stirred(steps=10**9, walls="box")
    assert "wall time" in cpu.run(deck, run__wall_time="00:00:01", code=75).err
    result = cpu.run(deck, env={"SLURM_JOB_END_TIME": str(int(time.time()) + 1)}, code=75)
    assert len(checkpoints(result.folder)) == 1


def test_kills_at_random_moments_lose_nothing(cpu):
    chance = random.Random(5)
    deck = stirred((48, 40, 44), "box", steps=600)
    deck["output"] = {"monitor_every": 3, "checkpoint_every": 14, "snapshot_every": 90}
    folder, mid_write = cpu.folder / "out", 0
    for attempt in range(10):
        seen = checkpoints(folder)
        process = cpu.start(deck, "--resume", output="out", ranks=1 + attempt % 3)
        wait_for(lambda p=process, old=seen: checkpoints(folder) != old or p.poll() is not None)
        ranks = children(process)
        if attempt % 2:
            wait_for(lambda p=process: any(folder.glob("*/*.h*.tmp")) or p.poll() is not None)
        else:
            time.sleep(chance.uniform(0, 0.05))
        # One rank dies; its launcher must end the others.
        if process.poll() is None:
            os.kill(chance.choice(ranks or [process.pid]), signal.SIGKILL)
        process.communicate(timeout=60)
        mid_write += any(folder.glob("*/*.tmp"))
    assert mid_write > 0
    resumed, whole = cpu.run(deck, "--resume", output="out"), cpu.run(deck)
    assert resumed.bits == whole.bits
    assert not list(folder.rglob("*.tmp"))
    for index in range(7):
        assert np.array_equal(
            resumed.snapshot(index=index)["velocity"], whole.snapshot(index=index)["velocity"]
        )


def test_two_runs_cannot_share_a_folder(cpu):
    deck = stirred(steps=10**9, walls="box")
    process = cpu.start(deck, output="out")
    try:
        wait_for((cpu.folder / "out/monitor.csv").exists)
        assert "another run" in cpu.run(deck, "--overwrite", output="out", code=2).err
    finally:
        process.kill()
        process.communicate()
    cpu.run(deck, "--overwrite", output="out", run__steps=1)


def test_ranks_do_not_outlive_their_launcher(cpu):
    deck = stirred(steps=10**9, walls="box")
    process = cpu.start(deck, output="out", ranks=2)
    wait_for((cpu.folder / "out/monitor.csv").exists)
    process.kill()
    process.wait()
    assert cpu.run(deck, "--resume", output="out", run__steps=1).summary["steps"] == 1


def test_a_viewer_does_not_stop_the_run(cpu):
    deck = checkpointed()
    deck["output"]["snapshot_every"] = 10
    folder = cpu.run(deck, output="out", run__steps=20).folder
    with h5py.File(checkpoints(folder)[-1]), h5py.File(folder / "snapshots/000000020.hdf", "r+"):
        assert "000000020.h5" in cpu.run(deck, "--resume", output="out").out
        cpu.run(deck, "--overwrite", output="out")


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_full_disk_exits_4_and_keeps_the_last_checkpoint(cpu, ranks):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("cannot mount a small disk")
    (cpu.folder / "disk").mkdir()
    script = 'mount -t tmpfs -o size=580k none disk && "$@"; code=$?; cp -r disk/out .; exit $code'
    prefix = ["unshare", "-rm", "sh", "-c", script, "sh"]
    full = cpu.run(checkpointed(), output="disk/out", ranks=ranks, prefix=prefix, code=4)
    assert full.err.count("free some space") == 1
    saved = Result(cpu.folder / "out")
    assert saved.summary["status"] == "failed"
    assert [path.name for path in checkpoints(saved.folder)] == ["000000010.h5", "000000020.h5"]
    assert cpu.run(checkpointed(), "--resume", output="out").bits == cpu.run(checkpointed()).bits


def test_a_write_that_fails_midway_exits_4(cpu):
    cpu.run(checkpointed(), output="out", run__steps=10)
    cpu.run(checkpointed(), "--resume", output="out", prefix=["prlimit", "--fsize=100000"], code=4)
    assert [path.name for path in (cpu.folder / "out/checkpoints").iterdir()] == ["000000010.h5"]
