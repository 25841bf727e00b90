"""Planes on the device, the host and the disk, and seams between ranks, change no bit."""

import re
import resource

import numpy as np
import pytest
from cases import porous, rock, stirred, tunnel
from gas_cases import storm
from harness import MPIRUN, PROGRAM, contents, sweep, wait_for
from heated import crowded
from stencil_cases import heat, wave

FAILING_FILES = PROGRAM.parent / "tests" / "libfailing_files.so"
NO_REPEATS = {"SPILLWAY_JOINED": "1"}


def tall(deck, planes):
    deck["grid"]["cells"] = [*deck["grid"]["cells"][:2], planes]
    return deck


def settling_rock(folder, periodic):
    deck = rock(folder, porous((160, 14, 17)), axis="x", periodic=periodic)
    deck["permeability"]["tolerance"] = 0.2
    return deck


CASES = {
    "periodic flow": lambda _: stirred((19, 11, 150), "periodic"),
    "tunnel": lambda folder: tall(tunnel(folder, "fixed16"), 150),
    "heat in flow": lambda folder: tall(crowded(folder), 150) | {"boundary": closed(folder)},
    "rock": lambda folder: settling_rock(folder, False),
    "periodic rock": lambda folder: settling_rock(folder, True),
    "heat": lambda _: heat((20, 11, 150)),
    "wave": lambda folder: wave(folder, (20, 11, 260)),
    "wave with layers": lambda folder: wave(folder, (20, 11, 260), "layers"),
    "gas": lambda _: storm("periodic", (13, 11, 260), "plm"),
}


def closed(folder):
    return crowded(folder)["boundary"] | {"z": "wall"}


def bits(result):
    files = [*result.folder.glob("*.sgy"), *result.folder.glob("*.vtp")]
    views = [result.snapshot(f"views/{view.name}") for view in result.folder.glob("views/*")]
    arrays = [{name: array.tobytes() for name, array in view.items()} for view in views]
    return result.bits, [path.read_bytes() for path in files], arrays


def short_of_memory(spillway, deck, host_share, **options):
    """Budgets with room for a fifth of the state beside the window, and a share on the host."""
    options |= sweep("streamed", 2, 3)
    plan = spillway.plan(deck, **options)
    (spillway.folder / "scratch").mkdir(exist_ok=True)
    return options | {
        "memory__device_budget": plan["device_bytes"] + plan["host_bytes"] // 5,
        "memory__host_budget": int(plan["host_bytes"] * host_share),
        "memory__spill_directory": spillway.folder / "scratch",
    }


@pytest.mark.parametrize("name", CASES)
def test_every_home_gives_the_same_bits(either, name):
    deck = CASES[name](either.folder)
    options = short_of_memory(either, deck, 0.3)
    ending = {"run__steps": 130, "code": 5} if "rock" in name else {}  # The disk is slow.
    spilled = either.run(deck, **options, **ending)
    assert "stays on the device" in spilled.out
    assert spilled.summary["spill_bytes"] > 0
    assert spilled.summary["host_bytes"] <= options["memory__host_budget"]
    assert spilled.summary["device_bytes"] <= options["memory__device_budget"]
    assert bits(spilled) == bits(either.run(deck, **ending))
    assert not contents(either.folder / "scratch")


@pytest.mark.parametrize("name", CASES)
def test_seams_give_the_same_bits(either, name):
    deck = CASES[name](either.folder)
    result = either.run(deck, ranks=3, env=NO_REPEATS, **sweep("streamed", 3, 5))
    assert "seams passed" in result.out
    assert result.summary["repeated_work"] == 0
    assert bits(result) == bits(either.run(deck))


@pytest.mark.parametrize("apart", ["none", "0", "1"])
@pytest.mark.parametrize("mode", ["resident", "streamed"])
def test_ranks_may_read_each_others_pages_or_not(either, mode, apart):
    """The checkpoints leave passes of one step, which are too short for seams."""
    deck = CASES["periodic flow"](either.folder)
    options = sweep(mode, 3, 5) | {"memory__halo": "host", "output__checkpoint_every": 6}
    env = NO_REPEATS | ({} if apart == "none" else {"SPILLWAY_RANK_APART": apart})
    result = either.run(deck, ranks=3, env=env, output__snapshot_every=7, **options)
    assert bits(result) == bits(either.run(deck))


def test_the_disk_is_left_alone_while_memory_will_do(cpu):
    deck = CASES["periodic flow"](cpu.folder)
    result = cpu.run(deck, **short_of_memory(cpu, deck, 0.9))
    assert (result.summary["spill_bytes"], result.bits) == (0, cpu.run(deck).bits)
    options = short_of_memory(cpu, deck, 0.3)
    assert "written an hour" in cpu.call("plan", cpu.deck(deck), **options).stdout
    del options["memory__spill_directory"]
    assert "memory.spill_directory" in cpu.refusal(deck, **options)


def test_ghosts_count_as_repeated_work(cpu):
    """Five steps repeat 4 + 3 + 2 + 1 planes on each side of the one border."""
    plan = cpu.plan(heat((20, 11, 100)), "--ranks", 2, **sweep("resident", 100, 5))
    assert plan["repeated_work"] == pytest.approx(2 * 10 / (5 * 100))


def test_a_plan_says_how_many_ranks_are_useful(cpu):
    def useful(planes):
        deck = stirred((1024, 1024, planes), "periodic", steps=10**6)
        return cpu.plan(deck, "--gpu", "h100")["useful_ranks"]

    assert useful(2) == 1
    assert useful(1200) == 8  # Those of one node.
    assert useful(76800) >= 64


@pytest.mark.parametrize("cells", [(128, 128, 128), (1024, 1024, 300), (4096, 4096, 4096)])
def test_no_grid_is_planned_to_be_slower_on_more_ranks(cpu, cells):
    deck = cpu.deck(stirred(cells, "periodic", steps=10**6))
    plans = [cpu.plan(deck, "--gpu", "h100", "--ranks", ranks) for ranks in (8, 16, 32, 128)]
    speeds = np.array([plan["expected_mlups"] for plan in plans])
    assert (speeds >= np.maximum.accumulate(speeds) / 1.02).all()


@pytest.mark.parametrize("name", ["periodic flow", "tunnel", "periodic rock", "wave", "gas"])
def test_ranks_that_would_slow_a_run_stay_idle(either, name):
    deck = CASES[name](either.folder)
    deck.setdefault("output", {}).update(snapshot_every=10**9, checkpoint_every=10**9)
    busy = {"SPILLWAY_BUSY_RANKS": "1" if name == "tunnel" else "2"}
    result = either.run(deck, ranks=3, env=busy)
    assert result.summary["busy_ranks"] < result.summary["ranks"]
    assert "the others idle" in result.err
    assert bits(result) == bits(either.run(deck, run__backend="cpu"))


@pytest.mark.parametrize("walls", ["channel", "periodic"])
def test_auto_leaves_on_the_card_what_fits_there(cpu, walls):
    """The window is on the card as well, so the host holds more than what the card lacks."""
    fitting, plan = (
        cpu.plan(stirred((1024, 1024, planes), walls, steps=10**6), "--gpu", "h100")
        for planes in (1500, 2200)
    )
    assert (fitting["memory_mode"], plan["memory_mode"]) == ("resident", "streamed")
    assert plan["host_bytes"] < plan["state_bytes"] - 30e9
    assert plan["expected_mlups"] > 0.95 * fitting["expected_mlups"]


@pytest.mark.parametrize("walls", ["channel", "periodic"])
def test_a_state_just_beyond_the_card_is_planned_near_resident_speed(cpu, walls):
    plan = cpu.plan(stirred((1024, 1024, 2200), walls, steps=10**6), "--gpu", "h100")
    assert plan["share_of_resident"] > 0.95


@pytest.mark.parametrize(("name", "ranks"), [("periodic flow", 2), ("tunnel", 3), ("wave", 2)])
def test_ghosts_in_device_buffers_give_the_same_bits(either, name, ranks):
    deck = CASES[name](either.folder)
    aware = {"OMPI_MCA_opal_cuda_support": "1", "OMPI_MCA_btl": "self,smcuda"}
    if either.backend == "cuda":
        options = {"ranks": ranks, "run__backend": "cuda", "memory__halo": "mpi", "code": None}
        env = {"OMPI_MCA_opal_cuda_support": "1"}
        if "CUDA" in either.call("plan", either.deck(deck), env=env, **options).stderr:
            pytest.skip("this MPI library is not CUDA-aware")
    env = aware if either.backend == "cuda" else {}
    result = either.run(deck, ranks=ranks, memory__halo="mpi", env=env)
    assert result.summary["halo"] == "mpi"
    assert result.bits == either.run(deck, run__backend="cpu").bits


@pytest.mark.parametrize("axis", "xz")
@pytest.mark.parametrize("mode", ["resident", "streamed"])
def test_files_that_are_written_behind_the_run_hold_their_own_step(either, mode, axis):
    deck = stirred((19, 11, 60))
    deck["grid"]["sweep_axis"] = axis
    deck["output"] |= {"snapshot_every": 6, "checkpoint_every": 12, "keep_checkpoints": 9}
    whole = either.run(deck, ranks=2, memory__mode=mode)
    assert "written from a copy" in whole.out
    at_once = either.run(deck, run__steps=12)
    assert (whole.snapshot(index=1)["velocity"] == at_once.snapshot()["velocity"]).all()
    for late in sorted(whole.folder.glob("checkpoints/*"))[1:]:
        late.unlink()
    expected = whole.bits
    (whole.folder / "summary.json").unlink()
    assert either.run(deck, "--resume", output=whole.folder).bits == expected


def test_progress_is_shown_within_a_pass(cpu):
    deck = stirred((96, 96, 4000), "periodic", steps=256) | {"initial": {}}
    process = cpu.start(deck, output="out", **sweep("streamed", 4, 256))
    line = next(line for line in process.stdout if "left" in line)
    assert int(re.search(r"step (\d+) of 256", line)[1]) < 256


def test_spilled_ranks_write_and_resume_checkpoints(either):
    deck = stirred((19, 11, 300), "periodic")
    deck["output"] |= {"checkpoint_every": 18, "snapshot_every": 18}
    options = short_of_memory(either, deck, 0.6, ranks=2, env=NO_REPEATS) | {"output": "parts"}
    either.run(deck, run__steps=18, **options)
    resumed, whole = either.run(deck, "--resume", **options), either.run(deck)
    assert resumed.summary["spill_bytes"] > 0
    assert "seams passed" in resumed.out
    assert resumed.bits == whole.bits
    assert (resumed.snapshot()["velocity"] == whole.snapshot()["velocity"]).all()


def test_a_large_view_reads_every_home(cpu):
    deck = heat((128, 128, 260), varying=False, source=False)
    deck["run"] = {"solver": "heat", "steps": 2}
    deck["view"] = [{"name": "all", "fields": ["temperature"], "stride": 1}]
    assert bits(cpu.run(deck, **short_of_memory(cpu, deck, 0.3))) == bits(cpu.run(deck))


def test_a_disk_that_is_full_or_absent_is_found_before_the_first_step(cpu):
    deck = CASES["periodic flow"](cpu.folder)
    options = short_of_memory(cpu, deck, 0.3)
    limit = ["prlimit", f"--fsize=100000:{resource.getrlimit(resource.RLIMIT_FSIZE)[1]}"]
    assert "cannot reserve" in cpu.run(deck, prefix=limit, code=4, **options).err
    options["memory__spill_directory"] = "nowhere"
    assert "cannot make a file in nowhere" in cpu.run(deck, code=4, **options).err


@pytest.mark.skipif(not FAILING_FILES.exists(), reason="the target `tests` has not been built")
@pytest.mark.parametrize("call", ["pread", "pwrite"])
def test_a_disk_that_fails_on_one_rank_keeps_the_checkpoint(cpu, call):
    deck = stirred((19, 11, 300), "periodic")
    deck["output"]["checkpoint_every"] = 18
    options = short_of_memory(cpu, deck, 0.6, ranks=2) | {"output": "out"}
    cpu.run(deck, run__steps=18, **options)
    fault = [f"LD_PRELOAD={FAILING_FILES}", f"FAULT_FOLDER={cpu.folder.resolve()}"]
    prefix = [*MPIRUN, "2", "env", *fault, f"FAULT_AT=1 {call} scratch/*"]
    failed = cpu.run(deck, "--resume", prefix=prefix, code=4, **options | {"ranks": 1})
    assert failed.err.count("error: ") == 1
    assert "memory.spill_directory" in failed.err
    assert "MPI_ABORT" not in failed.err
    assert cpu.run(deck, "--resume", **options).bits == cpu.run(deck).bits


def test_a_killed_run_leaves_no_scratch_file(cpu):
    deck = stirred((19, 11, 150), "periodic", steps=10**8)
    process = cpu.start(deck, output="out", **short_of_memory(cpu, deck, 0.3))
    wait_for((cpu.folder / "out/monitor.csv").exists)
    process.kill()
    process.communicate()
    assert not contents(cpu.folder / "scratch")
