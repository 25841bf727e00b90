"""`spillway.sweep`."""

import gc
import signal
import sys

import numpy as np
import pytest
from harness import PROGRAM, contents, wait_for
from python_harness import rod, script, slit, use_scratch  # noqa: F401

import spillway


def test_a_table_of_results(scratch):
    deck = {"run": {"solver": "conduction"}, "conduction": {"image": slit()}}
    grid = {"conduction.image": [slit(), ~slit()], "conduction.axis": np.array(["x", "z"])}
    table = spillway.sweep(deck, grid, workers=2)
    assert list(table)[:3] == ["conduction.image", "conduction.axis", "status"]
    assert list(table["conduction.image"]) == ["array 0", "array 0", "array 1", "array 1"]
    assert list(table["axis"]) == list(table["conduction.axis"]) == ["x", "z", "x", "z"]
    assert list(table["formation_factor"]) == pytest.approx([4 / 3, 4 / 3, 4, 4], rel=2e-3)
    assert spillway.load(table["directory"][3]).results["porosity"] == 0.25
    del table
    gc.collect()
    assert not any(scratch.iterdir())


def test_failed_cases_are_rows():
    deck = {
        "run": {"solver": "pde", "time_step": 1, "steps": 99},
        "grid": {"cells": [4, 4, 4], "spacing": 1},
        "field": {"u": {"initial": 2, "rate": "0"}},
    }
    rates = [{"field.u.rate": rate} for rate in ("u^2", "../u", np.ones(5) * 1j, "1", "1")]
    with pytest.warns(spillway.RunWarning) as caught:
        table = spillway.sweep(deck, [*rates, {"run.backend": "cuda"}])
    expected = ["diverged", "invalid", "invalid", "finished", "finished", "failed"]
    assert list(table["status"]) == expected
    assert "no GPU" in table["message"][5]
    assert len(caught) == 4


def test_finished_cases_are_skipped_unless_their_deck_has_changed(tmp_path):
    spillway.sweep(rod("x"), {"heat.diffusivity": [1, 2]}, output="out")
    before = contents("out")
    grown = spillway.sweep(rod("x"), {"heat.diffusivity": [3, 2, 1]}, output="out")
    assert list(grown["status"]) == ["finished"] * 3
    assert before.items() < contents("out").items()

    with pytest.warns(spillway.RunWarning, match="initial.temperature"):
        changed = spillway.sweep(rod("y"), {"heat.diffusivity": [1]}, output="out")
    assert list(changed["status"]) == ["invalid"]
    again = spillway.sweep(rod("y"), {"heat.diffusivity": [1]}, output="out", overwrite=True)
    assert list(again["status"]) == ["finished"]


def test_another_array_does_not_get_the_results_of_the_first():
    spillway.sweep(rod(), {"initial.temperature": [np.ones((4, 5, 6))]}, output="out")
    with pytest.warns(spillway.RunWarning):
        table = spillway.sweep(rod(), {"initial.temperature": [np.zeros((4, 5, 6))]}, output="out")
    assert list(table["status"]) == ["invalid"]


def test_each_worker_has_a_gpu_of_its_own(tmp_path, monkeypatch):
    """A stand-in lists two GPUs. Each of its runs waits until both have been given out."""
    stand_in = tmp_path / "program"
    stand_in.write_text(f"""#!{sys.executable}
import glob, os, sys, time
if sys.argv[1] == "devices":
    print('{{"gpus": [{{}}, {{}}], "cores": 2}}')
    sys.exit()
open("gpu " + os.environ["CUDA_VISIBLE_DEVICES"], "w").close()
deadline = time.time() + 20
while len(glob.glob("gpu *")) < 2:
    assert time.time() < deadline
    time.sleep(0.01)
os.execv({str(PROGRAM)!r}, [*sys.argv, "--set=run.backend=cpu"])
""")
    stand_in.chmod(0o755)
    monkeypatch.setenv("SPILLWAY", str(stand_in))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    table = spillway.sweep(rod(), {"heat.diffusivity": [1, 2, 3]})
    assert list(table["status"]) == ["finished"] * 3
    assert sorted(path.name for path in tmp_path.glob("gpu *")) == ["gpu 3", "gpu 5"]


def test_ctrl_c_stops_every_case(tmp_path):
    deck, grid = rod("sin(x)", (32, 32, 32), 10**9), {"heat.diffusivity": [1, 2, 3]}
    python = script(f"spillway.sweep({deck}, {grid}, output='out', workers=2)")
    wait_for(lambda: len(list(tmp_path.glob("out/*/monitor.csv"))) == 2)
    python.send_signal(signal.SIGINT)
    assert "Interrupted" in python.communicate(timeout=60)[1]
    assert len(list(tmp_path.glob("out/*"))) == len(list(tmp_path.glob("out/*/checkpoints/*"))) == 2


@pytest.mark.parametrize("grid", [{"run.precision": "fp32"}, {"heat.diffusivity": []}])
def test_bad_grids(grid):
    with pytest.raises(spillway.InputError, match="list"):
        spillway.sweep(rod(), grid)
