"""The job scripts, under a real Slurm that the test starts on its own loopback network."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cases import stirred
from harness import PROGRAM, ROOT, Result, environment


def test_jobs_finish_under_slurm(cpu):
    path = os.environ["PATH"] + ":/usr/sbin"
    if os.geteuid() != 0 or not shutil.which("slurmctld", path=path):
        pytest.skip("needs root and Slurm")
    if subprocess.run(["unshare", "-n", "true"], check=False).returncode:
        pytest.skip("cannot make a private network")
    deck = stirred(walls="box", steps=10**9)
    deck["output"]["monitor_every"] = 50
    cpu.deck(deck, "long deck.toml")
    short = stirred()
    cpu.deck(short, "short.toml")
    env = environment(SPILLWAY=str(PROGRAM), JOBS=str(ROOT / "jobs"), PATH=path)
    script = Path(__file__).with_name("slurm_cluster.sh")
    subprocess.run(
        ["unshare", "-n", "bash", script], cwd=cpu.folder, env=env, check=True, timeout=400
    )

    log = next(cpu.folder.glob("requeue-*.log")).read_text()
    assert log.index("stopped for SIGUSR1") < log.index("resuming")
    requeued = Result(cpu.folder / "requeued")
    assert (requeued.summary["status"], requeued.summary["ranks"]) == ("finished", 2)
    assert requeued.bits == cpu.run(deck, run__steps=requeued.summary["steps"]).bits

    expected = cpu.run(short).bits
    for name in ("one-gpu", "one-node", "nodes", "short-0"):
        assert Result(cpu.folder / name).bits == expected
    assert Result(cpu.folder / "short-1").bits == cpu.run(short, fluid__viscosity=0.08).bits
