"""Mistakes get a quick message that names the place and the fix, and lose nothing."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from cases import porous, rock, stirred, tunnel
from harness import contents, toml_text

DECK = toml_text(stirred())


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ("viscosity", "viscosty", ["fluid.viscosty", "did you mean 'viscosity'"]),
        ("[fluid]", "[fluids]", ["did you mean 'fluid'"]),
        ("solver", "solvr", ["did you mean 'solver'"]),
        ("steps = 37", "step = 37", ["did you mean 'steps'"]),
        ('"lbm"', '"lmb"', ["did you mean 'lbm'"]),
        ('"lbm"', "lbm", ["quotes"]),
        ("steps = 37", "steps = 1.5", ["run.steps", "whole number"]),
        ("0.05", "-1", ["fluid.viscosity", "greater than 0"]),
        ("0.05", "nan", ["fluid.viscosity", "finite"]),
        ("0.05", '"x"', ["cannot use x"]),
        ("0.2*cos(x + y*z)", "cos(x", ["initial.pressure", "parenthesis"]),
        ("0.2*cos(x + y*z)", "coss(x)", ["did you mean 'cos'"]),
        ("0.2*cos(x + y*z)", "log(1 - x)", ["not a finite number at x ="]),
        ("[19, 11, 23]", "[19, 11]", ["grid.cells", "three"]),
        ("[19, 11, 23]", "[19, 0, 23]", ["grid.cells.1"]),
        ("spacing = 0.25", "size = [1, 1, 1]", ["cubic"]),
        ('y_min = "wall"', 'y_min = "wal"', ["did you mean 'wall'"]),
        ('y_min = "wall"', 'y_min = "periodic"', ["periodic alone"]),
        (", 0, 0.3]", ", 1, 0.3]", ["slide along"]),
        ("[0.01, 0.2, 0.02]", "[0.01, 9, 0.02]", ["outside the grid"]),
        ('"high"', '"low"', ["another probe"]),
    ],
)
def test_a_mistake_is_named_with_its_line(cpu, old, new, phrases):
    line = DECK[: DECK.index(old)].count("\n") + 1
    message = cpu.refusal(cpu.deck(DECK.replace(old, new, 1), "my deck.toml"))
    assert f"my deck.toml:{line}:" in message
    for phrase in phrases:
        assert phrase in message


@pytest.mark.parametrize(
    ("assignment", "phrase"),
    [
        ("memory.mod=streamed", "--set memory.mod: unknown key; did you mean 'mode'"),
        ("memory.device_budget=lots", "8 GiB"),
        ("run.wall_time=5", "hh:mm:ss"),
        ("probe.hihg.name=a", "did you mean 'high'"),
        ("run.steps", "KEY=VALUE"),
        ("boundary.x={type='periodic', value=1}", "no effect"),
        ("memory.device_budget=1kB", "bytes) of device memory"),
        ("grid.cells=[8000,8000,8000]", "bytes) of host memory"),
        ("grid.cells=[100000,100000,100000]", "bytes"),
    ],
)
def test_a_bad_override(cpu, assignment, phrase):
    assert phrase in cpu.refusal(DECK, "--set", assignment)


def test_a_bad_command_line(cpu):
    assert "did you mean 'run'" in cpu.call("rnu", code=2).stderr
    assert "--help" in cpu.call("run", code=2).stderr
    assert "--help" in cpu.call(code=2).stderr
    assert "absent.toml" in cpu.call("plan", "absent.toml", code=2).stderr
    assert "folder" in cpu.call("plan", ".", code=2).stderr
    assert "excludes" in cpu.refusal(DECK, "--resume", "--overwrite")
    assert "--trace" in cpu.refusal(DECK, "--trace", "absent/trace.json")
    assert "no end" in cpu.refusal(DECK.replace("steps = 37", ""))


def test_bad_images(cpu):
    deck = rock(cpu.folder, porous((10, 10, 10)))
    message = cpu.refusal(deck, permeability__pore=255)
    assert "pores.npy" in message
    assert "values are 0, 1" in message
    assert "whole number from 1 to 10" in cpu.refusal(
        deck, permeability__crop=[[0, 0, 0], [5, 5, 11]]
    )
    assert "no file" in cpu.refusal(deck, permeability__image="absent.npy")

    assert "with /" in cpu.refusal(deck, permeability__image="scans\new.tif")

    def refusal(name, content, **keys):
        (cpu.folder / name).write_bytes(content)
        return cpu.refusal(deck, permeability__image=name, **keys)

    npy = (cpu.folder / "pores.npy").read_bytes()
    assert "header promises" in refusal("short.npy", npy[:-1])
    assert "cut short" in refusal("short.npy.gz", gzip.compress(npy)[:-30])
    assert "dtype" in refusal("complex.npy", npy.replace(b"|b1", b"<c8"))
    assert "shape" in refusal("a.raw", bytes(1000))
    wrong = {"permeability__shape": [10, 10, 9]}
    for name, content in [("a.raw", bytes(1000)), ("a.gz", gzip.compress(bytes(1000)))]:
        message = refusal(name, content, **wrong)
        assert re.search(f"{name} holds 1000 bytes.*need 900.*shape = .10, 10, 10.", message)
    assert "set dtype" in refusal("b.raw", bytes(1800), **wrong)


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-32", "\n"),
        ("cp1252", "\r\n"),
        ("utf-8", "\r"),
    ],
)
def test_a_deck_saved_on_another_system(cpu, encoding, line_end):
    path = cpu.folder / "My Deck.TOML"
    text = "# 5 µm\n" + DECK.replace('"wall"', '"Wall"').replace('"high"', '"Süd €"')
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert cpu.run(path).bits == cpu.run(DECK, "--set", "probe.high.name=Süd €").bits
    path.write_bytes(text.replace("steps", "step").replace("\n", line_end).encode(encoding))
    assert "My Deck.TOML:4:" in cpu.refusal(path)


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (DECK.encode("utf-16-be"), "without a byte-order mark"),
        (b'file = "C:\\data\\a.stl"', "with /"),
        ("a\u00a0= 1".encode(), "no-break space"),
        (b"a = 0,5", "decimals follow a point"),
        (b"#" * (4 * 2**20 + 1), "limit of 4 MiB"),
        (gzip.compress(b"#" * (4 * 2**20 + 1)), "limit of 4 MiB"),
    ],
    ids=range(6),
)
def test_a_deck_that_cannot_be_read_names_the_cause(cpu, content, phrase):
    (cpu.folder / "d.toml").write_bytes(content)
    assert phrase in cpu.refusal(cpu.folder / "d.toml")


def test_a_mesh_past_the_limits_is_not_read(cpu):
    deck = tunnel(cpu.folder)
    with open(deck["body"][0]["file"], "wb") as file:
        file.write(bytes(80) + (100_000_001).to_bytes(4, "little"))
    assert "limit of 100,000,000 triangles" in cpu.refusal(deck)
    with open(deck["body"][0]["file"], "wb") as file:
        file.write(b"solid".ljust(300))
        file.truncate(2**35)
    assert "limit of 28,610 MiB" in cpu.refusal(deck)


def test_names_stay_text(cpu):
    name = '=A1,"<&>"/../../up'
    deck = tunnel(cpu.folder, steps=1)
    deck["body"][0]["name"] = deck["probe"][0]["name"] = name
    deck["view"][0]["name"] = '<a href="&">'
    mesh = Path(deck["body"][0]["file"])
    mesh.write_bytes(mesh.read_bytes().replace(b"wing", '../Flügel, "<1>"'.encode("cp1252")))
    result = cpu.run(deck, output="deep/down/out")
    assert f'\'{name}.../Flügel, "<1>".force_x' in result.table("forces")
    assert f"'{name}.pressure" in result.table("probes")
    assert list(result.results["bodies"]) == [name]
    ElementTree.parse(result.folder / 'views/<a href="&">/series.xmf')
    assert b"<1>" not in (result.folder / "surface.vtp").read_bytes()
    assert all(result.folder in path.parents for path in contents(cpu.folder / "deep"))
    for outside in ("..", "../up", "/tmp", "a\nb"):
        assert "view.0.name" in cpu.refusal(deck, view__0__name=outside)


def test_results_are_never_overwritten_unasked(cpu):
    first = cpu.run(DECK, output="out", output__snapshot_every=10)
    (first.folder / "snapshots" / "notes.txt").write_text("mine")
    before = contents(first.folder)
    assert "--overwrite" in cpu.run(DECK, output="out", code=2).err
    cpu.run(DECK, "--overwrite", output="out", fluid__viscosity=-1, code=2)
    cpu.run(DECK, "--overwrite", output="out", memory__device_budget=100, code=2)
    assert contents(first.folder) == before
    assert cpu.run(DECK, "--overwrite", output="out", run__steps=3).summary["steps"] == 3
    assert [path.name for path in (first.folder / "snapshots").iterdir()] == ["notes.txt"]


def test_an_unstable_lattice_is_warned_of_and_then_located(either):
    wild = {"run__cfl": 0.9, "fluid__viscosity": 1e-6, "run__steps": 5000}
    result = either.run(DECK, code=3, **wild)
    assert (
        result.err.index("too fast") < result.err.index("too thin") < result.err.index("diverged")
    )
    step = int(re.search(r"at step (\d+) .* in cell \[\d+, \d+, \d+\]", result.err)[1])
    assert result.summary["status"] == "diverged"
    assert result.summary["steps"] == step
    assert np.isfinite(result.table("monitor")["kinetic_energy"]).all()

    other = either.run(DECK, code=3, ranks=3, memory__mode="streamed", **wild)
    assert other.err.count("diverged") == 1
    assert other.summary["message"] == result.summary["message"]
    assert other.bits == result.bits


def test_all_ranks_end_with_one_message(cpu):
    assert cpu.refusal(DECK, ranks=3, fluid__viscosity=0).count("error:") == 1
    # Only the last rank meets this cell, and the deck's first check does not sample it.
    hole = "z > 4.6 && z < 4.7 && x > 4.3 && x < 4.4 ? log(-1) : 0"
    message = cpu.run(DECK, ranks=3, initial__pressure=hole, code=2).err
    assert message.count("error:") == 1
    assert "rank 2" in message


def test_asking_for_a_gpu_that_is_not_there(cpu):
    assert "no GPU" in cpu.run(DECK, run__backend="cuda", code=4).err
