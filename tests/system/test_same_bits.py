"""No way of carrying out a run may change its result."""

import numpy as np
import pytest
from cases import porous, rock, stirred
from harness import sweep

SWEEPS = [
    ("resident", 1, 1),
    ("resident", 5, 3),
    ("streamed", 1, 1),
    ("streamed", 4, 7),
    ("streamed", 3, 40),
    ("unified", 6, 4),
]


def case(folder, name):
    """A deck, and the exit code that it ends with."""
    if not name.startswith("rock"):
        return stirred(walls=name), 0
    deck = rock(folder, porous(), axis="z" if name == "rock_z" else "x", periodic=name == "rock_p")
    deck["run"]["steps"] = 37
    deck["probe"] = [{"name": "p", "position": [8.2, 7.1, 10.9]}]
    deck["output"] = {"monitor_every": 4}
    return deck, 5


CASES = ["periodic", "channel", "box", "rock_z", "rock_x", "rock_p"]


@pytest.mark.parametrize("name", CASES)
def test_modes_slabs_and_passes(either, name):
    deck, code = case(either.folder, name)
    expected = either.run(deck, code=code).bits
    for choice in SWEEPS:
        result = either.run(deck, code=code, **sweep(*choice))
        assert result.summary["memory_mode"] == choice[0]
        assert result.bits == expected, choice


@pytest.mark.parametrize("cells", [(1, 1, 1), (1, 9, 2), (33, 1, 1), (5, 4, 1), (270, 35, 3)])
@pytest.mark.parametrize("walls", ["periodic", "box"])
def test_thin_and_wide_grids(cpu, cells, walls):
    deck = stirred(cells, walls, steps=11)
    expected = cpu.run(deck, env={"OMP_NUM_THREADS": "1"}).bits
    for threads, choice in [(2, ("streamed", 2, 5)), (5, ("resident", 1, 3))]:
        assert (
            cpu.run(deck, env={"OMP_NUM_THREADS": str(threads)}, **sweep(*choice)).bits == expected
        )


def test_observers_do_not_change_the_state(either):
    quiet = either.run(stirred(), output__monitor_every=0)
    busy = either.run(stirred(), output__monitor_every=1, output__snapshot_every=7)
    assert quiet.summary["state_checksum"] == busy.summary["state_checksum"]
    assert not (quiet.folder / "monitor.csv").exists()
    assert np.array_equal(busy.table("monitor")["step"], np.arange(38))


@pytest.mark.parametrize("walls", ["periodic", "box"])
@pytest.mark.parametrize("cells", [(37, 19, 5), (528, 33, 26)])
def test_each_width_of_the_cpus_vectors(cpu, cells, walls):
    """The larger grid is written past the cache, unless it is swept a plane at a time."""
    deck = stirred(cells, walls, steps=4)
    expected = cpu.run(deck, **sweep("streamed", 1, 1)).bits
    for tile in range(2):
        assert cpu.run(deck, env={"SPILLWAY_TILE": str(tile)}).bits == expected


def test_the_checksum_sees_a_small_change(cpu):
    changed = cpu.run(stirred(), fluid__viscosity=0.050001)
    assert changed.summary["state_checksum"] != cpu.run(stirred()).summary["state_checksum"]


@pytest.mark.parametrize("name", CASES)
def test_the_gpu_gives_the_bits_of_the_cpu(cpu, gpu, name):
    deck, code = case(cpu.folder, name)
    assert gpu.run(deck, code=code).bits == cpu.run(deck, code=code).bits


@pytest.mark.parametrize("cells", [(1, 1, 1), (1, 40, 2), (2, 3, 5), (129, 29, 1), (800, 27, 131)])
@pytest.mark.parametrize("walls", ["periodic", "box"])
def test_the_gpu_gives_the_bits_of_the_cpu_on_any_shape(cpu, gpu, cells, walls):
    deck = stirred(cells, walls, steps=11)
    expected = cpu.run(deck).bits
    for tile in range(3):
        assert gpu.run(deck, env={"SPILLWAY_TILE": str(tile)}).bits == expected


@pytest.mark.parametrize(
    ("name", "ranks", "choice"),
    [
        ("channel", 2, ("resident", 4, 2)),
        ("box", 3, ("streamed", 2, 11)),
        ("periodic", 4, ("unified", 3, 9)),
        ("rock_z", 5, ("resident", 2, 7)),
        ("rock_p", 5, ("streamed", 3, 30)),
    ],
)
def test_rank_counts(either, name, ranks, choice):
    deck, code = case(either.folder, name)
    deck["output"]["snapshot_every"] = 100
    alone = either.run(deck, code=code)
    together = either.run(deck, code=code, ranks=ranks, **sweep(*choice))
    assert together.summary["ranks"] == ranks
    assert together.bits == alone.bits
    for field, values in alone.snapshot().items():
        assert np.array_equal(values, together.snapshot()[field])


@pytest.mark.parametrize(("planes", "mode"), [(1, "resident"), (3, "streamed"), (2, "unified")])
def test_ranks_that_own_no_plane(either, planes, mode):
    deck = stirred((9, 7, planes))
    deck["output"] |= {"snapshot_every": 20, "checkpoint_every": 20}
    result = either.run(deck, ranks=4, **sweep(mode, 2, 5))
    assert "idle" in result.err
    assert result.bits == either.run(deck).bits


@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("halo", ["ipc", "host"])
def test_both_halo_paths(gpu, ranks, halo):
    deck = stirred((130, 70, 45), steps=101)
    result = gpu.run(deck, ranks=ranks, memory__halo=halo, **sweep("resident", 5, 14))
    assert result.summary["halo"] == halo
    assert f"{halo}:" in result.out
    assert result.bits == gpu.run(deck).bits
