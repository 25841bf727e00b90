"""Tables of receivers, and traces.sgy as segyio reads it."""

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
        ("x,y,z\n", {}, ["r.csv", "no rows"]),
        ("1,2,3", {"run__time_step": 0.0007, "receivers__interval": 0.001}, ["0.0005"]),
        ("1,2,3", {"run__end_time": 100}, ["receivers.interval", "32767"]),
    ],
)
def test_refusals(cpu, text, changes, words):
    (cpu.folder / "r.csv").write_text(text)
    message = cpu.refusal(survey(cpu.folder / "r.csv"), **changes)
    assert all(word in message for word in words), message
