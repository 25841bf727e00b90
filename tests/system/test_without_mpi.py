"""The build without MPI, and the ways in that a driving program uses."""

import json
import subprocess

import h5py
import numpy as np
import pytest
from cases import stirred, tunnel
from harness import MPIRUN, PROGRAM, Result, environment, toml_text

WITHOUT_MPI = PROGRAM.parent / "tests/spillway_without_mpi"


def content(path):
    """HDF5 stamps its groups with the time, so its files are compared object by object."""
    if not h5py.is_hdf5(path):
        return path.read_bytes()
    found = {}

    def note(name, node):
        values = {"": node[()] if isinstance(node, h5py.Dataset) else 0, **node.attrs}
        found[name] = {key: np.asarray(value).tobytes() for key, value in values.items()}

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def test_either_build_writes_the_same_files(cpu):
    deck, outputs = cpu.deck(tunnel(cpu.folder)), {"output__snapshot_every": 20}
    one, two = (
        cpu.run(deck, program=program, output__checkpoint_every=20, **outputs).folder
        for program in (PROGRAM, WITHOUT_MPI)
    )
    files = [path.relative_to(one) for path in one.rglob("*.*") if path.name != "summary.json"]
    assert {".hdf", ".h5", ".csv", ".vtp"} <= {path.suffix for path in files}
    assert [name for name in files if content(one / name) != content(two / name)] == []


@pytest.mark.parametrize(
    "launch",
    [
        {"ranks": 2},
        {"prefix": [*MPIRUN, "1"]},
        {"env": {"SLURM_STEP_NUM_TASKS": "2"}},
        {"env": {"PMI_RANK": "0"}},
    ],
)
def test_a_launcher_is_refused(cpu, launch):
    assert "has no MPI" in cpu.refusal(stirred(), program=WITHOUT_MPI, **launch)


def test_one_task_of_srun_needs_no_mpi(cpu):
    env = {"SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0"}
    assert cpu.run(stirred(), program=WITHOUT_MPI, env=env).summary["status"] == "finished"


def test_a_piped_deck_and_lines_of_json(cpu):
    deck = stirred() | {"output": {"keep_checkpoints": 3}}
    said = subprocess.check_output(
        cpu.command("run", "-", "--json", ranks=2),
        input=toml_text(deck),
        text=True,
        cwd=cpu.folder,
        env=environment(),
    )
    events, result = list(map(json.loads, said.splitlines())), Result(cpu.folder / "results")
    assert result.bits == cpu.run(deck).bits
    assert [e["text"] for e in events if e["event"] == "warning"] == result.summary["warnings"]
    assert result.summary["warnings"]
    assert all(0 <= event["share"] <= 1 for event in events if event["event"] == "progress")
    assert events[-1]["label"] == "finished"
