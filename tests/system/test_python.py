"""`import spillway`: runs, results, errors and interruptions."""

import gc
import os
import pty
import select
import signal
import termios
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pytest
from cases import porous, stirred, tunnel
from harness import PROGRAM, ROOT, Result, children, wait_for
from python_harness import rod, script, slit, use_scratch  # noqa: F401

import spillway
from spillway import program

WITHOUT_MPI = PROGRAM.parent / "tests/spillway_without_mpi"
ENDLESS = rod("sin(x)", (32, 32, 32), 10**9)


def test_a_slit_in_one_line():
    flow = spillway.permeability(slit(), voxel_size=2.0, periodic=True, fields=True)
    assert flow.results["permeability_m2"] == pytest.approx(0.75 * 24**2 / 12, rel=0.01)
    assert (flow.fields.solid[-1] == ~slit()).all()
    assert spillway.conduction(slit()).results["formation_factor"] == pytest.approx(4 / 3, rel=2e-3)

    phase = [{"value": True, "conductivity": 3}, {"value": False, "conductivity": 1}]
    layers = spillway.conduction(slit(), phase=phase, axis="all")
    across = layers.axes["y"].results["effective_conductivity"]
    assert across == pytest.approx(1 / (0.75 / 3 + 0.25), rel=2e-3)
    assert layers.results["x"]["effective_conductivity"] == pytest.approx(2.5, rel=2e-3)


def test_a_dict_gives_what_its_file_gives(cpu):
    deck = tunnel(cpu.folder)
    expected = cpu.run(deck)
    deck["body"][0]["file"] = Path(deck["body"][0]["file"]).name  # From the working directory.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spillway.RunWarning)
        result = spillway.run(deck)
    assert Result(result.directory).bits == expected.bits
    assert sorted(result.tables) == ["forces", "monitor", "probes"]
    for name, table in result.tables.items():
        assert table.to_dict("list") == {k: list(v) for k, v in expected.table(name).items()}
    assert (result.views["v"].vorticity[-1] == expected.snapshot("views/v")["vorticity"]).all()


@pytest.mark.gpu
def test_the_gpu_gives_the_same_bits(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("SPILLWAY_MANAGED_LIMIT", "0")
    cpu, gpu = (
        spillway.permeability(porous(), voxel_size=1, set={"run.backend": backend})
        for backend in ("cpu", "auto")
    )
    assert (gpu.summary["backend"], gpu.results) == ("cuda", cpu.results)


def test_ranks(monkeypatch):
    deck = rod(np.random.default_rng(1).random((4, 5, 6)))
    two = spillway.run(deck, ranks=2)
    assert two.summary["ranks"] == 2
    assert two.summary["state_checksum"] == spillway.run(deck).summary["state_checksum"]
    with pytest.raises(spillway.InputError, match=r"^heat\.x: unknown key; .*[a-z]$"):
        spillway.run(rod(heat={"x": 1}), ranks=2)
    monkeypatch.setenv("SPILLWAY", str(WITHOUT_MPI))
    with pytest.raises(spillway.InputError, match="has no MPI"):
        spillway.run(deck, ranks=2)


def test_plan_and_example(cpu):
    deck = spillway.example("sphere", "a folder")
    found = spillway.plan(deck, {"parameters.speed": np.float32(2)}, gpu="h100")
    assert found == cpu.plan(cpu.folder / deck, "--gpu=h100", parameters__speed=2.0)
    with pytest.raises(spillway.InputError, match="did you mean"):
        spillway.example("spere")


def test_text_stays_text():
    name = '=a "b" \\ <i>é, 😀\x7f'
    result = spillway.run(rod(probe=[{"name": name, "position": np.ones(3)}]), output="-$(x) 'y'")
    assert list(result.tables["probes"])[2] == f"{name}.temperature"
    assert tomllib.loads(result.fields.attrs["deck"])["probe"][0]["name"] == name
    result.summary["warnings"] = [name]
    assert "&lt;i&gt;" in result._repr_html_()
    assert "<img" in result._repr_html_()


def test_a_temporary_folder_lasts_as_long_as_it_is_used(scratch):
    start = np.arange(120.0).reshape(4, 5, 6)
    last = spillway.run(rod(start, steps=0)).fields.temperature[-1].copy()
    gc.collect()
    assert len(list(scratch.iterdir())) == 1
    assert (last.values == start).all()
    del last
    gc.collect()
    assert not any(scratch.iterdir())


def test_tables_of_any_length():
    for every, steps in (0, []), (1, range(10_002)):
        result = spillway.run(rod(cells=(2, 2, 2), steps=10_001), {"output.monitor_every": every})
        found = result.tables["monitor"]["step"] if result.tables else {}
        assert dict(found.items()) == {step: step for step in steps}


def test_an_output_folder_is_kept_and_guarded():
    first = spillway.run(rod("x"), output="out").summary
    with pytest.raises(spillway.InputError, match="resume"):
        spillway.run(rod("x"), output="out")
    assert spillway.load("out").summary == first
    assert spillway.run(rod("x", steps=6), output="out", resume=True).summary["steps"] == 6
    assert spillway.run(rod("y"), output="out", overwrite=True).summary["steps"] == 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: spillway.run(rod(), {"heat.difusivity": 1}), "did you mean 'diffusivity'"),
        (lambda: spillway.run(rod(heat={"difusivity": 1})), "^heat.difusivity: unknown key"),
        (lambda: spillway.plan(rod(np.ones((6, 5, 4)))), "value of initial.temperature.*transpose"),
        (lambda: spillway.run(rod({"file": "no.npy"})), "from the working directory"),
        (lambda: spillway.run(rod(len)), "initial.temperature: a deck cannot hold"),
        (lambda: spillway.run(rod("1" * 2**22)), "at most 4 MiB"),
        (lambda: spillway.run("none.toml"), "none.toml"),
        (lambda: spillway.run(rod(), resume=True), "needs output"),
        (lambda: spillway.permeability(slit()), "voxel_size"),
        (lambda: spillway.conduction(slit().astype(int)), "pore"),
        (lambda: spillway.conduction(slit()[0]), r"indexed \[z, y, x\]"),
        (lambda: spillway.conduction(slit()).fields, "fields=True"),
        (lambda: spillway.load("."), "summary.json"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(spillway.InputError, match=words):
        call()


def test_divergence_and_failure():
    growth = {
        "run": {"solver": "pde", "time_step": 1, "steps": 99},
        "grid": {"cells": [4, 4, 4], "spacing": 1},
        "field": {"u": {"initial": 2, "rate": "u^2"}},
    }
    with pytest.raises(spillway.DivergedError, match="step") as caught:
        spillway.run(growth)
    assert caught.value.result.tables["monitor"]["u"][0] == 2
    with pytest.raises(spillway.SystemFailure, match="there is no GPU"):
        spillway.run(rod(), {"run.backend": "cuda"})


def test_warnings_point_at_the_caller():
    with pytest.warns(spillway.RunWarning, match="^output.keep_checkpoints") as caught:
        spillway.run(rod(output={"keep_checkpoints": 3}))
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(spillway.RunWarning, match="converge"):
        result = spillway.permeability(slit(), voxel_size=1, set={"run.steps": 10})
    assert result.status == "unconverged"


def test_a_package_without_the_program_says_so(monkeypatch):
    monkeypatch.delenv("SPILLWAY")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(spillway.SystemFailure, match="only the post-processing"):
        spillway.run(rod())


def test_the_extra_nvrtc_is_found(tmp_path, monkeypatch):
    library = tmp_path / program.NVRTC
    library.parent.mkdir(parents=True)
    library.touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert program.environment()["SPILLWAY_NVRTC"] == str(library)
    monkeypatch.setenv("SPILLWAY_NVRTC", "mine")
    assert program.environment()["SPILLWAY_NVRTC"] == "mine"


def stepping(folder):
    wait_for(lambda: any(folder.glob("**/monitor.csv")))


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_leaves_a_checkpoint(cpu, scratch, ranks):
    deck = stirred(steps=10**9)
    python = script(f"spillway.run({deck}, ranks={ranks})", start_new_session=True)
    stepping(scratch)
    os.killpg(python.pid, signal.SIGINT)
    said = python.communicate(timeout=60)[1]
    (folder,) = scratch.glob("spillway-*")
    assert f"Interrupted: stopped; to go on, call again with output='{folder}'" in said
    deck["run"]["steps"] = spillway.load(folder).summary["steps"] + 7
    resumed = spillway.run(deck, output=folder, resume=True)
    assert Result(resumed.directory).bits == cpu.run(deck).bits


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_ends_with_its_interpreter(tmp_path, ranks):
    python = script(f"spillway.run({ENDLESS}, output='out', ranks={ranks})")
    stepping(tmp_path / "out")
    python.kill()
    python.communicate()
    wait_for((tmp_path / "out/summary.json").exists, 20)
    assert spillway.load("out").status == "stopped"
    assert any(tmp_path.glob("out/checkpoints/*.h5"))


def test_a_crash_is_an_exception(scratch):
    python = script(f"try: spillway.run({ENDLESS})\nexcept spillway.SystemFailure as e: print(e)")
    stepping(scratch)
    (run,) = (pid for pid in children(python) if Path(f"/proc/{pid}/exe").samefile(PROGRAM))
    os.kill(run, signal.SIGSEGV)
    assert "crashed: Segmentation fault" in python.communicate(timeout=60)[0]
    assert python.returncode == 0
    assert not any(scratch.iterdir())


def test_a_bar_on_a_terminal():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    python, shown = script(f"spillway.run({ENDLESS}, output='out')", stderr=terminal), b""
    while b"MLUPS" not in shown:
        assert select.select([screen], [], [], 60)[0]
        shown += os.read(screen, 4096)
    python.send_signal(signal.SIGINT)
    python.communicate(timeout=60)
    assert b"% |" in shown
    assert b"of 1,000,000,000" in shown


def test_a_run_imports_nothing_large():
    large = "{'pandas', 'xarray', 'h5py', 'matplotlib', 'tqdm'}"
    python = script(f"import sys; spillway.run({rod()}); print({large} & set(sys.modules))")
    assert python.communicate() == ("set()\n", "")


CHECKS = {
    # Zick and Homsy (1982) give 31,050 mD for this array of spheres.
    "rock": "assert abs(check.results['permeability_md'] / 31050 - 1) < 0.03\n"
    "assert abs(flow.results['porosity'] - rock.mean()) < 1e-12",
    # The notebook says why its drag lies above the correlation of Schiller and Naumann.
    "drag": "assert ((drag / unbounded(reynolds)).between(1, 1.35)).all()",
    "equation": "assert abs(speed / 2 - 1) < 0.05",
}


@pytest.mark.parametrize("name", CHECKS)
def test_notebooks(name):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS[name]))
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
