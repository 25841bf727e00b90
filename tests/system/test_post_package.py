"""spillway-post as it is installed, and on a result far larger than memory."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import PROGRAM, ROOT, environment
from post_harness import cooling, enlarge, peak_bytes, ramp

from spillway_post import Run

GIGABYTE = 10**9
TOOLS = ROOT / "build/test-tools"
PIP = [sys.executable, "-m", "pip", "--quiet", "--isolated"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


@pytest.fixture
def build_wheel(tmp_path):
    """Runs pip on a machine whose compiler does not work."""
    if not TOOLS.exists():
        pytest.skip("scripts/test installs the build back end")
    env = os.environ | {"PYTHONPATH": str(TOOLS), "CC": "false", "CXX": "false"}
    words = [*PIP, "wheel", *OFFLINE, "-w", tmp_path, ROOT]
    return lambda **more: subprocess.run(words, env=env | more, cwd=tmp_path).returncode


def test_the_solver_can_be_insisted_on(build_wheel, tmp_path):
    assert build_wheel(SPILLWAY_SOLVER="on") != 0
    assert not any(tmp_path.glob("*.whl"))


def test_the_rest_installs_where_the_solver_cannot_be_compiled(cpu, build_wheel):
    result, target = cpu.run(cooling()), cpu.folder / "installed"
    assert build_wheel() == 0
    (wheel,) = cpu.folder.glob("*.whl")
    assert wheel.name == f"spillway_post-{result.summary['version']}-py3-none-any.whl"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, wheel], check=True)
    assert (target / "spillway_post/py.typed").exists()
    assert [path.name for path in (target / "bin").iterdir()] == ["spillway-post"]

    there = {"cwd": cpu.folder, "env": os.environ | {"PYTHONPATH": str(target)}, "text": True}
    subprocess.run([target / "bin/spillway-post", "report", result.folder], check=True, **there)
    assert "font:" in (result.folder / "report.html").read_text()
    script = "import sys, xarray; print(*xarray.open_dataset(sys.argv[1], engine='spillway'))"
    printed = subprocess.check_output([sys.executable, "-c", script, result.folder], **there)
    assert printed.split() == ["temperature"]

    there["env"] = environment(PYTHONPATH=str(target), SPILLWAY=str(PROGRAM))
    script = "import sys, spillway; print(spillway.run(sys.argv[1]).summary['state_checksum'])"
    printed = subprocess.check_output([sys.executable, "-c", script, cpu.deck(cooling())], **there)
    assert printed.strip() == result.summary["state_checksum"]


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
