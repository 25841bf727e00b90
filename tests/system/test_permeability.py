"""Permeability: its value, its connectivity, and the images that it reads."""

import gzip

import numpy as np
import pytest
from cases import porous, rock
from harness import shared
from scipy import ndimage

AXES = "xyz"


def permeability(result):
    assert result.results["converged"]
    return result.results["permeability_m2"]


@pytest.mark.parametrize("axis", range(3))
def test_sealed_sides_make_a_rectangular_duct(either, axis):
    cells = np.roll([5, 16, 24], axis)
    deck = rock(either.folder, np.ones(cells[::-1], bool), axis=AXES[axis], voxel_size=2e-6)
    odd = np.arange(1, 200, 2)
    series = np.sum(np.tanh(odd * np.pi * 24 / 32) / odd**5)
    exact = (32e-6) ** 2 / 12 * (1 - 192 / np.pi**5 * 16 / 24 * series)
    assert permeability(either.run(deck)) == pytest.approx(exact, rel=0.006)


@pytest.mark.parametrize("axis", range(3))
def test_mirror_ends_equal_a_mirrored_periodic_sample(cpu, axis):
    pores = porous()
    sides = [(0, 0) if a == 2 - axis else (0, 1) for a in range(3)]
    doubled = np.pad(np.concatenate([pores, np.flip(pores, 2 - axis)], 2 - axis), sides)
    keys = {"axis": AXES[axis], "tolerance": 1e-5}
    half = permeability(cpu.run(rock(cpu.folder, pores, **keys)))
    whole = permeability(cpu.run(rock(cpu.folder, doubled, periodic=True, **keys)))
    assert half == pytest.approx(whole * doubled.size / (2 * pores.size), rel=1e-4)


def test_the_estimated_error_covers_what_is_left(cpu):
    deck = rock(cpu.folder, porous((120, 12, 12), 0.6, seed=4))
    early, late = cpu.run(deck), cpu.run(deck, permeability__tolerance=1e-5)
    assert early.summary["steps"] < late.summary["steps"]
    assert abs(permeability(early) / permeability(late) - 1) < 1e-3


def test_an_end_before_convergence_exits_5_and_can_go_on(cpu):
    deck = rock(cpu.folder, porous((60, 12, 12), 0.6, seed=4))
    result = cpu.run(deck, output="short", run__steps=333, code=5)
    assert result.summary["status"] == "unconverged"
    assert not result.results["converged"]
    assert cpu.run(deck, "--resume", output="short").bits == cpu.run(deck).bits


@pytest.mark.parametrize(("axis", "ranks"), [(0, 1), (1, 1), (2, 1), (0, 3), (1, 2), (2, 5)])
def test_connectivity_matches_scipy(cpu, axis, ranks):
    pores = np.random.default_rng(axis).random((23, 31, 70)) < 0.34
    labels = np.moveaxis(ndimage.label(pores)[0], 2 - axis, 0)
    through = np.setdiff1d(np.intersect1d(labels[0], labels[-1]), [0])
    expected = np.moveaxis(np.isin(labels, through), 0, 2 - axis)
    assert 0 < expected.sum() < pores.sum()
    deck = rock(cpu.folder, pores, axis=AXES[axis])
    result = cpu.run(deck, ranks=ranks, run__steps=1, output__snapshot_every=1, code=5)
    assert result.results["porosity"] == pores.mean()
    assert result.results["connected_porosity"] == expected.mean()
    fields = result.snapshot()
    assert np.array_equal(fields["solid"] == 0, expected)
    assert not fields["velocity"][~expected].any()


@pytest.mark.parametrize(("axis", "ranks"), [(0, 1), (1, 1), (2, 1), (0, 2), (2, 3)])
def test_a_periodic_path_must_wind_round(cpu, axis, ranks):
    pores = np.zeros((6, 1, 9), bool)
    pores[:, 0, 0] = True  # A channel that winds round.
    pores[5, 0, 8] = pores[5, 0, 7] = pores[0, 0, 7] = True  # Its branch, through two faces.
    kept = pores.sum()
    pores[:3, 0, 2] = pores[2, 0, 3] = pores[2:, 0, 4] = True  # Touches both ends, but is blind.
    pores = np.moveaxis(np.pad(pores, [(0, 0), (0, 1), (0, 0)]), 0, 2 - axis)
    result = cpu.run(rock(cpu.folder, pores, axis=AXES[axis], periodic=True), ranks=ranks)
    assert result.results["connected_porosity"] == kept / pores.size


def test_a_blocked_sample_says_so(cpu):
    pores = porous()
    pores[10] = False
    result = cpu.run(rock(cpu.folder, pores))
    assert permeability(result) == 0
    assert result.results["connected_porosity"] == 0
    assert "no path" in result.out


def test_every_form_of_an_image_gives_the_same_bits(cpu):
    pores = porous()
    shape = list(pores.shape[::-1])

    def bits(name, content=None, **keys):
        deck = rock(cpu.folder, pores, **keys)
        deck["permeability"]["image"] = name
        if isinstance(content, bytes):
            (cpu.folder / name).write_bytes(content)
        elif content is not None:
            with open(cpu.folder / name, "wb") as file:
                np.save(file, content)
        return cpu.run(deck, run__steps=3, code=5).summary["state_checksum"]

    expected = bits("pores.npy")
    raw = pores.astype("u1").tobytes()
    assert bits("a scan.RAW", raw, shape=shape) == expected
    assert bits("a.raw.gz", gzip.compress(raw), shape=shape) == expected
    assert (
        bits("two.gz", gzip.compress(raw[:99]) + gzip.compress(raw[99:]), shape=shape) == expected
    )
    assert bits("a.NPY.GZ", gzip.compress((cpu.folder / "pores.npy").read_bytes())) == expected
    assert bits("zyx.raw", pores.T.tobytes(), shape=shape, fastest="zyx") == expected
    assert (
        bits("yzx.raw", pores.transpose(2, 0, 1).tobytes(), shape=shape, fastest="yzx") == expected
    )
    wide = np.where(pores, 258, 513).astype(">u2").tobytes()
    assert bits("b.raw", wide, shape=shape, dtype="uint16", byte_order="big", pore=258) == expected
    assert bits("f.npy", np.asfortranarray(pores.astype(">i8"))) == expected
    assert bits("g.npy", np.where(pores, 0.1, 0.7).astype("f4"), pore=0.1) == expected
    assert bits("r.npy", np.where(pores, 40, 200).astype("u1"), pore=[0, 99]) == expected
    crop = [[3, 2, 1], [n + low for n, low in zip(shape, (3, 2, 1), strict=True)]]
    assert (
        bits("c.npy", np.pad(pores, [(1, 2), (2, 0), (3, 1)], constant_values=1), crop=crop)
        == expected
    )


def test_cropped_berea(either):
    result = either.run(shared("decks/rock.toml"), permeability__crop=[[0, 0, 0], [64, 64, 64]])
    assert result.results["permeability_md"] == pytest.approx(2252, rel=0.02)


def test_berea_porosities(cpu):
    results = cpu.run(shared("decks/rock.toml"), run__steps=0, code=5).results
    assert results["porosity"] == pytest.approx(0.198715, abs=1e-6)
    assert results["connected_porosity"] == pytest.approx(0.197743, abs=1e-6)


@pytest.mark.parametrize(("axis", "expected"), [("z", 1474), ("x", 1681), ("y", 1681)])
def test_berea(gpu, axis, expected):
    state = gpu.plan(shared("decks/rock.toml"))["state_bytes"]
    budget = {"memory__device_budget": state // 4} if axis == "z" else {}
    result = gpu.run(shared("decks/rock.toml"), permeability__axis=axis, **budget)
    print(result.out)
    assert result.summary["memory_mode"] == ("streamed" if budget else "resident")
    assert result.results["permeability_md"] == pytest.approx(expected, rel=0.02)
