"""A shot that records nothing, echoes, or outgrows its numbers says so."""

import numpy as np
import pytest
from harness import ROOT
from stencil_cases import misfit, receiver_table, traces
from test_wave import line_trace, shot


def line(cpu, places=((300, 0, 100),), **tables):
    receivers = {"file": receiver_table(cpu.folder, places), "interval": 0.002}
    return shot((41, 1, 31), [200, 0, 100], 0.25, receivers=receivers, **tables)


def warnings(cpu, deck, **changes):
    return [w for w in cpu.run(deck, **changes).summary["warnings"] if "thread" not in w]


@pytest.mark.parametrize(
    ("face", "place"),
    [("z_min", [50, 0, 0]), ("z_max", [50, 0, 300]), ("x_min", [1e-7, 0, 55]), ("x", [400, 0, 55])],
)
def test_receivers_on_a_free_face(cpu, face, place):
    boundary = {face: "free"}
    assert "free face" in cpu.refusal(line(cpu, [place], boundary=boundary))
    (warning,) = warnings(cpu, line(cpu, [[300, 0, 100], place], boundary=boundary))
    assert "1 of the 2 receivers lie on a free face" in warning
    assert "receivers.csv:3" in warning
    probe = [{"name": "p", "position": place}]
    assert "probe.0.position" in warnings(cpu, line(cpu, boundary=boundary, probe=probe))[0]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("time\n0\n0.5\n0.7\n", "no amplitudes"),
        ("t (ms),pressure\n0,\n20,\n40,\n", "no amplitudes"),
        ("0\n0.02\n0.04\n0.06\n", "no amplitudes"),
        ("time,amplitude\n0,0\n0.02,0\n", "only zeros"),
    ],
)
def test_a_wavelet_without_values(cpu, text, phrase):
    (cpu.folder / "w.csv").write_text(text)
    source = {"position": [200, 0, 100], "wavelet": {"file": "w.csv", "interval": 0.02}}
    assert phrase in cpu.refusal(line(cpu) | {"source": [source]})


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"source__0__amplitude": 0}, "nothing would move"),
        ({"source": []}, "nothing would move"),
        ({"source": [], "initial__pressure": "x > 1000"}, "nothing would move"),
        ({"source__0__amplitude": 1e-30}, "source.0.amplitude"),
        ({"source__0__amplitude": 1e42}, "fp32 holds only"),
        ({"source__0__amplitude": 1e-60, "run__precision": "fp64"}, "traces.sgy holds only"),
        ({"initial__pressure": 1e39}, "initial.pressure"),
        ({"grid__spacing": 1e200}, "beyond the range of numbers"),
    ],
)
def test_shots_that_cannot_be_computed(cpu, changes, phrase):
    assert phrase in cpu.refusal(line(cpu), **changes)


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"source__0__delay": 100}, "source.0: fires at time 99.93"),
        ({"run__end_time": 0.06}, "no wave reaches 1 of the 1 receivers"),
        ({"receivers__interval": 2}, "hold only time 0"),
        # The speed far from the path hides the fault until the traces are there.
        ({"wave__speed": "z > 280 ? 2000 : 1", "wave__absorbing_cells": 40}, "traces are all zero"),
    ],
)
def test_empty_traces_are_warned_of(cpu, changes, phrase):
    assert any(phrase in warning for warning in warnings(cpu, line(cpu), **changes))


def test_traces_that_overflow_are_warned_of(cpu):
    deck = line(cpu, [[200, 0, 100]])
    (warning,) = warnings(cpu, deck, run__precision="fp64", source__0__amplitude=5e39)
    assert "traces are not finite" in warning


def test_sound_shots_draw_no_warning(cpu):
    assert not cpu.plan(ROOT / "inputs/shot.toml")["warnings"]
    pulse = "exp(-((x - 290)^2 + (z - 100)^2))"
    assert not warnings(cpu, line(cpu), source__0__amplitude=0, initial__pressure=pulse)
    # This receiver is near only round the periodic axis.
    wrapped = line(cpu, [[400, 0, 100]], boundary={"x": "periodic"})
    assert not warnings(cpu, wrapped, source__0__position=[0, 0, 100], run__end_time=0.15)
    faint, usual = (traces(cpu.run(line(cpu), source__0__amplitude=a)) for a in (1e-22, 1))
    assert misfit(faint * 1e22, usual) < 1e-4


@pytest.mark.parametrize(("cells", "end"), [(13, 0.6), (27, 0.6), (40, 0.6), (4, 0.1)])
def test_a_sponge_is_warned_of_where_it_spoils_the_trace(cpu, cells, end):
    deck = shot((33, 1, 33), [140, 0, 160], end, wave={"speed": 2000, "absorbing_cells": cells})
    deck["receivers"] = {"file": receiver_table(cpu.folder, [[180, 0, 160]])}
    result = cpu.run(deck, source__0__position=[120, 0, 160], wave__absorber="sponge")
    record = traces(result)[0]
    error = misfit(record, line_trace(np.arange(len(record)) * 0.0005, 60))
    assert ("Use 40 cells or more" in result.err) == (error > 0.04), error
