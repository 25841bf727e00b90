"""The gas solver's time steps, same bits, initial fields and refusals."""

import json
import re
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from gas_cases import FACES, INFLOW, SCHEMES, TORO, light_gas, line, profile, storm, tube
from harness import contents, sweep

SWEEPS = [("resident", 5, 3), ("streamed", 1, 1), ("streamed", 4, 16), ("unified", 6, 4)]


def sod(**options):
    return tube(100, *TORO[0][:3], **options)


@pytest.mark.parametrize("faces", FACES)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_modes_slabs_and_threads(cpu, faces, scheme):
    deck = storm(faces, scheme=scheme)
    expected = cpu.run(deck).bits
    first = list(FACES).index(faces) + (scheme == "plm")
    for threads, choice in enumerate((SWEEPS * 2)[first : first + 2], 1):
        result = cpu.run(deck, env={"OMP_NUM_THREADS": str(threads)}, **sweep(*choice))
        assert result.bits == expected, choice


@pytest.mark.parametrize(
    ("faces", "scheme", "ranks", "choice"),
    [("periodic", "plm", 3, ("resident", 4, 3)), ("mixed", "weno5", 2, ("streamed", 5, 16))],
)
def test_rank_counts(either, faces, scheme, ranks, choice):
    deck = storm(faces, scheme=scheme)
    assert either.run(deck, ranks=ranks, **sweep(*choice)).bits == either.run(deck).bits


@pytest.mark.parametrize("pause", [0, 7, 22])
def test_restarts_within_an_interval(cpu, pause):
    deck = storm("closed")
    deck["output"] |= {"checkpoint_every": 100, "monitor_interval": 0.0013}
    cpu.run(deck, output="parts", run__steps=pause)
    resumed = cpu.run(deck, "--resume", output="parts", **sweep("streamed", 3, 5))
    assert "resuming" in resumed.out
    assert resumed.bits == cpu.run(deck).bits


@pytest.mark.parametrize("faces", FACES)
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("precision", ["fp32", "fp64"])
def test_the_gpu_gives_the_bits_of_the_cpu(cpu, gpu, faces, scheme, precision):
    index = list(FACES).index(faces)
    deck = storm(faces, (67, 31, 23), scheme, precision, full=index % 2 == (scheme == "plm"))
    choice = SWEEPS[(index + (precision == "fp64")) % 3]
    tile = {"SPILLWAY_TILE": str((index + 2 * (scheme == "plm") + (precision == "fp64")) % 5)}
    assert gpu.run(deck, env=tile, **sweep(*choice)).bits == cpu.run(deck).bits


@pytest.mark.parametrize("faces", ["periodic", "mixed"])
@pytest.mark.parametrize("cells", [(1, 1, 1), (30, 1, 2), (2, 28, 1)])
def test_the_gpu_gives_the_bits_of_the_cpu_on_thin_grids(cpu, gpu, cells, faces):
    deck = storm(faces, cells, "weno5")
    assert gpu.run(deck).bits == cpu.run(deck).bits


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("cells", [(1, 2, 3), (2, 3, 1)])
def test_walls_are_tight_on_a_grid_thinner_than_the_stencil(cpu, scheme, cells):
    density = cpu.run(storm("closed", cells, scheme)).table("monitor")["density"]
    assert np.ptp(density) < 1e-14


def frames(result, series):
    """Each frame's name and time, on which the two indexes and the files must agree."""
    folder = result.folder / series
    listed = json.loads((folder / "series.hdf.series").read_text())["files"]
    times = [float(t.get("Value")) for t in ElementTree.parse(folder / "series.xmf").iter("Time")]
    assert [f["name"] for f in listed] == sorted(path.name for path in folder.glob("*.hdf"))
    assert [f["time"] for f in listed] == times
    return [(int(f["name"][:-4]), f["time"]) for f in listed]


@pytest.mark.parametrize("checkpoint_every", [0, 25])
def test_a_replay_gives_the_bits_of_a_run_that_needed_none(either, checkpoint_every):
    deck = light_gas(axis="z")
    deck["run"]["cfl"] = 0.9
    deck["output"] = {"monitor_every": 1, "checkpoint_every": checkpoint_every}
    deck["view"] = [{"name": "all", "interval": 0.002}]
    watched = either.run(deck, **sweep("resident", 200, 1))
    replayed = either.run(deck, **sweep("streamed", 50, 16))
    assert watched.summary["replays"] == 0 < replayed.summary["replays"]
    assert "too fast for the time step" in replayed.err
    assert replayed.bits == watched.bits
    assert frames(replayed, "views/all") == frames(watched, "views/all")
    assert list(replayed.table("monitor")["step"]) == list(range(replayed.summary["steps"] + 1))


def test_ranks_replay_together(cpu):
    deck = light_gas(axis="z")
    deck["run"]["cfl"] = 0.9
    replayed = cpu.run(deck, ranks=2, memory__steps_per_pass=8)
    assert replayed.summary["replays"] > 0
    assert replayed.bits == cpu.run(deck).bits


def test_no_step_exceeds_the_stability_limit(cpu):
    deck = light_gas(100)
    deck["run"]["cfl"] = 0.9
    deck["output"] = {"monitor_every": 1}
    deck["view"] = [{"name": "all", "every": 1}]
    result = cpu.run(deck, memory__steps_per_pass=16)
    steps = np.diff(result.table("monitor")["time"])[1:]
    states = [result.snapshot("views/all", i) for i in range(len(steps))]
    speeds = [
        (abs(s["velocity"][..., 0]) + np.sqrt(1.4 * s["pressure"] / s["density"])).max()
        for s in states
    ]
    assert 0.95 < (100 * steps * speeds).max() <= 1
    assert result.summary["replays"] > 0


def test_shorter_steps_save_a_state_that_was_not_physical(cpu):
    deck = tube(200, (1, -20, 0.4), (1, 20, 0.4), 0.015, scheme="weno5", axis="z")
    deck["run"]["cfl"] = 0.8
    deck["output"]["monitor_every"] = 1
    result = cpu.run(deck)
    assert "not physical" in result.err
    assert result.results["fallbacks"] > 0
    assert f"{result.results['fallbacks']} reconstructions" in result.out
    assert result.table("monitor")["lowest_pressure"].min() > 0
    assert cpu.run(deck, output__checkpoint_every=8, **sweep("streamed", 9, 4)).bits == result.bits


def test_a_state_that_cannot_be_saved_names_its_step_and_cell(either):
    # In FP32 this pressure is a few roundings of the energy.
    deck = line(64, "1 + 0.9 * sin(2 * pi * S)", 1000, 0.05, 1, axis="z")
    deck["run"]["precision"] = "fp32"
    results = [either.run(deck, code=3, **sweep(*choice)) for choice in SWEEPS[1:3]]
    step = re.search(r"diverged at step (\d+) .* in cell \[0, 0, \d+\]", results[0].err)[1]
    assert results[0].summary["status"] == "diverged"
    assert results[0].summary["steps"] == int(step)
    assert results[0].summary["message"] == results[1].summary["message"]


def test_a_fixed_step_is_kept_and_checked(cpu):
    result = cpu.run(sod(), run__time_step=0.004, output__monitor_every=1)
    assert np.diff(result.table("monitor")["time"]) == pytest.approx([0.004] * 62 + [0.002])
    assert "too fast for run.time_step" in cpu.run(sod(), run__time_step=0.006, code=3).err
    # No sample of the deck's fields finds this one hot cell.
    hidden = line(100, 1, 0, "abs(S - 0.025) < 0.001 ? 100 : 1", 1)
    assert "stability limit" in cpu.run(hidden, run__time_step=0.004, code=2).err


def test_outputs_fall_on_the_first_step_past_each_interval(cpu):
    deck = sod()
    deck["output"] = {"monitor_interval": 0.03, "snapshot_interval": 0.1}
    deck["output"] |= {"checkpoint_interval": 0.11, "keep_checkpoints": 9}
    deck["view"] = [{"name": "all", "interval": 0.07}]
    result = cpu.run(deck, **sweep("streamed", 1, 16))
    times = cpu.run(sod(), output__monitor_every=1).table("monitor")["time"]

    def due(interval):
        steps = [*np.searchsorted(times, np.arange(interval, 0.25, interval)), len(times) - 1]
        return [(step, times[step]) for step in steps]

    monitor = result.table("monitor")
    assert list(zip(monitor["step"], monitor["time"], strict=True)) == [(0, 0), *due(0.03)]
    assert frames(result, "snapshots") == due(0.1)
    assert frames(result, "views/all") == due(0.07)
    saved = sorted(result.folder.glob("checkpoints/*.h5"))
    assert [int(path.stem) for path in saved] == [step for step, _ in due(0.11)]


def test_a_finished_run_is_left_alone_or_extended(cpu):
    deck = sod()
    deck["output"]["checkpoint_every"] = 1000
    first = cpu.run(deck, output="run", run__end_time=0.1)
    before = contents(first.folder)
    cpu.run(deck, "--resume", output="run", run__end_time=0.1)
    assert contents(first.folder) == before
    extended = cpu.run(deck, "--resume", output="run")
    assert extended.summary["time"] == 0.25
    assert np.abs(profile(extended) - profile(cpu.run(deck))).mean() < 1e-4
    assert "gas.gamma" in cpu.run(deck, "--resume", output="run", gas__gamma=1.3, code=2).err


def test_initial_fields_come_from_files(cpu):
    random = np.random.default_rng(1)
    density, velocity = 1 + random.random((5, 4, 3)), random.random((5, 4, 3, 3))
    np.save(cpu.folder / "density.npy", density)
    with h5py.File(cpu.folder / "gas.h5", "w") as file:
        file["velocity"] = velocity
    deck = line(3, 1, 0, 2, 0)
    deck["grid"]["cells"] = [3, 4, 5]
    deck["initial"] |= {"density": {"file": "density.npy"}, "velocity": {"file": "gas.h5"}}
    fields = cpu.run(deck, output__snapshot_every=1).snapshot()
    assert np.array_equal(fields["density"], density)
    assert fields["velocity"] == pytest.approx(velocity, rel=1e-15)
    assert fields["pressure"] == pytest.approx(2, rel=1e-15)


def test_noise_is_uniform_and_follows_its_seed(cpu):
    deck = line(20000, 2, 0, 1, 0)
    deck["output"] = {"snapshot_every": 1}
    deck["initial"]["noise"] = {"density": 0.5, "velocity": ["x < 0.5 ? 0 : 1", 0, 0]}
    first, second = (profile(cpu.run(deck, initial__noise__seed=seed)) for seed in (1, 2))
    assert np.sort(first[0]) == pytest.approx(np.linspace(1.5, 2.5, 20000), abs=0.015)
    assert not first[1, :10000].any()
    late = [first[0, 10000:], first[1, 10000:], second[0, 10000:], first[0, 9999:-1]]
    assert np.abs(np.corrcoef(late) - np.eye(4)).max() < 0.04


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"gas__gamma": 1}, "gas.gamma: is 1; it must be greater than 1"),
        ({"gas__viscosity": 1}, "gas.viscosity: unknown key"),
        ({"gas__reconstruction": "weno"}, "weno5"),
        ({"initial__pressure": "x - 0.5"}, "initial.pressure: is -0.495 at x = 0.005"),
        ({"initial__velocity": [1e9, 0, 0]}, "lost in the rounding"),
        ({"initial__density": 1e-20, "run__precision": "fp32"}, "use units that keep it"),
        ({"boundary__x": "wall"}, "slip"),
        ({"boundary__x_min": "inflow"}, "an inflow needs its state"),
        ({"boundary__x_min": {**INFLOW, "type": "slip"}}, "only an inflow takes a value"),
        ({"boundary__x_min": INFLOW, "boundary__x_min__value__scalar": 1}, "initial.scalar"),
        ({"run__cfl": 1.5}, "run.cfl"),
        ({"run__time_step": 0.01}, "above the stability limit of 0.00845"),
        ({"run__precision": "fixed16"}, "fp64"),
        ({"output__average_from": 0}, "output.average_from"),
    ],
)
def test_bad_decks_are_refused(cpu, change, words):
    assert words in cpu.refusal(sod(), **change)


def test_noise_may_not_empty_a_cell(cpu):
    assert "lower its amplitude" in cpu.run(sod(), initial__noise__density=0.2, code=2).err
