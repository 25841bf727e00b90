"""Packing a rock's pores changes no bit, and extrapolating its pressure changes no answer."""

import shutil

import numpy as np
import pytest
from cases import porous, rock
from harness import ROOT


def watched(folder, axis, periodic, precision):
    """Long enough for an extrapolation with a gain, and with every kind of output."""
    deck = rock(folder, porous((25, 11, 38), 0.45, seed=2), axis=axis, periodic=periodic)
    deck["run"] |= {"steps": 630, "precision": precision}
    deck["probe"] = [{"name": f"p{i}", "position": [4.2 * i, 1.1 * i, 3.1 * i]} for i in range(8)]
    deck["view"] = [{"name": "v", "fields": ["velocity", "solid"], "stride": 3, "every": 310}]
    deck["output"] = {"monitor_every": 70, "snapshot_every": 1000}
    return deck


def value(result):
    return result.results["permeability_m2"]


def everything(result):
    frames = [result.snapshot(), result.snapshot("views/v", 1)]
    return result.bits, [{name: a.tobytes() for name, a in frame.items()} for frame in frames]


@pytest.mark.parametrize(
    ("axis", "periodic", "precision", "mode", "ranks"),
    [
        ("x", False, "fp32", "resident", 1),
        ("y", False, "fp64", "unified", 1),
        ("z", False, "fp32", "streamed", 2),
        ("z", True, "fp32", "streamed", 1),
        ("x", True, "fp64", "resident", 3),
    ],
)
def test_packed_pores_give_the_dense_bits(cpu, either, axis, periodic, precision, mode, ranks):
    deck = watched(cpu.folder, axis, periodic, precision)
    expected = everything(cpu.run(deck, output="dense", permeability__layout="dense", code=5))
    memory = {"memory__mode": mode, "memory__slab_planes": 4, "memory__steps_per_pass": 7}
    for layout in ["packed"] if either.backend == "cpu" else ["packed", "dense"]:
        result = either.run(deck, ranks=ranks, permeability__layout=layout, code=5, **memory)
        assert everything(result) == expected


def wide_pores(kind):
    if kind == "wide":
        pores = porous((7, 9, 900), 0.6, seed=4)
        pores[3, 4] = True
        return pores
    pores = porous((14, 120, 150), 0.4, seed=3)
    if kind == "fractured":
        # Beside the fracture, a few pores draw on more neighbours than shared memory holds.
        pores[5], pores[6] = True, False
        pores[6, ::9, ::11] = True
    return pores


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(
    ("kind", "axis", "kernel"),
    [
        ("plain", "x", "staged pores"),
        ("plain", "z", "staged pores"),
        ("fractured", "y", "staged pores"),
        ("wide", "x", "pores alone"),
    ],
)
def test_planes_that_many_blocks_share(cpu, gpu, kind, axis, kernel, periodic):
    deck = rock(cpu.folder, wide_pores(kind), axis=axis, periodic=periodic, layout="packed")
    deck["run"]["steps"] = 60
    deck["grid"] = {"sweep_axis": "z"}
    result = gpu.run(deck, code=5)
    assert f"tiles of {kernel}" in result.out
    assert result.bits == cpu.run(deck, permeability__layout="dense", code=5).bits


@pytest.mark.parametrize(
    ("pause", "first", "then"), [(500, "dense", "packed"), (510, "packed", "dense")]
)
def test_a_checkpoint_does_not_depend_on_the_layout(cpu, pause, first, then):
    deck = watched(cpu.folder, "x", False, "fp32")
    deck["run"]["steps"] = 1130
    cpu.run(deck, output="out", run__steps=pause, permeability__layout=first, code=5)
    resumed = cpu.run(deck, "--resume", output="out", permeability__layout=then, code=5)
    assert resumed.bits == cpu.run(deck, code=5).bits


def test_only_a_tight_rock_is_packed(cpu):
    def bytes_per_voxel(porosity):
        pores = np.random.default_rng(0).random((8, 128, 128)) < porosity
        return cpu.plan(rock(cpu.folder, pores))["state_bytes"] / pores.size

    # The index has five runs of 8 B for each row.
    assert bytes_per_voxel(0.14) == pytest.approx(0.14 * 48 + 5 * 8 / 128, rel=0.05)
    assert bytes_per_voxel(0.6) == 45


def test_an_extrapolation_gives_the_same_answer_in_fewer_steps(cpu):
    beads = np.zeros((72, 1, 12), bool)
    beads[:, 0, 2] = beads[:27, 0, 1:4] = beads[np.arange(72) % 12 < 6, 0, 1:10] = True
    deck = rock(cpu.folder, beads)
    extrapolated, plain = cpu.run(deck), cpu.run(deck, permeability__accelerate=False)
    assert value(extrapolated) == pytest.approx(value(plain), rel=1e-3)
    assert extrapolated.summary["steps"] < plain.summary["steps"] / 3


def test_a_turning_point_does_not_pass_for_the_end(cpu):
    deck = rock(cpu.folder, porous((90, 12, 12), 0.42, seed=7))
    early = value(cpu.run(deck, output="out", output__checkpoint_every=10**6))
    late = value(cpu.run(deck, "--resume", output="out", permeability__tolerance=1e-4))
    assert early == pytest.approx(late, rel=1e-3)


def test_an_extrapolation_that_feeds_sound_in_a_cavern_backs_off(cpu):
    pores = np.zeros((100, 1, 32), bool)
    pores[20:80, 0, 1:] = pores[:, 0, 10:12] = True
    deck = rock(cpu.folder, pores, periodic=True)
    deck["run"]["steps"] = 20000
    assert value(cpu.run(deck)) == pytest.approx(
        value(cpu.run(deck, permeability__accelerate=False)), rel=1e-3
    )


def test_a_checkpoint_without_earlier_densities_still_resumes(cpu):
    saved = ROOT / "tests/data/format1-rock"
    shutil.copytree(saved / "results", cpu.folder / "out")
    resumed = cpu.run(saved / "deck.toml", "--resume", output="out")
    assert "resuming" in resumed.out
    fresh = cpu.run(saved / "deck.toml")
    assert value(resumed) == pytest.approx(value(fresh), rel=1e-3)
