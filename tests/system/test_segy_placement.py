"""The traces of a SEG-Y model lie where their headers say."""

import struct

import numpy as np
import pytest
from test_fields import LINES, TRACES, VALUES, segy, showing

STEP = 12.5
COLUMNS = STEP * np.array([(x, y) for y in range(4) for x in range(6)])
LINE = STEP * np.array([(x, 0) for x in range(24)])
SECTION = TRACES.T[:, None]
SHUFFLE = np.random.default_rng(7).permutation(24)


def turned(points, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ [[c, s], [-s, c]] + [620000, 6074000]


def model(cpu, points, order=SHUFFLE, lines=None, byte=181, scalar=-100, interval=12500):
    file = segy(cpu.folder / "a.sgy", TRACES[order], None if lines is None else lines[order])
    content = bytearray(file.read_bytes())
    struct.pack_into(">H", content, 3216, interval)
    for i, point in enumerate(points[order]):
        struct.pack_into(">h", content, 3600 + 260 * i + 70, scalar)
        stored = np.round(point * max(-scalar, 1)).astype(int)
        struct.pack_into(">ii", content, 3600 + 260 * i + byte - 1, *stored)
    file.write_bytes(content)
    return file


def deck(file, shape, spacing=STEP, **keys):
    content = showing({"file": file, **keys}, shape)
    content["grid"]["spacing"] = spacing
    return content


def assert_reads(cpu, file, values, warning=None, **keys):
    result = cpu.run(deck(file, values.shape, **keys))
    assert np.array_equal(result.snapshot()["temperature"], values)
    about_file = [text for text in result.summary["warnings"] if "a.sgy" in text]
    assert any(warning in text for text in about_file) if warning else not about_file


@pytest.mark.parametrize(
    ("degrees", "form"),
    [
        (0, {"order": np.arange(24)[::-1]}),
        (0, {"byte": 73, "scalar": 0}),
        (90, {"byte": 81}),
        (30, {"scalar": 1}),
        (-20, {"lines": LINES[::-1]}),
    ],
)
def test_a_line_in_any_order(cpu, degrees, form):
    file = model(cpu, turned(LINE, degrees), **form)
    assert_reads(cpu, file, SECTION.swapaxes(1, 2) if degrees == 90 else SECTION)


def test_a_crooked_line_keeps_its_order(cpu):
    angles = np.arange(24) * STEP / 70
    points = 70 * np.stack([-np.cos(angles), np.sin(angles)], 1)
    assert_reads(cpu, model(cpu, points, np.arange(24)), SECTION)


@pytest.mark.parametrize(("degrees", "lines"), [(0, None), (30, None), (2, LINES), (120, LINES)])
def test_a_volume_in_any_order(cpu, degrees, lines):
    assert_reads(cpu, model(cpu, turned(COLUMNS, degrees), lines=lines), VALUES)


def test_numbers_that_disagree_with_the_coordinates(cpu):
    file = model(cpu, COLUMNS, lines=LINES * [1, -1])
    assert_reads(cpu, file, VALUES, "placed by the coordinates")
    assert_reads(cpu, file, VALUES[:, :, ::-1], trace_order="numbers")
    file = model(cpu, COLUMNS, lines=LINES[:, ::-1])
    assert_reads(cpu, file, VALUES)
    assert_reads(cpu, file, VALUES.swapaxes(1, 2), "runs along the map's y")
    assert "set grid.cells to [6, 4, 5]" in cpu.refusal(deck(model(cpu, COLUMNS), (5, 6, 4)))


@pytest.mark.parametrize(("points", "values"), [(LINE, SECTION), (COLUMNS, VALUES)])
def test_gaps_and_duplicates_are_refused(cpu, points, values):
    gap = points + [STEP, 0] * (points > 2 * STEP)
    for wrong in gap, points[[0, 1, 1, *range(3, 24)]]:
        file = model(cpu, wrong, np.arange(24))
        assert "by their CDP coordinates" in cpu.refusal(deck(file, values.shape))
    assert_reads(cpu, file, values, trace_order="file")


def test_a_gap_in_the_numbers_is_refused(cpu):
    file = model(cpu, 0 * COLUMNS, lines=LINES + [0, 1] * (LINES > 9))
    assert "gap after 9" in cpu.refusal(deck(file, VALUES.shape))


def test_spacings_that_are_not_those_of_the_grid(cpu):
    assert_reads(cpu, model(cpu, COLUMNS * [1, 2]), VALUES, "25 apart along y")
    assert_reads(cpu, model(cpu, COLUMNS, interval=5000), VALUES, "sample interval")
    assert_reads(cpu, model(cpu, COLUMNS), VALUES, spacing=STEP / 1000)
