"""spillway-post on a full disk, on warnings, and on series that a resume has changed."""

import json
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from cases import porous, rock
from PIL import Image
from post_harness import ENVIRONMENT, MODULE, cooling, post, ramp, refusal, report, shot

from spillway_post import Run


def assert_one_line(done):
    assert done.returncode == 4, done.stderr
    assert done.stderr.startswith("error: ")
    assert done.stderr.count("\n") == 1, done.stderr


@pytest.mark.parametrize(
    ("words", "name", "room"),
    [
        (["extract"], "a.hdf", 0),
        (["extract"], "a.hdf", 12000),
        (["extract", "--all"], "all", 3000),
        (["report"], "a.html", 3000),
        (["slice"], "a.png", 3000),
        (["slice"], "a.pdf", 3000),
        (["gather"], "a.svg", 3000),
        (["movie"], "a.gif", 3000),
        (["movie"], "a.mp4", 1000),
        (["compare", "out"], "a.png", 3000),
    ],
)
def test_a_full_disk(cpu, words, name, room):
    if name.endswith(".mp4") and not shutil.which("ffmpeg"):
        pytest.skip("no ffmpeg")
    cpu.run(shot(cpu.folder), output="out")
    command = ["prlimit", f"--fsize={room}", "--core=0", *MODULE, words[0], "out", *words[1:]]
    done = subprocess.run(
        [*command, "-o", f"new/{name}"],
        cwd=cpu.folder,
        env=ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert_one_line(done)
    assert not (cpu.folder / "new").exists()


def test_a_log_on_a_full_disk(cpu):
    folder = cpu.run(cooling()).folder
    with open("/dev/full", "w") as full:
        command = [*MODULE, "compare", folder, folder]
        assert_one_line(
            subprocess.run(command, env=ENVIRONMENT, stdout=full, stderr=subprocess.PIPE, text=True)
        )


def set_warnings(folder, warnings):
    summary = json.loads((folder / "summary.json").read_text())
    summary.pop("warnings", None)
    (folder / "summary.json").write_text(json.dumps(summary | warnings))


def warnings_in(folder):
    return [text for text in report(folder).texts if text.startswith("Warning")]


def test_the_report_opens_with_the_warnings(cpu):
    deck = cpu.deck(cooling(output={"monitor_every": 0}), "<b>.toml")
    result = cpu.run(deck)
    page = report(result.folder)
    assert page.after("Finished").startswith(f"Warning: {deck}:")
    assert "b" not in page.tags
    set_warnings(result.folder, {})
    assert not warnings_in(result.folder)


def test_the_warnings_of_each_axis(cpu):
    deck = rock(cpu.folder, porous((8, 8, 8)))
    folder = cpu.run(deck, permeability__axis="all", output__monitor_every=0).folder
    for name, warnings in {
        ".": ["a"],
        "axis_x": ["a"],
        "axis_y": ["a", "b"],
        "axis_z": ["a"],
    }.items():
        set_warnings(folder / name, {"warnings": warnings})
    assert warnings_in(folder) == ["Warning: a", "Warning along y: b"]


def test_a_series_whose_fields_changed_on_resuming(cpu, capsys):
    deck = ramp(view=[{"name": "v", "every": 1, "fields": ["pressure", "solid"]}])
    cpu.run(deck, output="out", run__steps=2, output__checkpoint_every=2)
    changes = {"run__steps": 5, "view__v__fields": ["pressure", "velocity"]}
    result = cpu.run(deck, "--resume", output="out", **changes)
    files = sorted((result.folder / "views/v").glob("*.hdf"))
    held = np.array(["velocity" in result.snapshot("views/v", i) for i in range(len(files))])
    assert held[-1]
    assert not held[0]

    fields = Run(result.folder).to_xarray("v")
    assert np.array_equal(np.isnan(fields.velocity[:, 0, 0, 0, 0]), ~held)
    assert np.array_equal(np.isnan(fields.solid[:, 0, 0, 0]), held)
    assert np.array_equal(fields.velocity[-1], result.snapshot("views/v")["velocity"])

    view = [result.folder, "--view", "v", "-o"]
    post("movie", *view, cpu.folder / "a.gif")
    with Image.open(cpu.folder / "a.gif") as movie:
        assert movie.n_frames == held.sum()
    assert "no field 'heat'" in refusal(
        capsys, "movie", *view, cpu.folder / "b.gif", "--field", "heat"
    )
    post("extract", *view, cpu.folder / "all", "--all")
    assert ["velocity" in part.fields for part in Run(cpu.folder / "all").snapshots] == list(held)


def layout(path):
    """Every object with its type, shape and attributes."""
    found = {}

    def add(name, item):
        attributes = {key: np.asarray(value).tolist() for key, value in item.attrs.items()}
        kinds = {key: np.asarray(value).dtype.kind for key, value in item.attrs.items()}
        is_array = isinstance(item, h5py.Dataset) and item.shape
        found[name] = attributes, kinds, is_array and (item.dtype, item[()].tolist())

    with h5py.File(path) as file:
        file.visititems(add)
    # The program's version says who computed a snapshot; it is no part of the format.
    for part in found["spillway"][:2]:
        part.pop("version", None)
    return found


@pytest.mark.parametrize("cells", [(6, 5, 4), (6, 1, 4), (1, 5, 1)])
def test_a_whole_extract_has_the_layout_of_its_snapshot(cpu, cells):
    folder = cpu.run(ramp(cells)).folder
    post("extract", folder, "-o", cpu.folder / "a.hdf")
    assert layout(cpu.folder / "a.hdf") == layout(next(folder.glob("snapshots/*.hdf")))
