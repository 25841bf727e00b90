"""`spillway-post compare`, and the reference tables that it reads."""

import sys

import numpy as np
import pytest
from harness import ROOT, shared
from post_harness import cooling, pixels, post, ramp, refusal, shot

from spillway_post import InputError, grid, progress
from spillway_post.comparison import Comparison, Difference
from spillway_post.reference import read_reference


def compare(capsys, *words, code=0):
    """The printed rows, as values, largest, rms and relative; and all that was printed."""
    post("compare", *words, code=code)
    text = capsys.readouterr().out
    rows = (line.rsplit(maxsplit=4) for line in text.splitlines()[1:])
    numbers = (row for row in rows if len(row) == 5 and row[1].replace(",", "").isdigit())
    return {name: [float(n.replace(",", "")) for n in rest] for name, *rest in numbers}, text


@pytest.mark.filterwarnings("error:constrained_layout")
def test_two_runs_differ_by_what_numpy_finds(cpu, capsys, monkeypatch):
    monkeypatch.setattr(grid, "TILE_CELLS", 20)
    ours, theirs = cpu.run(cooling()), cpu.run(cooling(), heat__diffusivity=1.1, run__end_time=0.5)
    picture = cpu.folder / "both.png"
    rows, text = compare(capsys, ours.folder, theirs.folder, "-o", picture)
    reference = theirs.snapshot()["temperature"]
    gaps = np.abs(ours.snapshot(index=1)["temperature"] - reference)
    exact = [128, gaps.max(), np.sqrt(np.mean(gaps**2)), gaps.max() / reference.max()]
    assert rows["field temperature"] == pytest.approx(exact, rel=5e-3)
    assert rows["p.temperature"][:2] == pytest.approx([51, gaps.max()], rel=5e-3)
    assert "compared at t = 0.5." in text
    assert len(np.unique(pixels(picture))) > 100
    _, text = compare(capsys, ours.folder, theirs.folder, "--tolerance", 0.01, code=1)
    assert "field temperature" in text.splitlines()[-1]


def test_progress_is_shown_on_a_terminal_alone(cpu, capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    folder = cpu.run(cooling()).folder
    post("compare", folder, folder)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    post("compare", folder, folder)
    assert "temperature:   0%" in capsys.readouterr().err


def test_the_same_bits_and_other_grids_are_told(cpu, capsys):
    deck = shot(cpu.folder)
    first, second = cpu.run(deck).folder, cpu.run(deck).folder
    assert "bit for bit" in compare(capsys, first, second, "--tolerance", 0)[1]
    louder = cpu.run(deck, source__0__amplitude=2, grid__cells=[42, 1, 21]).folder
    rows, text = compare(capsys, louder, first)
    assert rows["traces"][3] == pytest.approx(1, rel=0.01)
    assert "Fields were not compared" in text


def test_histories_of_unequal_cadence_are_compared_at_the_sparser(cpu, capsys):
    dense, sparse = (cpu.run(cooling(), output__monitor_every=n).folder for n in (5, 100))
    for runs in (dense, sparse), (sparse, dense):
        assert compare(capsys, *runs, "--column", "p.temperature")[0]["p.temperature"][:2] == [6, 0]


def test_a_nan_is_beyond_every_tolerance():
    difference = Difference("a").add([np.nan], [1]).add([2], [1])
    assert Comparison([difference]).beyond(1e9) == ["a"]


def test_a_history_against_its_exact_solution(cpu, capsys):
    table = cpu.folder / "exact.csv"
    rows = (f"{t},{np.sin(8.5 * np.pi / 16) * np.exp(-t)}\n" for t in (0.905, 0.013, 0.5, 7))
    table.write_text("t (s),Exact\n" + "".join(rows))
    folder = cpu.run(cooling()).folder
    assert "Ours: temperature" in refusal(capsys, "compare", folder, table)
    rows, _ = compare(capsys, folder, table, "--column", "p.temperature=Exact")
    assert rows["p.temperature"][0] == 3
    assert rows["p.temperature"][1] < 1e-3


@pytest.mark.parametrize("axis", range(3))
def test_profiles_are_interpolated_along_every_axis(cpu, capsys, axis):
    points = np.array([[2.1, -0.9, 3.8]] * 3)
    points[:, axis] += [0, 0.33, 0.7]
    table = cpu.folder / "line.txt"
    values = np.column_stack([points, points.sum(axis=1), 2 * points[:, 1]])
    np.savetxt(table, values, header="x y z Pressure velocity_y")
    rows, _ = compare(capsys, cpu.run(ramp()).folder, table, "--tolerance", 1e-5)
    assert {name: row[0] for name, row in rows.items()} == {"pressure": 3, "velocity_y": 3}


def test_the_cavity_against_ghia(cpu, capsys):
    table = shared("reference/ghia1982_u.csv")
    folder = cpu.run(ROOT / "inputs/cavity.toml").folder
    rows, _ = compare(capsys, folder, table, "--column", "velocity_x=u_re100", "--tolerance", 0.01)
    assert rows["velocity_x"][0] == 15


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("time,kinetic_energy\r\n0,0.125\r\n1.5,\r\n2,-1e-3", "utf-8-sig"),
        ("Table 2; x, y and time\n;\nT;Kinetic Energy;\n0;0,125;\n\n1,5;;\n2;-1E-03;\n", "utf-8"),
        ("Time [s]\tkinetic energy (m²/s²)\r\n0\t0.125\r\n1.5\tN/A\r\n2\t-0.001\r\n", "utf-16"),
        ('"t","kinetic_energy","café"\n"0","0,125",a\n"1,5",,b\n"2","-0,001",c\n', "cp1252"),
        ("# t   kinetic_energy\n 0   0.125\n# a gap\n 1.5  nan\n 2  \N{MINUS SIGN}.001\n", "utf-8"),
    ],
)
def test_references_as_they_are_saved(tmp_path, text, encoding):
    (tmp_path / "table").write_bytes(text.encode(encoding))
    np.testing.assert_equal(
        read_reference(tmp_path / "table").columns,
        {"time": [0, 1.5, 2], "kinetic_energy": [0.125, np.nan, -0.001]},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,a\n0,1\n1,5,2\n", ":3: has more cells"),
        ("t\ta\n0\t1,250\n", ":2: the ',' in 1,250 may mark decimals or thousands"),
        ("t;a\n0,5;1.250\n", ":2: the '.' in 1.250 may mark"),
        ("t,a\n0,1\n1,2 Pa\n", ":3: '2 pa' under a is not a number"),
        ("t,a\n0,1\n#DIV/0!,2\n", ":3: '#div/0!' under time is not a number"),
        ("t,a,A\n0,1,2\n", ":1: two columns are 'a'"),
        ("t,a\n", ":1: no numbers follow"),
        ("0,1\n1,2\n", "header with a column time"),
        pytest.param(" " * (17 << 20), "may have 16 MiB", id="large"),
    ],
)
def test_doubtful_references_are_refused(tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    with pytest.raises(InputError, match=message):
        read_reference(tmp_path / "table")
