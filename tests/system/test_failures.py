"""A failure or a signal on one rank of several ends them all, soon and with nothing lost."""

import json
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import h5py
import meshes
import numpy as np
import pytest
from cases import stirred
from harness import MPIRUN, PROGRAM, Result, children, contents, read_table, wait_for

FAILING_FILES = PROGRAM.parent / "tests" / "libfailing_files.so"
SLOW = "0.001*(" + "+".join(f"sin({i}*x+y*z)" for i in range(1, 501)) + ")"


def published(folder):
    """The content of every result. Reading it shows that no file is cut short."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if path.suffix in (".hdf", ".h5"):
            with h5py.File(path) as file:
                group = file["state" if path.suffix == ".h5" else "VTKHDF/PointData"]
                found[name] = {key: array[...].tobytes() for key, array in group.items()}
        elif path.suffix in (".json", ".series"):
            json.loads(path.read_text())
        elif path.suffix == ".xmf":
            ElementTree.parse(path)
        elif path.suffix == ".csv":
            read_table(path)
            found[name] = path.read_text().splitlines(keepends=True)
        elif path.suffix == ".vtp":
            assert path.read_bytes().endswith(b"</VTKFile>\n")
    return found


def is_worth_failing(operation, logged):
    """To save time, this leaves out calls that repeat the code of others or cannot matter."""
    rank, call, name = operation.split(maxsplit=2)
    if name.startswith(("out/forces.csv", "out/views/v/series", "out/views/v/000000002")):
        return False
    if call == "close":
        return any(f"{rank} {write} {name}" in logged for write in ("write", "pwrite"))
    return call != "remove" or not name.endswith(".tmp")


@pytest.mark.skipif(not FAILING_FILES.exists(), reason="the target `tests` has not been built")
def test_each_file_operation_fails_in_turn(cpu):
    start = cpu.folder / "start"
    start.mkdir()
    deck = stirred((8, 8, 8), steps=4)
    del deck["probe"]
    deck["body"] = [{**meshes.body(start, meshes.box([0.7] * 3, [1.3] * 3)), "file": "body.stl"}]
    deck["view"] = [{"name": "v", "stride": 2, "every": 2}]
    deck["output"] = {f"{what}_every": 2 for what in ("monitor", "snapshot", "checkpoint")}
    cpu.run(cpu.deck(deck, "start/deck.toml"), output="start/out", run__steps=2)
    before = published(start / "out")

    def resume(name, **fault):
        folder = Path(shutil.copytree(start, cpu.folder / name)).resolve()
        settings = {"LD_PRELOAD": FAILING_FILES, "FAULT_FOLDER": folder, **fault}
        prefix = [*MPIRUN, "2", "env", *(f"{key}={value}" for key, value in settings.items())]
        words = ["run", folder / "deck.toml", "--resume", "--output", folder / "out"]
        words += ["--trace", folder / "out/trace.json"]
        return folder / "out", cpu.call(*words, prefix=prefix, code=None, timeout=30)

    folder, clean = resume("clean", FAULT_LOG=cpu.folder / "log")
    assert clean.returncode == 0, clean.stderr
    after = published(folder)
    logged = dict.fromkeys((cpu.folder / "log").read_text().splitlines())
    operations = [line for line in logged if is_worth_failing(line, logged)]
    assert {"1 pwrite out/checkpoints/000000004.h5.tmp", "1 read body.stl"} <= set(operations)

    def fail(number, operation):
        folder, done = resume(str(number), FAULT_AT=operation)
        said = f"{operation}: {done.stderr}"
        found = published(folder)
        for name, content in found.items():
            expected = after[name][: len(content)] if name.endswith(".csv") else after[name]
            assert content == expected, said
        assert all(len(found[name]) >= len(before[name]) for name in before), said
        assert not list(folder.rglob("*.h*.tmp")), said
        _, call, name = operation.split()
        if done.returncode == 0:
            # A write must never fail unnoticed. Other calls may be tried again or not matter.
            assert call not in ("write", "pwrite", "fsync", "rename", "ftruncate"), said
            assert found == after, said
            return
        is_read = not name.startswith("out") or name == "out/checkpoints/000000002.h5"
        assert done.returncode in ((2, 4) if is_read else (4,)), said
        assert done.stderr.count("error: ") == 1, said
        assert Path(name).name.removesuffix(".tmp") in done.stderr, said
        assert "MPI_ABORT" not in done.stderr, said

    with ThreadPoolExecutor(4) as pool:
        trials = [pool.submit(fail, *numbered) for numbered in enumerate(operations)]
    faults = [str(trial.exception()) for trial in trials if trial.exception()]
    assert not faults, "\n".join(faults)


def test_a_size_limit_ends_all_ranks(cpu):
    deck = stirred((80, 80, 80), steps=0)
    limit = ["prlimit", "--fsize=5000000"]  # Open MPI's shared memory is a file of 4 MB.
    full = cpu.run(deck, ranks=2, prefix=limit, code=4, timeout=60, output__snapshot_every=1)
    assert full.err.count("error: ") == 1
    assert full.summary["status"] == "failed"
    assert not list((full.folder / "snapshots").iterdir())


def test_a_rank_that_sees_another_folder(cpu):
    for rank in "01":
        (cpu.folder / rank / "out").mkdir(parents=True)
    apart = [*MPIRUN, "2", "sh", "-c", 'cd "$OMPI_COMM_WORLD_RANK" && exec "$@"', "sh"]
    words = ["run", cpu.deck(stirred()), "--output", "out"]
    refused = cpu.call(*words, prefix=apart, code=4, timeout=60, output__snapshot_every=9)
    assert "rank 1: out: is not the folder that rank 0 sees" in refused.stderr
    # Tables need only rank 0.
    assert "cannot stop with a checkpoint" in cpu.call(*words, prefix=apart, timeout=60).stderr
    assert Result(cpu.folder / "0/out").bits == cpu.run(stirred()).bits


@pytest.mark.parametrize("tasks", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_tasks_that_do_not_find_each_other_are_refused(cpu, tasks):
    assert "2 tasks" in cpu.refusal(stirred(), env={"PMI_RANK": "0", tasks: "2"})


def test_one_rank_of_mpirun_may_run_in_a_larger_job(cpu):
    result = cpu.run(stirred(), prefix=[*MPIRUN, "1", "env", "SLURM_STEP_NUM_TASKS=2"])
    assert result.summary["ranks"] == 1


def slow_to_set_up():
    deck = stirred((128, 128, 256))
    deck["initial"]["velocity"] = [SLOW, SLOW, 0]
    return deck


@pytest.mark.parametrize(("how", "ranks"), [("SIGINT", 1), ("SIGTERM", 1), ("SIGUSR1", 2)])
def test_a_signal_ends_the_set_up_and_loses_nothing(cpu, how, ranks):
    folder = cpu.run(stirred(), output="out").folder
    before = contents(folder)
    process = cpu.start(slow_to_set_up(), "--overwrite", output="out", ranks=ranks)
    assert process.stdout.readline()  # The plan.
    time.sleep(0.3)
    os.kill(max(children(process), default=process.pid), getattr(signal, how))  # One rank.
    said = process.communicate(timeout=10)[1]
    assert process.returncode == 75
    assert said.count(f"stopped for {how} while setting up") == 1
    assert contents(folder) == before


def test_a_signal_ends_a_read_that_never_returns(cpu):
    pipe = cpu.folder / "deck.toml"
    os.mkfifo(pipe)
    process = cpu.start(pipe, output="out")
    with pipe.open("w"):
        process.send_signal(signal.SIGTERM)
        wait_for(lambda: process.poll() is not None, seconds=10)
    assert process.returncode == 75


def test_ranks_give_up_long_work_once_one_has_failed(cpu):
    """The fault lies between the planes that are sampled beforehand, early in rank 1's share."""
    deck = slow_to_set_up()
    deck["initial"]["pressure"] = "abs(z - 32.125) < 0.1 ? sqrt(-z) : 0"
    refused = cpu.run(deck, ranks=2, code=2, timeout=20)
    assert "initial.pressure" in refused.err
    assert np.isclose(float(refused.err.split("z = ")[1].split(";")[0]), 32.125)
