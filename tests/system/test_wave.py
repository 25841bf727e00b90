"""The wave solver against exact solutions."""

import numpy as np
import pytest
from harness import ROOT, shared
from scipy import special
from stencil_cases import misfit, receiver_table, ricker, traces, wave

SPEED, FREQUENCY, DELAY = 2000.0, 15.0, 0.1


def shot(cells, source, end_time, spacing=10, **tables):
    return {
        "run": {"solver": "wave", "end_time": end_time, "time_step": 0.0005},
        "grid": {"cells": list(cells), "spacing": spacing},
        "wave": {"speed": SPEED},
        "source": [{"position": list(source), "frequency": FREQUENCY}],
        "output": {"monitor_every": 0},
        **tables,
    }


def point_trace(time, source, receiver, speed=SPEED, frequency=FREQUENCY):
    distance = np.linalg.norm(np.subtract(source, receiver))
    return ricker(time - distance / speed, frequency, 1.5 / frequency) / (4 * np.pi * distance)


def line_trace(time, distance):
    """From the Green's function of the plane, a Hankel function at each frequency."""
    step, count = time[1], 2**15
    spectrum = np.fft.rfft(ricker(np.arange(count) * step, FREQUENCY, DELAY))
    wavenumbers = 2 * np.pi * np.fft.rfftfreq(count, step)[1:] / SPEED
    spectrum[1:] *= -0.25j * special.hankel2(0, wavenumbers * distance)
    return np.fft.irfft(spectrum)[: len(time)]


@pytest.mark.parametrize("absorber", ["cpml", "sponge"])
def test_the_shared_deck_meets_the_exact_trace(either, absorber):
    probes = either.run(shared("decks/shot.toml"), wave__absorber=absorber).table("probes")
    exact = point_trace(probes["time"], [253, 347, 304], [556, 372, 281])
    error = misfit(probes["geophone.pressure"], exact)
    print(f"shot.toml, {absorber}: {error:.2%}")
    assert error < 0.02


def test_the_shipped_shot_hears_the_wave_and_its_ghost(cpu):
    """Until the sea floor answers, the surface acts as an image source of the other sign."""
    changes = {"run__end_time": 0.3, "wave__absorbing_cells": 8, "output__snapshot_every": 0}
    probes = cpu.run(ROOT / "inputs/shot.toml", **changes).table("probes")
    direct, ghost = (
        point_trace(probes["time"], [254, 200, z], [401, 213, 62], 1500, 14) for z in (27, -27)
    )
    assert misfit(probes["hydrophone.pressure"], direct - ghost) < 0.02


def test_eighth_order_in_space(cpu):
    """A standing wave, with so short a step that the error in time does not show."""
    errors = []
    for n in (8, 16, 32):
        deck = {
            "run": {"solver": "wave", "time_step": 1e-4, "precision": "fp64"},
            "grid": {"cells": [n, n // 2 + 1, n], "spacing": [1 / n, 2 / n, 1.5 / n]},
            "wave": {"speed": 1},
            "initial": {"pressure": "cos(2*pi*x + 1) * sin(pi*y) * sin(2*pi*z/1.5)"},
            "boundary": {"x": "periodic", "y": "free", "z": "periodic"},
            "output": {"snapshot_every": 20},
        }
        first, last = (cpu.run(deck, run__steps=i).snapshot()["pressure"] for i in (0, 20))
        wavenumber = np.pi * np.sqrt(4 + 1 + (2 / 1.5) ** 2)
        # Leapfrog's own phase for the exact wavenumber.
        exact = first * np.cos(20 * 2 * np.arcsin(wavenumber * 1e-4 / 2))
        errors.append(np.abs(last - exact).max())
    assert np.log2(np.array(errors[:-1]) / errors[1:]) == pytest.approx(8, abs=0.25)


def test_reciprocity_in_layers(cpu):
    ends = [[43.0, 61.0, 17.0], [171.0, 108.0, 183.0]]
    records = []
    for source, receiver in (ends, ends[::-1]):
        deck = shot(
            (24, 18, 24),
            source,
            0.3,
            wave={"speed": "z < 70 ? 1600 : z + x/4 < 180 ? 2400 : 3500", "absorbing_cells": 8},
            boundary={"z_min": "free"},
            receivers={"file": receiver_table(cpu.folder, [receiver])},
        )
        records.append(traces(cpu.run(deck, run__time_step=0.001))[0])
    assert np.abs(records[0]).max() > 1e-5
    assert misfit(*records) < 1e-4


def test_a_free_surface_is_an_image_source(cpu):
    """With unequal spacings, and both ends so shallow that their taps fold over the surface."""
    source, image = [1203.0, 2151.0, 13.0], [1203.0, 2151.0, -13.0]
    receivers = [[1291.0, 2163.0, 19.0], [1200.0, 2156.0, 96.0], [1250.0, 2150.0, 0.0]]
    deck = shot(
        (48, 36, 36),
        source,
        0.23,
        boundary={"x": "periodic", "y": "periodic", "z": "free"},
        grid={"cells": [48, 36, 36], "spacing": [10, 12, 8], "origin": [1000, 2000, 0]},
        receivers={"file": receiver_table(cpu.folder, receivers), "interval": 0.002},
        probe=[{"name": "p", "position": receivers[0]}],
    )
    result = cpu.run(deck, output__monitor_every=4)
    records = traces(result)
    time = np.arange(records.shape[1]) * 0.002
    for record, receiver in zip(records[:2], receivers, strict=False):
        exact = point_trace(time, source, receiver) - point_trace(time, image, receiver)
        assert misfit(record, exact) < 0.005
    assert not records[2].any()
    assert misfit(result.table("probes")["p.pressure"], records[0]) < 1e-6


@pytest.mark.parametrize("flat", [1, 2])
def test_a_flat_axis_gives_a_line_source(cpu, flat):
    def place(first, second, rest):
        return np.roll([rest, first, second], flat).tolist()

    deck = shot(place(61, 51, 1), place(153.0, 247.0, 0), 0.8)
    deck["receivers"] = {"file": receiver_table(cpu.folder, [place(456.0, 272.0, 0)])}
    record = traces(cpu.run(deck))[0]
    assert misfit(record, line_trace(np.arange(1601) * 0.0005, np.hypot(303, 25))) < 0.03


@pytest.mark.parametrize("form", ["text", "npy", "raw"])
def test_a_wavelet_from_a_file(cpu, form):
    deck = shot((41, 1, 31), [153.0, 0, 147.0], 0.3, wave={"speed": SPEED, "absorbing_cells": 10})
    deck["receivers"] = {"file": receiver_table(cpu.folder, [[256, 0, 172]])}
    expected = cpu.run(deck)
    samples, file = ricker(np.arange(70) * 0.003, FREQUENCY, DELAY) / 2, cpu.folder / "w.npy"
    if form == "text":
        file.write_text("amplitude\r\n" + "".join(f"{v}\r\n" for v in samples), "utf-8-sig")
    elif form == "npy":
        np.save(file, samples)
    else:
        samples.astype("<f4").tofile(file)
    wavelet = {"file": file, "interval": 0.003}
    deck["source"] = [{"position": [153.0, 0, 147.0], "wavelet": wavelet, "amplitude": 2}]
    result = cpu.run(deck)
    assert misfit(traces(result), traces(expected)) < 0.002
    assert "at a frequency of 37" in result.out


def test_many_sources_add_up(cpu):
    deck = wave(cpu.folder, precision="fp64")
    del deck["initial"]
    one = deck["source"][0]
    deck["source"] = [one]
    alone = traces(cpu.run(deck))
    deck["source"] = [one] * 70
    assert misfit(traces(cpu.run(deck)), 70 * alone) < 1e-6


@pytest.mark.parametrize("faces", ["periodic", "mixed"])
def test_the_limit_is_stable(cpu, faces):
    deck = wave(cpu.folder, (12, 10, 10), faces)
    del deck["run"]["time_step"], deck["receivers"], deck["source"]
    result = cpu.run(deck, run__cfl=0.999, run__steps=4000, wave__speed=2000)
    assert result.table("monitor")["peak_pressure"].max() < 0.01


def test_a_step_above_the_limit_is_refused_with_it(cpu):
    weights = np.array([-205 / 72, 2 * 8 / 5, -2 / 5, 2 * 8 / 315, -2 / 560])
    limit = 2 * 10 / (SPEED * np.sqrt(3 * np.abs(weights).sum()))
    message = cpu.refusal(shot((9, 9, 9), [40, 40, 40], 0.1), run__time_step=1.001 * limit)
    assert f"stability limit of {limit:.9g}" in message


def test_a_coarse_grid_is_warned_of(cpu):
    deck = shot((9, 9, 9), [40, 40, 40], 0)
    assert "points per wavelength" not in cpu.run(deck).err
    assert "only 2.7 points per wavelength" in cpu.run(deck, grid__spacing=[10, 20, 10]).err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"wave__speed": "2000 - 40*z"}, ["wave.speed", "z = 50", "greater than 0"]),
        ({"grid__size": 80}, ["grid.size", "spacing"]),
        ({"source__0__position": [40, 40, -5]}, ["source.0.position", "from 0 to 80", "depth"]),
        ({"source__0__position": [0, 40, 40], "boundary__x": "free"}, ["free face"]),
        ({"source__0__frequency": 1e-4, "wave__absorber": "sponge"}, ["absorbing_cells", "units"]),
        ({"source__0__wavelet": {"interval": 1}}, ["either frequency"]),
    ],
)
def test_refusals(cpu, change, words):
    message = cpu.refusal(shot((9, 9, 9), [40, 40, 40], 0.1), **change)
    assert all(word in message for word in words), message


def test_a_shot_over_marmousi(cpu):
    """The direct wave crosses the water at its speed."""
    model = shared("samples/seismic/marmousi2_vp_20m.f32")
    speeds = np.fromfile(model, "<f4").reshape(851, 176)
    offsets = np.array([200, 400, 600])
    deck = {
        "run": {"solver": "wave", "end_time": 1.4},
        "grid": {"cells": [851, 1, 176], "spacing": 20},
        "wave": {"speed": {"file": model, "fastest": "zxy"}, "absorbing_cells": 40},
        "source": [{"position": [3000, 0, 40], "frequency": 5}],
        "receivers": {
            "file": receiver_table(cpu.folder, [[3000 + x, 0, 40] for x in offsets]),
            "interval": 0.004,
        },
    }
    result = cpu.run(deck)
    assert "1028 to 4700" in result.out
    peaks = traces(result).argmax(axis=1) * 0.004
    assert np.diff(peaks) == pytest.approx(np.diff(offsets) / speeds[150, 2], abs=0.005)
