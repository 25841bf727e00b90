"""Surveys: many shots, and one traces.sgy."""

import json
import os
import signal

import numpy as np
import pytest
from harness import children, contents, peak_memory, sweep, wait_for
from post_harness import Html, pixels, post, refusal
from stencil_cases import misfit, receiver_table, traces

from spillway_post.gather_picture import draw_gather
from spillway_post.run import Run

SHOTS = np.array([[x, 40.0, 23.0] for x in (103, 255.5, 300, 423, 690)])
OFFSETS = np.array([[x, 5.0, 15.0] for x in (-75, -25, 25, 75, 100)])


def survey(folder, shots=SHOTS, flat=True, **keys):
    """A spread that moves over a model in which no two shots are alike."""
    z, y, x = 10.0 * np.indices((16, 1 if flat else 9, 81))
    np.save(folder / "vp.npy", 1800 + 3 * z + 200 * np.sin(x / 70 + y / 50))
    return {
        "run": {"solver": "wave", "end_time": 0.2 if flat else 0.08},
        "grid": {"cells": list(z.shape[::-1]), "spacing": 10},
        "wave": {
            "speed": {"file": "vp.npy"},
            "density": "z < 75 + x/30 ? 1000 : 2000",
            "absorbing_cells": 16 if flat else 8,
        },
        "boundary": {"z_min": "free"},
        "source": [{"frequency": 15, "delay": 0.04}],
        "receivers": {"file": receiver_table(folder, OFFSETS), "relative": True, "interval": 0.002},
        "survey": {"shots": receiver_table(folder, shots, "shots.csv"), **keys},
    }


def alone(deck, position):
    single = {key: value for key, value in deck.items() if key != "survey"}
    return single | {"source": [deck["source"][0] | {"position": list(position)}]}


def file_of(result):
    return (result.folder / "traces.sgy").read_bytes()


def test_each_shot_gives_what_it_gives_alone(either):
    deck = survey(either.folder)
    deck["initial"] = {"pressure": "1e-3 * sin(x/40) * sin(z/30)"}
    result = either.run(deck)
    each = [traces(either.run(alone(deck, shot))) for shot in SHOTS]
    assert np.array_equal(traces(result), np.vstack(each))
    assert result.results == {"shots": 5, "finished_shots": 5, "traces": 25}
    assert not (result.folder / "shots").exists()


def test_other_sources_move_with_the_first_past_fixed_receivers(cpu):
    deck = survey(cpu.folder, SHOTS[:2])
    deck["receivers"] = {"file": receiver_table(cpu.folder, [[180, 0, 30], [220, 0, 50]])}
    guns = np.array([[5000.0, 0, 7], [4980, 0, 19]])
    deck["source"] = [{"position": at.tolist(), "frequency": 10 + at[2] / 2} for at in guns]
    found = traces(cpu.run(deck))
    del deck["survey"]
    for source, at in zip(deck["source"], guns - guns[0] + SHOTS[1], strict=True):
        source["position"] = at.tolist()
    assert np.array_equal(found[2:], traces(cpu.run(deck)))


@pytest.mark.parametrize(
    ("ranks", "options", "ranks_per_shot"),
    [
        (3, {}, 1),
        (2, sweep("streamed", 3, 4), 2),
        (1, sweep("streamed", 5, 3), 1),
        (2, {"output__checkpoint_every": 20}, 1),
    ],
)
def test_the_same_bytes_however_it_is_run(either, ranks, options, ranks_per_shot):
    deck = survey(either.folder, flat=False, aperture=40)
    expected, found = either.run(deck), either.run(deck, ranks=ranks, **options)
    assert found.summary["ranks_per_shot"] == ranks_per_shot
    assert file_of(found) == file_of(expected)
    assert found.bits == expected.bits


@pytest.mark.parametrize("keys", [{}, {"aperture": 40}])
def test_the_gpu_gives_the_bytes_of_the_cpu(cpu, gpu, keys):
    on_cpu, on_gpu = (one.run(survey(one.folder, flat=False, **keys)) for one in (cpu, gpu))
    assert file_of(on_gpu) == file_of(on_cpu)


def test_ranks_share_a_shot_that_does_not_fit_one(cpu):
    deck = survey(cpu.folder, SHOTS[:3])
    deck["wave"]["speed"], deck["grid"]["cells"] = 2000, [81, 1, 400]
    budget = int(0.8 * cpu.plan(deck)["state_bytes"])
    result = cpu.run(deck, ranks=2, memory__device_budget=budget, memory__host_budget="1 GiB")
    assert result.summary["ranks_per_shot"] == 2
    assert file_of(result) == file_of(cpu.run(deck))


def test_an_aperture_is_a_run_on_that_part_of_the_model(cpu):
    deck = survey(cpu.folder, aperture=100)
    found = cpu.run(deck, run__time_step=0.001)
    assert "40 x 1 x 16" in found.out
    assert misfit(traces(found), traces(cpu.run(survey(cpu.folder), run__time_step=0.001))) < 1e-3
    # The model is as fast there as anywhere, so the layer is the same.
    part = alone(deck, SHOTS[2]) | {"grid": {"cells": [40, 1, 16], "spacing": 10}}
    part["wave"] = deck["wave"] | {"speed": {"file": "vp.npy", "origin": [0, 0, 0]}}
    expected = traces(cpu.run(part, grid__origin=[120, 0, 0], run__time_step=0.001))
    assert misfit(traces(found)[10:15], expected) < 1e-5


def long_survey(folder, **keys):
    shots = [[x, 0, 23] for x in range(100, 700, 15)]
    deck = survey(folder, shots, **keys)
    deck["run"]["end_time"] = 1.5
    return deck


def shots_recorded(folder):
    file = folder / "survey.json"
    return json.loads(file.read_text())["shots"] if file.exists() else 0


@pytest.mark.parametrize(
    ("how", "ranks", "options"),
    [("SIGUSR1", 2, {}), ("SIGKILL", 1, {}), ("SIGUSR1", 1, {"output__monitor_every": 50})],
)
def test_a_stopped_survey_resumes_after_its_finished_shots(cpu, how, ranks, options):
    deck, folder = long_survey(cpu.folder), cpu.folder / "out"
    whole = cpu.run(deck)
    process = cpu.start(deck, output="out", ranks=ranks, **options)
    wait_for(lambda: shots_recorded(folder) >= 3)
    os.kill(children(process)[-1] if ranks > 1 else process.pid, getattr(signal, how))
    process.communicate()
    assert process.returncode == (75 if how == "SIGUSR1" else -signal.SIGKILL)
    done = shots_recorded(folder)
    assert done < 40
    # A mark in a finished trace shows that it is left alone, and a torn end that it is cut off.
    with (folder / "traces.sgy").open("r+b") as file:
        file.seek(3600 + 232)
        file.write(b"finished")
        file.seek(0, os.SEEK_END)
        file.write(b"torn")
    resumed = cpu.run(deck, "--resume", output="out", **options)
    assert f"after shot {done}" in resumed.out
    assert file_of(resumed).index(b"finished") == 3600 + 232
    assert file_of(resumed).replace(b"finished", bytes(8)) == file_of(whole)
    assert resumed.bits == whole.bits
    assert "nothing to do" in cpu.run(deck, "--resume", output="out").out


def test_the_model_is_not_read_again_for_each_shot(cpu):
    """It has more samples than are read at a time, and is zeroed after the first shot."""
    deck = long_survey(cpu.folder, aperture=30)
    speeds = np.lib.format.open_memmap(cpu.folder / "vp.npy", "w+", "u2", (9, 1000, 1000))
    speeds[:] = 2000
    deck["grid"]["cells"], deck["wave"] = [1000, 1000, 9], {"speed": {"file": "vp.npy"}}
    deck["run"]["end_time"] = 0.01
    process = cpu.start(deck, output="out", wave__absorbing_cells=8)
    wait_for(lambda: shots_recorded(cpu.folder / "out") > 0)
    process.send_signal(signal.SIGSTOP)
    assert shots_recorded(cpu.folder / "out") < 39
    speeds[:] = 0
    speeds.flush()
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0
    records = Run(cpu.folder / "out").gather.read(range(200)).reshape(40, 5, -1)
    assert records[2].any()
    assert misfit(records[38], records[2]) < 1e-4


def test_a_resume_that_would_mix_two_surveys_is_refused(cpu):
    deck = survey(cpu.folder)
    folder = cpu.run(deck, output="out").folder
    (folder / "summary.json").unlink()
    before = contents(folder)
    assert "another length" in cpu.run(deck, "--resume", output="out", code=2, run__end_time=1).err
    receiver_table(cpu.folder, SHOTS[::-1], "shots.csv")
    assert "survey.shots" in cpu.run(deck, "--resume", output="out", code=2).err
    assert contents(folder) == before
    os.truncate(folder / "traces.sgy", 5000)
    assert "lacks some" in cpu.run(survey(cpu.folder), "--resume", output="out", code=2).err


def test_shots_have_folders_for_other_outputs(cpu):
    deck = survey(cpu.folder, SHOTS[:2], aperture=50)
    result = cpu.run(deck, output="out", output__snapshot_interval=0.1)
    assert file_of(result) == file_of(cpu.run(deck))
    assert Run(result.folder / "shots/2").series().pick().grid.centres(0)[0] == 130
    planned = cpu.plan(deck, output__snapshot_interval=0.1)["disk_bytes"]
    assert sum(len(data) for data, _ in contents(result.folder).values()) <= planned
    assert "already holds" in cpu.run(deck, output="out", code=2).err
    cpu.run(alone(deck, SHOTS[0]), "--overwrite", output="out")
    assert not {"shots", "survey.json"} & set(os.listdir(result.folder))


def test_memory_does_not_grow_with_the_survey(cpu):
    def peak(shots):
        deck = survey(cpu.folder, np.tile(SHOTS[1], (shots, 1)))
        receiver_table(cpu.folder, np.tile([[4.5, 0, 10]], (1000, 1)))
        words = ["run", cpu.deck(deck), "--output", cpu.folder / f"{shots}"]
        return peak_memory(cpu.command(*words, receivers__interval=0.0008, run__backend="cpu"))

    # Each shot has 1.2 MB of traces.
    assert peak(32) < peak(2) + 8e6


def test_a_shot_that_diverges_ends_the_survey_on_every_rank(cpu):
    deck = survey(cpu.folder, aperture=0)
    deck["initial"] = {"pressure": "x > 500 && x < 530 ? 9e37 * cos(pi*(x + z)/10) : 0"}
    result = cpu.run(deck, ranks=2, code=3)
    assert "in shot 4, the solution diverged" in result.err
    assert result.summary["status"] == "diverged"
    assert len(traces(result)) == 15


def test_headers_sort_the_traces(cpu):
    segyio = pytest.importorskip("segyio")
    result = cpu.run(survey(cpu.folder, flat=False))
    sources = np.repeat(SHOTS, 5, axis=0)
    receivers = sources * [1, 1, 0] + np.tile(OFFSETS, (5, 1))
    midpoints, word = (sources + receivers)[:, :2] / 2, segyio.TraceField
    with segyio.open(str(result.folder / "traces.sgy"), ignore_geometry=True) as file:
        for field, expected in {
            word.TRACE_SEQUENCE_FILE: 1 + np.arange(25),
            word.FieldRecord: 1 + np.arange(25) // 5,
            word.TraceNumber: 1 + np.arange(25) % 5,
            word.offset: np.tile([-75, -25, 25, 75, 100], 5),
            word.SourceGroupScalar: -10,
            word.SourceX: 10 * sources[:, 0],
            word.GroupY: 10 * receivers[:, 1],
            word.CDP_X: 10 * midpoints[:, 0],
            word.CDP_Y: 10 * midpoints[:, 1],
            word.CDP: 1 + np.floor(midpoints / 5 + 0.5) @ [1, 161],
            word.CoordinateUnits: 1,
            word.TraceValueMeasurementUnit: 1,
        }.items():
            assert (file.attributes(field)[:] == expected).all(), field
        assert file.bin[segyio.BinField.Traces] == 5
        assert file.bin[segyio.BinField.MeasurementSystem] == 1
        assert np.array_equal(file.trace.raw[:], traces(result))
    text = file_of(result)[:3200].decode("cp037")
    for phrase in ["SHOTS: 5", "81 X 9 X 16", "DENSITY: 1000 TO 2000", "RICKER, 15 HZ", "CPML"]:
        assert phrase in text


def test_obspy_reads_the_survey(cpu):
    obspy = pytest.importorskip("obspy")
    result = cpu.run(survey(cpu.folder))
    stream = obspy.read(result.folder / "traces.sgy")
    assert np.array_equal([trace.data for trace in stream], traces(result))
    assert {trace.stats.delta for trace in stream} == {0.002}
    header = stream[7].stats.segy.trace_header
    assert header.original_field_record_number == 2
    assert header.trace_number_within_the_original_field_record == 3
    assert header.x_coordinate_of_ensemble_position_of_this_trace == 2680
    assert stream.stats.textual_file_header_encoding == "EBCDIC"


def test_pictures_take_a_shot(cpu, capsys):
    folder = cpu.run(survey(cpu.folder), output__monitor_every=10).folder
    panel = draw_gather(Run(folder).gather, 4).axes[0]
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("offset (m)", "time (s)")
    assert panel.get_xlim() == pytest.approx((-100, 112.5), abs=0.3)
    assert panel.get_ylim() == pytest.approx((0.201, -0.001))
    assert "Shot 4 of 5, at x = 423 m" in panel.get_title()
    post("gather", folder, "--shot", 4, "-o", cpu.folder / "four.png")
    post("report", folder, "--shot", 4)
    page = Html((folder / "report.html").read_text())
    assert np.array_equal(page.pictures["The receivers' traces"], pixels(cpu.folder / "four.png"))
    assert "Histories, shot 4" in page.texts
    assert "from 1 to 5" in refusal(capsys, "report", folder, "--shot", 6)


@pytest.mark.parametrize(
    ("shots", "changes", "words"),
    [
        ([[200, 0, 20], [900, 0, 20]], {}, ["shots.csv:3", "x = 900"]),
        ([[200, 0, 20], [200, 0, 0]], {}, ["shots.csv:3", "free face"]),
        ([[200, 0, 20], [750, 0, 20]], {}, ["receivers.csv:6, in the shot at", "shots.csv:3"]),
        (SHOTS, {"source": []}, ["source", "is missing"]),
        (SHOTS, {"source": [{"frequency": 9}] * 2}, ["source.0.position", "is missing"]),
        (SHOTS, {"survey__aperture": -1}, ["survey.aperture", "0 or more"]),
        (SHOTS, {"survey__aperture": 9, "view": [{"name": "v"}]}, ["view", "survey.aperture"]),
    ],
)
def test_refusals(cpu, shots, changes, words):
    message = cpu.refusal(survey(cpu.folder, shots), **changes)
    assert all(word in message for word in words), message
