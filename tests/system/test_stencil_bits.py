"""No way of carrying out a heat or wave run may change its result."""

import numpy as np
import pytest
from harness import sweep
from stencil_cases import HEAT_FACES, WAVE_FACES, heat, receiver_table, wave

SWEEPS = [("resident", 5, 3), ("streamed", 1, 1), ("streamed", 4, 7), ("unified", 6, 4)]
CASES = [("heat", faces) for faces in HEAT_FACES] + [("wave", faces) for faces in WAVE_FACES]


def case(folder, solver, faces, **options):
    if solver == "heat":
        return heat(faces=faces, **options)
    return wave(folder, faces=faces, **options)


def bits(result):
    return result.bits, [path.read_bytes() for path in result.folder.glob("*.sgy")]


@pytest.mark.parametrize(("solver", "faces"), CASES)
def test_modes_slabs_and_threads(cpu, solver, faces):
    deck = case(cpu.folder, solver, faces, cells=(44, 37, 23))
    expected = bits(cpu.run(deck))
    for threads, choice in enumerate(SWEEPS, 1):
        result = cpu.run(deck, env={"OMP_NUM_THREADS": str(threads)}, **sweep(*choice))
        assert result.summary["memory_mode"] == choice[0]
        assert bits(result) == expected, choice


@pytest.mark.parametrize(
    ("solver", "faces", "ranks", "choice"),
    [
        ("heat", "closed", 3, ("streamed", 2, 11)),
        ("heat", "periodic", 2, ("resident", 4, 3)),
        ("wave", "periodic", 3, ("resident", 3, 7)),
        ("wave", "mixed", 4, ("streamed", 5, 3)),
        ("wave", "layers", 5, ("resident", 4, 5)),
        ("wave", "mixed layers", 2, ("streamed", 3, 2)),
    ],
)
def test_rank_counts(either, solver, faces, ranks, choice):
    deck = case(either.folder, solver, faces)
    assert bits(either.run(deck, ranks=ranks, **sweep(*choice))) == bits(either.run(deck))


@pytest.mark.parametrize("solver", ["heat", "wave"])
@pytest.mark.parametrize("pause", [0, 7, 12])
def test_restarts(cpu, solver, pause):
    deck = case(cpu.folder, solver, "mixed", precision="fp64")
    deck["output"]["checkpoint_every"] = 100
    cpu.run(deck, output="parts", run__steps=pause)
    resumed = cpu.run(deck, "--resume", output="parts", **sweep("streamed", 3, 5))
    assert "resuming" in resumed.out
    assert bits(resumed) == bits(cpu.run(deck))


@pytest.mark.parametrize(("before", "after"), [(1, 1), (6, 2)])
def test_restarts_with_layers_on_other_ranks(either, before, after):
    deck = wave(either.folder, faces="layers")
    deck["output"]["checkpoint_every"] = 100
    either.run(deck, output="parts", run__steps=13, ranks=before)
    resumed = either.run(deck, "--resume", output="parts", ranks=after, **sweep("streamed", 3, 5))
    assert "resuming" in resumed.out
    assert bits(resumed) == bits(either.run(deck))


def test_a_restart_with_other_receivers_is_refused(cpu):
    deck = wave(cpu.folder)
    deck["output"]["checkpoint_every"] = 100
    cpu.run(deck, output="parts", run__steps=6)
    receiver_table(cpu.folder, np.full((42, 3), 20))
    assert "receivers.file" in cpu.run(deck, "--resume", output="parts", code=2).err


@pytest.mark.parametrize(("solver", "faces"), CASES)
@pytest.mark.parametrize("precision", ["fp32", "fp64"])
def test_the_gpu_gives_the_bits_of_the_cpu(cpu, gpu, solver, faces, precision):
    deck = case(cpu.folder, solver, faces, cells=(140, 37, 41), precision=precision)
    choice = SWEEPS[(CASES.index((solver, faces)) + (precision == "fp64")) % len(SWEEPS)]
    assert bits(gpu.run(deck, **sweep(*choice))) == bits(cpu.run(deck))


@pytest.mark.parametrize("solver", ["heat", "wave"])
@pytest.mark.parametrize("cells", [(1, 1, 1), (33, 1, 5), (8, 3, 1)])
def test_the_gpu_gives_the_bits_of_the_cpu_on_thin_grids(cpu, gpu, solver, cells):
    deck = case(cpu.folder, solver, "periodic", cells=cells)
    assert bits(gpu.run(deck)) == bits(cpu.run(deck))
