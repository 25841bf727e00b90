"""Tables of receivers and wavelets, and traces.sgy as segyio reads it."""

import gzip
import struct

import numpy as np
import pytest
from stencil_cases import receiver_table, traces

PLACES = np.array([[10, 20, 30], [55.25, 41.5, 12.125], [70, 0, 60]])


def survey(file, origin=(0, 0, 0), **receivers):
    return {
        "run": {"solver": "wave", "end_time": 0.05},
        "grid": {"cells": [8, 6, 7], "spacing": 10, "origin": list(origin)},
        "wave": {"speed": 1700, "absorbing_cells": 4},
        "source": [
            {"position": np.add(origin, [33.5, 21, 17.5]).tolist(), "frequency": 15, "delay": 0.02}
        ],
        "receivers": {"file": file, **receivers},
    }


@pytest.mark.parametrize("origin", [(0, 0, 0), (-612345, 6712345, 100)])
@pytest.mark.parametrize("interval", [None, 0.004])
def test_segyio_reads_the_traces(cpu, origin, interval):
    segyio = pytest.importorskip("segyio")
    word, places = segyio.TraceField, PLACES + origin
    keys = {"interval": interval} if interval else {}
    result = cpu.run(survey(receiver_table(cpu.folder, places), origin, **keys))
    interval = interval or result.summary["time_step"]

    def lengths(field, scalar_field):
        scalars = file.attributes(scalar_field)[:].astype(float)
        return file.attributes(field)[:] * np.where(scalars < 0, -1 / scalars, scalars)

    with segyio.open(str(result.folder / "traces.sgy"), ignore_geometry=True) as file:
        assert segyio.tools.dt(file) == pytest.approx(interval * 1e6, rel=1e-12)
        assert set(file.attributes(word.TRACE_SAMPLE_INTERVAL)[:]) == {round(interval * 1e6)}
        assert len(file.samples) == int(result.summary["time"] / interval + 1e-9) + 1
        assert np.array_equal(file.trace.raw[:], traces(result))
        assert file.trace.raw[:].any(axis=1).all()
        for field, expected in [
            (word.GroupX, places[:, 0]),
            (word.GroupY, places[:, 1]),
            (word.SourceX, origin[0] + 33.5),
            (word.SourceY, origin[1] + 21),
        ]:
            assert lengths(field, word.SourceGroupScalar) == pytest.approx(expected, abs=1e-6)
        assert lengths(word.ReceiverGroupElevation, word.ElevationScalar) == pytest.approx(
            -places[:, 2]
        )
        assert lengths(word.SourceDepth, word.ElevationScalar) == pytest.approx(origin[2] + 17.5)
        assert list(file.attributes(word.offset)[:]) == [-24, 30, 42]
    assert "BY SPILLWAY" in (result.folder / "traces.sgy").read_bytes()[:80].decode("cp037")


def test_an_interval_in_fractions_of_a_microsecond(cpu):
    result = cpu.run(survey(receiver_table(cpu.folder, PLACES)), run__time_step=0.0003125)
    assert "microseconds" in result.err
    assert struct.unpack_from(">d", (result.folder / "traces.sgy").read_bytes(), 3272) == (312.5,)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("10 20  30\n# a comment\n\n55.25 41.5 12.125\n70 0 6e1", "ascii"),
        (
            'Name,"Z (m)",X,Y\r\n"a, b",30,10,20\r\nc,12.125,55.25,41.5\r\nd,60,70,0\r\n,,,',
            "utf-8-sig",
        ),
        ("x;y;z\n10;20;30\n55,25;41,5;12,125\n70;0;60\n", "ascii"),
        ("x\ty\tz\r\n10\t20\t30\r\n55.25\t41.5\t12.125\r\n70\t0\t60\r\n", "utf-16"),
        ("Line 12, 2024;;\r;;\rX survey\rX;Y;Z\r10;20;30\r;;\r55,25;41,5;12,125\r70;0;60", "ascii"),
        ("sep=,\nSurvey 7\n,10,20,30,\n,55.25,41.5,12.125,\n,70,0,60,\n", "ascii"),
        ("Note\tx\ty\tz\n\t10\t20\t30\nSüd\t55,25\t41,5\t12,125\n\t70\t0\t60\n", "cp1252"),
        ("10\t\t20\t\t30\n55.25\t41.5\t12.125\n70\t\t0\t\t60\n", "ascii"),
        ("10,\t20,\t30\n55.25,\t41.5,\t12.125\n70,\t0,\t60\n", "ascii"),
        ("x,y,z,note\n10,20,30,a;b\n55.25,41.5,12.125,\n70,0,60,\n", "ascii"),
        ("# z y x\n30 20 10\n12.125 41.5 55.25\n60 0 70\n", "ascii"),
    ],
)
def test_forms_of_the_table(cpu, text, encoding):
    file = cpu.folder / "my table.csv"
    file.write_bytes(text.encode(encoding))
    expected = traces(cpu.run(survey(receiver_table(cpu.folder, PLACES))))
    assert np.array_equal(traces(cpu.run(survey(file))), expected)


@pytest.mark.parametrize(
    ("text", "changes", "words"),
    [
        ("x,y,z\n1,2,3\n1,2,99\n", {}, ["r.csv:3", "z = 99", "from 0 to 60"]),
        ("x,y,z\n1,2,3\n1,two,3\n", {}, ["r.csv:3", "'two'"]),
        ("x,y,z\n1,nan,3\n", {}, ["r.csv:2", "finite"]),
        ("x,y,z\n1,2\n", {}, ["r.csv:2", "2 fields"]),
        ("x,y,depth\n1,2,3\n", {}, ["r.csv", "no column called z"]),
        ("x;y;z\n1.250;2,5;3\n", {}, ["r.csv:2", "1.25 or 1250"]),
        ("x\ty\tz\n1,250\t2\t3\n", {}, ["r.csv:2", "1.25 or 1250"]),
        ("x,y,z\n#N/A,2,3\n1,2,3\n", {}, ["r.csv:2", "'#N/A'"]),
        ("one,2,3\n1,2,3\n", {}, ["r.csv:1", "'one'"]),
        ("x,y,z\nm,m,m\n1,2,3\n", {}, ["r.csv:2", "no unit"]),
        ("n,x,y,z\na,1,2,3\nTotal,1,2,3\n", {}, ["r.csv:3", "totals"]),
        ("n,x,y,z\na,1,2,3\nn,x,y,z\nb,1,2,3\n", {}, ["r.csv:3", "'x'"]),
        ("x_source,x_group,y,z\n1,1,2,3\n", {}, ["'x_source' and 'x_group'"]),
        ("PK\3\4\0\0", {}, ["r.csv", "workbook"]),
        pytest.param("1 " * 40000, {}, ["r.csv:1", "limit of 64 KiB"], id="long"),
        pytest.param("1,2,3\n" * 1000001, {}, ["limit of 1,000,000 rows"], id="many"),
        ("x,y,z\n", {}, ["r.csv", "no rows"]),
        ("1,2,3", {"run__time_step": 0.0007, "receivers__interval": 0.001}, ["0.0005"]),
        ("1,2,3", {"run__end_time": 100}, ["receivers.interval", "32767"]),
    ],
)
def test_refusals(cpu, text, changes, words):
    (cpu.folder / "r.csv").write_text(text)
    message = cpu.refusal(survey(cpu.folder / "r.csv"), **changes)
    assert all(word in message for word in words), message


def fired(cpu, content):
    """A deck whose wavelet is in a file."""
    (cpu.folder / "w.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    deck = survey(receiver_table(cpu.folder, PLACES))
    deck["source"] = [{"position": [30, 20, 20], "wavelet": {"file": "w.csv", "interval": 0.01}}]
    return deck


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff0\r\n0,25\r\n\r\n1,125\r\n\u22120,5\r\n",
        "Ricker 25 Hz\n\nPressure\n0\n0.25\n1.125\n-0.5\n".encode("utf-16"),
        "AMPLITUDE\n0,00\n0,25\n1,125\n-0,5\n",
        "Time series\n0\n0.25\n1.125\n-0.5\n",
        "0,\n0.25,\n1.125,\n-0.5,\n",
        "Air gun;\nTime (ms);Amplitude\n0;0\n10;0,25\n20;1,125\n30;-0,5\n",
        "# t pressure\n0\n0.25\n1.125\n-0.5\n",
        "t,pressure\n0,0\n0.01,0.25\n0.02,1.125\n0.03,-0.5\n",
    ],
)
def test_forms_of_a_wavelet(cpu, content):
    expected = traces(cpu.run(fired(cpu, np.array([0, 0.25, 1.125, -0.5], "<f4").tobytes())))
    assert expected.any()
    assert np.array_equal(traces(cpu.run(fired(cpu, content))), expected)


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("0,5\n1,25\n", "has 2 columns"),
        ("0\n1,250\n", "1.25 or 1250"),
        ("0\n#DIV/0!\n1\n", "w.csv:2: column 1 holds '#DIV/0!'"),
        ("Pressure\nn/a\n1\n", "w.csv:2: column 1 holds 'n/a'"),
        ("time,value\n0,1\n0.004,2\n", "0.004 apart"),
        ("time,value\n0,1\n0.004,2\n0.02,1\n", "w.csv:3: the times are not evenly spaced"),
        ("0\r\n1\r\n".encode("utf-16-le"), "byte-order mark"),
        (b"PK\3\4" + bytes(28), "workbook"),
        pytest.param(gzip.compress(bytes(2**26 + 4), 1), "limit of 16,777,216", id="long"),
    ],
)
def test_a_wavelet_with_no_one_reading(cpu, content, phrase):
    assert phrase in cpu.refusal(fired(cpu, content))
