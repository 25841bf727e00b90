"""What the tests of `import spillway` share."""

import subprocess
import sys

import numpy as np
import pytest
from harness import PROGRAM, ROOT, environment


def python_environment(folder, backend="cpu"):
    (folder / "scratch").mkdir(exist_ok=True)
    paths = f"{ROOT / 'python'}:{ROOT / 'postprocess'}"
    own = {"SPILLWAY": str(PROGRAM), "TMPDIR": str(folder / "scratch"), "PYTHONPATH": paths}
    return environment(backend, **own)


@pytest.fixture(name="scratch", autouse=True)
def use_scratch(tmp_path, monkeypatch):
    """Runs use the built program on the CPU, from `tmp_path`. Returns their temporary folder."""
    for name, value in python_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "scratch"


def script(text, **options):
    """Another interpreter, which a test may interrupt or measure."""
    words = [sys.executable, "-c", f"import spillway, numpy as np\n{text}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(words, text=True, **(pipes | options))


def rod(temperature=0, cells=(6, 5, 4), steps=3, **tables):
    return {
        "run": {"solver": "heat", "steps": steps, "precision": "fp64"},
        "grid": {"cells": cells, "spacing": 1.0},
        "heat": {"diffusivity": 1.0},
        "initial": {"temperature": temperature},
        "output": {"snapshot_every": max(steps, 1)},
    } | tables


def slit():
    """Pores 12 voxels wide in 16, whose permeability is 0.75 * 12^2 / 12."""
    pores = np.zeros((8, 16, 6), bool)
    pores[:, 2:14] = True
    return pores
