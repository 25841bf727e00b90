"""Small decks that several tests share."""

import numpy as np
from scipy import ndimage

LID = {"type": "wall", "value": ["0.7 + 0.2*sin(z)", 0, 0.3]}
WALLS = {
    "periodic": {},
    "channel": {"y_min": "wall", "y_max": LID},
    "box": {
        "x": "wall",
        "y_min": "wall",
        "y_max": LID,
        "z_min": {"type": "wall", "value": [0, 0.4, 0]},
        "z_max": "wall",
    },
}


def stirred(cells=(19, 11, 23), walls="channel", steps=37):
    """A flow with no symmetry, so that any misplaced value shows."""
    return {
        "run": {"solver": "lbm", "steps": steps},
        "grid": {"cells": list(cells), "spacing": 0.25},
        "fluid": {"viscosity": 0.05, "reference_velocity": 1, "acceleration": [0.02, 0.01, -0.03]},
        "initial": {
            "velocity": ["0.5*sin(y + 2*z)", "0.4*cos(x*z)", "0.3*sin(x - y) + 0.2"],
            "pressure": "0.2*cos(x + y*z)",
        },
        "boundary": dict(WALLS[walls]),
        "probe": [
            {"name": "low", "position": [0.01, 0.2, 0.02]},
            {"name": "high", "position": [0.22 * n for n in cells]},
        ],
        "output": {"monitor_every": 5},
    }


def porous(shape=(21, 14, 17), porosity=0.55, seed=1, blur=1.2):
    """True in the pores, indexed [z, y, x]."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), blur, mode="wrap")
    return noise < np.quantile(noise, porosity)


def rock(folder, pores, name="pores.npy", **keys):
    np.save(folder / name, pores)
    table = {"image": folder / name, "pore": 1, "voxel_size": 1.0, **keys}
    return {"run": {"solver": "lbm"}, "permeability": table}
