"""spillway-post as it is installed, and on a result far larger than memory."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import ROOT
from post_harness import cooling, enlarge, peak_bytes, ramp

from spillway_post import Run

GIGABYTE = 10**9


def test_the_wheel_works_away_from_the_checkout(cpu):
    pytest.importorskip("hatchling")
    result, target = cpu.run(cooling()), cpu.folder / "installed"
    pip = [sys.executable, "-m", "pip", "--quiet", "--isolated"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "-w", cpu.folder, ROOT], check=True)
    (wheel,) = cpu.folder.glob("*.whl")
    assert wheel.name == f"spillway_post-{result.summary['version']}-py3-none-any.whl"
    subprocess.run([*pip, "install", *offline, "--target", target, wheel], check=True)
    assert (target / "spillway_post/py.typed").exists()

    there = {"cwd": cpu.folder, "env": os.environ | {"PYTHONPATH": str(target)}, "text": True}
    subprocess.run([target / "bin/spillway-post", "report", result.folder], check=True, **there)
    assert "font:" in (result.folder / "report.html").read_text()
    script = "import sys, xarray; print(*xarray.open_dataset(sys.argv[1], engine='spillway'))"
    printed = subprocess.check_output([sys.executable, "-c", script, result.folder], **there)
    assert printed.split() == ["temperature"]


@pytest.fixture
def large(cpu):
    """Two snapshots of 101 GB each. They are holes, which cost no disk but take time to read."""
    folder = cpu.run(ramp(), run__steps=4).folder
    for path in Run(folder).snapshots.files:
        enlarge(path, [2048, 2048, 1500])
        assert path.stat().st_size > 100 * GIGABYTE > 1000 * 512 * path.stat().st_blocks
    yield folder
    shutil.rmtree(folder)


def test_100_gigabytes_take_under_one_of_memory(large, tmp_path):
    line = tmp_path / "line.csv"
    line.write_text("z,pressure\n10,0\n")
    for words in (
        ["report", large],
        ["slice", large, "-o", tmp_path / "a.png"],
        ["movie", large, "-o", tmp_path / "a.gif"],
        ["extract", large, "--region", "z=3:8", "--stride", "2,2,1", "-o", tmp_path / "a.hdf"],
        ["compare", large, large, "--region", "z=3:8"],
        ["compare", large, line],
    ):
        assert peak_bytes(*words) < GIGABYTE, words
