"""Small heat and wave decks that several tests share, and a reader of traces."""

import numpy as np

FIXED = {"type": "fixed", "value": "1 + sin(x + 2*y + 3*z)"}
HEAT_FACES = {
    "periodic": {},
    "closed": {
        "x_min": FIXED,
        "x_max": "insulated",
        "y_min": "insulated",
        "y_max": FIXED,
        "z": FIXED,
    },
    "mixed": {"x": FIXED, "z": "insulated"},
}
WAVE_FACES = {
    "periodic": {"x": "periodic", "y": "periodic", "z": "periodic"},
    "closed": {"x": "free", "y": "free", "z": "free"},
    "mixed": {"x_max": "free", "y": "periodic", "z_min": "free"},
    "open": {},
    "layers": {},
    "mixed layers": {"x_min": "free", "y_max": "free", "z": "periodic"},
}
# A thickness under 8 gives a sponge.
WAVE_MEDIA = {
    "mixed": {"absorbing_cells": 5},
    "open": {"absorbing_cells": 5},
    "layers": {"absorbing_cells": 9, "density": "1500 + 700*sin(x/7 - y/9 + z/5)"},
    "mixed layers": {"absorbing_cells": 8},
}


def heat(cells=(20, 11, 23), faces="closed", varying=True, source=True, precision="fp32"):
    """No symmetry, so that any misplaced value shows."""
    return {
        "run": {"solver": "heat", "steps": 23, "precision": precision},
        "grid": {"cells": list(cells), "spacing": [0.25, 0.3, 0.2]},
        "heat": {
            "diffusivity": "1.5 + sin(x*y + z)" if varying else 0.7,
            "source": "cos(3*x - y*z)" if source else 0.5,
        },
        "initial": {"temperature": "sin(y + 2*z) + cos(x*z)"},
        "boundary": dict(HEAT_FACES[faces]),
        "probe": [{"name": "p", "position": [0.11 * n for n in cells]}],
        "output": {"monitor_every": 5},
    }


def wave(folder, cells=(20, 11, 23), faces="mixed", precision="fp32"):
    """With sources that overlap, and receivers up to the faces."""
    spacing = np.array([10, 12, 9])
    size = (np.array(cells) - 1) * spacing
    places = np.vstack([np.random.default_rng(2).random((40, 3)), [[0, 0, 0], [1, 1, 1]]]) * size
    return {
        "run": {"solver": "wave", "steps": 23, "time_step": 0.001, "precision": precision},
        "grid": {"cells": list(cells), "spacing": spacing.tolist()},
        "wave": {"speed": "2000 + 500*sin(x/30 + y*z/900)", **WAVE_MEDIA.get(faces, {})},
        "initial": {"pressure": "1e-3 * sin(x/17 - y/23) * cos(z/13)"},
        "boundary": dict(WAVE_FACES[faces]),
        "source": [
            {"position": (size * share).tolist(), "frequency": frequency, "delay": 0.01}
            for share, frequency in [(0.13, 10), (0.17, 12), (0.93, 9)]
        ],
        "receivers": {"file": receiver_table(folder, places), "interval": 0.002},
        "probe": [{"name": "p", "position": (size * 0.61).tolist()}],
        "output": {"monitor_every": 5},
    }


def receiver_table(folder, places, name="receivers.csv"):
    np.savetxt(folder / name, places, delimiter=",", header="x,y,z", comments="")
    return folder / name


def traces(result):
    """Indexed [receiver, sample]."""
    data = (result.folder / "traces.sgy").read_bytes()
    samples = int.from_bytes(data[3220:3222], "big")
    return np.frombuffer(data, ">f4", offset=3600).reshape(-1, 60 + samples)[:, 60:].astype(float)


def ricker(time, frequency, delay):
    a = (np.pi * frequency * (time - delay)) ** 2
    return (1 - 2 * a) * np.exp(-a)


def misfit(values, exact):
    return np.linalg.norm(values - exact) / np.linalg.norm(exact)
