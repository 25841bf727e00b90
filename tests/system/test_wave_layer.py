"""The perfectly matched layer, and the sponge that it replaced."""

import shutil

import h5py
import numpy as np
import pytest
from harness import ROOT, sweep
from stencil_cases import misfit, receiver_table, traces, wave
from test_stencil_bits import bits
from test_wave import FREQUENCY, SPEED, line_trace, point_trace, shot

WAVELENGTH = SPEED / FREQUENCY


def grazing(folder, along, across, thickness):
    """A source and receivers two samples inside a face, out to 20 wavelengths."""
    cells, source = np.full(3, thickness), np.full(3, 10.0 * (thickness // 2))
    cells[[along, across]], source[[along, across]] = (272, 5), 20
    offsets = np.array([2, 5, 10, 20]) * WAVELENGTH
    receivers = source + np.outer(offsets, np.eye(3)[along])
    deck = shot(cells.tolist(), source.tolist(), 1.6)
    # Leapfrog's own error over such a path needs this step.
    deck["run"]["time_step"] = 0.0002
    deck["receivers"] = {"file": receiver_table(folder, receivers), "interval": 0.002}
    return deck, source, receivers


@pytest.mark.parametrize(("along", "across"), [(0, 2), (0, 1), (2, 0)])
def test_traces_along_a_face_in_a_plane(cpu, along, across):
    deck, source, receivers = grazing(cpu.folder, along, across, 1)
    time = np.arange(801) * 0.002
    errors = [
        misfit(record, line_trace(time, np.linalg.norm(at - source)))
        for record, at in zip(traces(cpu.run(deck)), receivers, strict=True)
    ]
    print("along a face, 2-D:", *(f"{error:.2%}" for error in errors))
    assert max(errors) < 0.01


def test_traces_along_four_faces(gpu):
    deck, source, receivers = grazing(gpu.folder, 0, 2, 5)
    time = np.arange(801) * 0.002
    errors = [
        misfit(record, point_trace(time, source, at))
        for record, at in zip(traces(gpu.run(deck)), receivers, strict=True)
    ]
    print("along four faces, 3-D:", *(f"{error:.2%}" for error in errors))
    assert max(errors) < 0.01


def test_what_comes_back_from_the_layer(cpu):
    """Against a grid too large to echo, in water that is three times slower than the rock."""
    receivers = receiver_table(cpu.folder, [[10, 0, 10], [390, 0, 30], [200, 0, 390]])
    deck = shot((41, 1, 41), [100, 0, 60], 0.7, receivers={"file": receivers, "interval": 0.002})
    deck["wave"] = {"speed": "z < 305 ? 1500 : 4500", "density": "z < 305 ? 1000 : 2500"}
    wide = traces(cpu.run(deck, grid__cells=[361, 1, 281], grid__origin=[-1600, 0, -800]))
    errors = {
        cells: misfit(traces(cpu.run(deck, wave__absorbing_cells=cells)), wide)
        for cells in (8, 10, 12, 16, 24)
    }
    print("by thickness:", *(f"{cells}: {error:.1e}" for cells, error in errors.items()))
    assert errors[8] < 0.01
    assert errors[16] < 1e-3


def restless(cells, thickness):
    """Layers and slopes run into every face, and the start has a mean and every wavelength."""
    return {
        "run": {"solver": "wave", "steps": 100_000, "cfl": 0.999},
        "grid": {"cells": list(cells), "spacing": [10, 12, 8]},
        "wave": {
            "speed": "z + x/3 < 60 ? 1500 : 4000 + 500*sin(x*z + y)",
            "density": "2000 + 1000*sin(x*x + 3*y + z*z)",
            "absorbing_cells": thickness,
        },
        "initial": {"pressure": "1 + sin(x*x*z + y*y + z*z)"},
        "output": {"monitor_every": 100},
    }


def require_no_growth(result):
    tenths = result.table("monitor")["rms_pressure"][1:].reshape(10, -1).max(axis=1)
    print("rms pressure, by tenths:", *(f"{value:.0e}" for value in tenths))
    assert tenths[-1] <= tenths[4] <= tenths[0]
    assert tenths[-1] < 0.1 * tenths[0]


@pytest.mark.parametrize(("thickness", "top"), [(8, "absorbing"), (16, "free")])
def test_nothing_grows_in_100_000_steps(cpu, thickness, top):
    require_no_growth(cpu.run(restless((10, 1, 12), thickness), boundary__z_min=top))


def test_nothing_grows_in_100_000_steps_in_a_volume(gpu):
    require_no_growth(gpu.run(restless((18, 11, 12), 16)))


def test_the_extra_state_lies_only_in_the_layer(cpu):
    deck = shot((224, 100, 300), [40, 40, 40], 0, boundary={"y_max": "free"})
    nx, ny, nz = 256, 116, 332
    in_layers = 32 * ny * nz + 16 * nx * nz + 32 * nx * ny
    assert cpu.plan(deck, "--gpu", "h100")["state_bytes"] == 12 * (nx * ny * nz + in_layers)


@pytest.mark.parametrize("planes", [23, 160])
def test_seams_keep_clear_of_the_layer(either, planes):
    deck = wave(either.folder, (20, 11, planes), "layers")
    options = sweep("streamed", 2, 2)
    joined = {"env": {"SPILLWAY_JOINED": "1"}} if planes > 100 else {}
    shared = either.run(deck, ranks=3, **joined, **options)
    assert ("seams passed" in shared.out) == bool(joined)
    assert bits(shared) == bits(either.run(deck))


def test_a_damaged_layer_is_noticed(cpu):
    deck = wave(cpu.folder, faces="layers")
    folder = cpu.run(deck, output="out", run__steps=9, output__checkpoint_every=9).folder
    with h5py.File(folder / "checkpoints/000000009.h5", "r+") as file:
        file["state/end_layers"][3, 1, 2, 2] += 1
    assert "plane 3 of end_layers" in cpu.run(deck, "--resume", output="out", code=2).err


def test_a_released_checkpoint_resumes_with_its_sponge(cpu):
    saved = ROOT / "tests/data/format1-wave"
    shutil.copytree(saved / "results", cpu.folder / "out")
    for steps, last in [(20, 12), (30, 20)]:
        resumed = cpu.run(saved / "deck.toml", "--resume", output="out", run__steps=steps)
        assert f"0000000{last}.h5" in resumed.out
    sponge = cpu.run(saved / "deck.toml", run__steps=30, wave__absorber="sponge")
    assert resumed.summary["state_checksum"] == sponge.summary["state_checksum"]
    assert np.array_equal(traces(resumed), traces(sponge))
    assert "CPML" in cpu.run(saved / "deck.toml").out


def test_a_layer_too_thin_to_be_stable(cpu):
    deck = shot((9, 9, 9), [40, 40, 40], 0, wave={"speed": SPEED, "absorbing_cells": 7})
    assert "sponge" in cpu.plan(deck)["solver"]
    assert "needs 8 samples" in cpu.refusal(deck, wave__absorber="cpml")
