"""Arrays of every kind reach the solver unchanged, and without a copy in memory."""

import sys

import h5py
import numpy as np
import pandas
import pytest
import xarray
from cases import stirred
from harness import ROOT, peak_memory
from python_harness import rod, slit, use_scratch  # noqa: F401
from stencil_cases import wave

import spillway

VALUES = np.random.default_rng(2).integers(0, 99, (4, 5, 6))


def mapped(name, values, mode="r", order="C", offset=0):
    with open(name, "wb") as file:
        file.write(bytes(offset) + values.tobytes(order))
    return np.memmap(name, values.dtype, mode, offset, values.shape, order)


def saved(values, mode="r"):
    np.save("a.npy", values)
    return np.load("a.npy", mode)


def changed(array):
    array[...] = VALUES
    return array


def replaced(tmp):
    array = saved(VALUES)
    np.save("b.npy", 0 * VALUES)
    (tmp / "b.npy").replace("a.npy")
    return array


IN_PLACE = {
    "npy": lambda _: saved(VALUES),
    "npy in Fortran order": lambda _: saved(np.asfortranarray(VALUES)),
    "npy being written": lambda _: changed(saved(0 * VALUES, "r+")),
    "raw": lambda _: mapped("a.raw", VALUES.astype(">u2")),
    "raw transposed": lambda _: mapped("a.raw", VALUES.T.astype("f4")).T,
}
WRITTEN = {
    "plain": lambda _: VALUES,
    "Fortran order": lambda _: np.asfortranarray(VALUES),
    "big-endian": lambda _: VALUES.astype(">f4"),
    "half": lambda _: VALUES.astype("f2"),
    "backwards": lambda _: VALUES[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "labelled": lambda _: xarray.DataArray(VALUES.transpose(2, 0, 1), dims=("x", "z", "y")),
    "HDF5": lambda _: h5py.File("a.h5", "w").create_dataset("a", data=VALUES),
    "the end of a map": lambda _: saved(np.concatenate([0 * VALUES, VALUES]))[4:],
    "the start of a map": lambda _: mapped("a.raw", np.concatenate([VALUES, 0 * VALUES]))[:4],
    "a reshaped map": lambda _: saved(VALUES.reshape(6, 5, 4)).reshape(4, 5, 6),
    "a transposed map": lambda _: saved(VALUES.T.copy()).T,
    "a map with a header": lambda _: mapped("a.raw", VALUES, offset=5),
    "a private map": lambda _: changed(saved(0 * VALUES, "c")),
    "a replaced file": replaced,
}


@pytest.mark.parametrize("kind", [*IN_PLACE, *WRITTEN])
def test_a_field_arrives_unchanged(tmp_path, kind):
    result = spillway.run(rod((IN_PLACE | WRITTEN)[kind](tmp_path), steps=0))
    assert (result.fields.temperature[-1] == VALUES).all()
    assert ("scratch" in result.fields.attrs["deck"]) == (kind in WRITTEN)


def test_vectors_lines_and_overrides():
    deck = stirred((6, 5, 4), "periodic", 0) | {"output": {"snapshot_every": 1}, "probe": None}
    velocity = np.random.default_rng(3).random((4, 5, 6, 3)) - 0.5
    deck["fluid"]["acceleration"] = np.zeros(3)
    first = spillway.run(deck, {"initial.velocity": velocity}).fields.velocity[-1]
    assert first.values == pytest.approx(velocity, abs=1e-5)
    again = spillway.run(deck, {"initial.velocity": first}).fields.velocity[-1]
    assert again.values == pytest.approx(velocity, abs=1e-5)

    line = spillway.run(rod(np.arange(9), np.array([1, 9, 1]), steps=0)).fields.temperature
    assert list(line.values.ravel()) == list(range(9))


@pytest.mark.parametrize(
    "as_table", [np.array, lambda p: pandas.DataFrame(p[:, ::-1], None, [*"zyx"])]
)
def test_receivers(cpu, as_table):
    deck = wave(cpu.folder)
    expected = (cpu.run(deck).folder / "traces.sgy").read_bytes()
    places = np.loadtxt(deck["receivers"]["file"], delimiter=",", skiprows=1)
    deck["receivers"]["file"] = as_table(places)
    with pytest.warns(spillway.RunWarning, match="free face"):
        result = spillway.run(deck)
    assert (result.directory / "traces.sgy").read_bytes()[3200:] == expected[3200:]


def test_true_is_pore():
    def porosity(result):
        return result.results["porosity"]

    # This deck's own image has `pore = 0`.
    assert porosity(spillway.run(ROOT / "inputs/rock.toml", {"permeability.image": slit()})) == 0.75
    assert porosity(spillway.conduction((255 * slit()).astype("u1").view(bool))) == 0.75
    assert porosity(spillway.conduction(slit(), pore=False)) == 0.25
    assert porosity(spillway.conduction(mapped("a.raw", slit(), order="F"))) == 0.75
    assert porosity(spillway.conduction(7 * slit(), pore=np.array([5, 9]))) == 0.75


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (VALUES * 1j, "holds complex128"),
        (np.ma.masked_less(VALUES, 9), "masked values"),
        (np.ones((4, 0, 6)), "has the shape"),
        (np.ones((2, 4, 5, 6)), "has the shape"),
        (xarray.DataArray(VALUES[None], dims=("time", "z", "y", "x")), "choose one"),
        (np.where(VALUES > 9, VALUES, np.nan), "holds NaN in cell"),
    ],
)
def test_arrays_that_are_refused(scratch, array, words):
    with pytest.raises(spillway.InputError, match=f"^initial.temperature: .*{words}"):
        spillway.run(rod(array))
    assert not any(scratch.iterdir())


def test_no_second_copy_in_memory(scratch):
    """The program reads the whole array and refuses its last value, so it allocates no state."""
    size = 200 * 10**6
    text = f"""
import numpy as np, spillway
array = np.ones((100, 500, 500))[::-1]
array[-1, -1, -1] = np.nan
deck = {rod(cells=(500, 500, 100))}
try:
    spillway.run(deck, {{"initial.temperature": array}})
except spillway.InputError as error:
    assert "[499, 499, 99]" in str(error)
"""
    assert size < peak_memory([sys.executable, "-c", text]) < size + 80 * 10**6
