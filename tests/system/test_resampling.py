"""Fields whose files have a grid of their own."""

import h5py
import numpy as np
import pytest
import tifffile
from stencil_cases import misfit, receiver_table, traces
from test_fields import LINES, TRACES, VALUES, read, segy, showing
from test_wave import shot


def ramp(shape, spacing, first):
    z, y, x = np.indices(shape)
    x, y, z = (i * h + at for i, h, at in zip((x, y, z), spacing, first, strict=True))
    return 3 + x - 2 * y + z / 2 + x * y * z / 7


def test_a_coarser_file_is_interpolated(cpu):
    own = {"spacing": [2.5, 1.75, 3], "origin": [-1, 0.25, -4]}
    np.save(cpu.folder / "a.npy", ramp((5, 4, 6), own["spacing"], own["origin"]))
    found = read(cpu, "a.npy", (7, 5, 9), **own)
    assert found == pytest.approx(ramp((7, 5, 9), [1] * 3, [0.5] * 3), abs=1e-12)


def test_a_finer_file_is_averaged(cpu):
    values = np.random.default_rng(1).random((10, 4, 18))
    np.save(cpu.folder / "a.npy", values)
    found = read(cpu, "a.npy", spacing=[1 / 3, 1, 0.5])
    assert found == pytest.approx(values.reshape(5, 2, 4, 6, 3).mean((1, 4)), abs=1e-14)


@pytest.mark.parametrize("form", ["npy", "raw", "hdf5", "tiff", "segy"])
def test_a_part_of_any_file_keeps_its_values(cpu, form):
    file, keys = cpu.folder / f"a.{form}", {}
    if form == "npy":
        np.save(file, VALUES)
    elif form == "raw":
        VALUES.astype("<f4").tofile(file)
        keys = {"shape": [6, 4, 5]}
    elif form == "hdf5":
        with h5py.File(file, "w") as content:
            content["vp"] = VALUES
    elif form == "tiff":
        tifffile.imwrite(file, VALUES.astype("f4"), photometric="minisblack")
    else:
        segy(file, TRACES, LINES)
    deck = showing({"file": file, "origin": [-0.5, -1.5, 0.5], **keys}, (3, 2, 4))
    found = cpu.run(deck).snapshot()["temperature"]
    assert np.array_equal(found, VALUES[:3, 2:, 1:5])


def test_a_section_stands_for_every_y(cpu):
    np.save(cpu.folder / "a.npy", VALUES[:, :1])
    np.save(cpu.folder / "flat.npy", VALUES[:, 0])
    assert np.array_equal(read(cpu, "a.npy", spacing=1), VALUES[:, [0] * 4])
    assert np.array_equal(read(cpu, "flat.npy", (5, 1, 6), spacing=1), VALUES[:, :1])
    assert "(nz, 1, nx)" in cpu.refusal(showing({"file": "flat.npy", "spacing": 1}))


def test_thin_beds_keep_their_travel_time(cpu):
    """Beds of 1 m on a grid of 10 m. The mean speed would be 3000, and the wave 33 ms early."""
    np.save(cpu.folder / "beds.npy", np.resize([2000.0, 4000.0], 1010).reshape(-1, 1, 1))
    deck = shot((1, 1, 101), [0, 0, 100], 0.6)
    deck["receivers"] = {"file": receiver_table(cpu.folder, [[0, 0, 900]])}
    beds = {"file": cpu.folder / "beds.npy", "spacing": 1, "origin": [0, 0, -4.5]}
    found, exact = (traces(cpu.run(deck, wave__speed=speed)) for speed in (beds, 8000 / 3))
    assert misfit(found, exact) < 1e-5


def test_a_wave_model_starts_on_the_first_sample(cpu):
    np.save(cpu.folder / "rho.npy", 1000 + 50.0 * np.indices((9, 1, 9)).sum(0))
    deck = shot((33, 1, 33), [1100, 0, 100], 0.3)
    deck["grid"]["origin"] = [1000, 0, 0]
    deck["receivers"] = {"file": receiver_table(cpu.folder, [[1250, 0, 220]])}
    densities = {"file": cpu.folder / "rho.npy", "spacing": 40}, "1000 + 1.25*(x - 1000 + z)"
    assert misfit(*(traces(cpu.run(deck, wave__density=rho)) for rho in densities)) < 1e-5


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"spacing": 0.001}, ["6 samples", "along x", "needs 0.5 to 5.5"]),
        ({"origin": [0.5, 0.5, 2]}, ["along z", "from 2 to 6"]),
        ({"spacing": [1, 0, 1]}, ["spacing.1", "greater than 0"]),
        ({"spacing": 2, "file": "nan.npy"}, ["NaN in cell [5, 3, 4], at (11, 7, 9)"]),
        ({"spacing": 1, "file": "a.raw"}, ["shape", "is missing"]),
        ({"spacing": 1, "file": "a.sgy"}, ["shape", "[24, 1, 5]"]),
    ],
)
def test_refusals(cpu, keys, words):
    np.save(cpu.folder / "a.npy", VALUES)
    np.save(cpu.folder / "nan.npy", np.where(VALUES[-1, -1, -1] == VALUES, np.nan, VALUES))
    VALUES.astype("<f4").tofile(cpu.folder / "a.raw")
    segy(cpu.folder / "a.sgy", TRACES)
    message = cpu.refusal(showing({"file": "a.npy", **keys}))
    assert all(word in message for word in words), message
