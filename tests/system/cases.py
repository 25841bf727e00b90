"""Small decks that several tests share."""

import meshes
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


def tunnel(folder, precision="fp32", steps=37):
    """A little of everything that a wind tunnel has."""
    wing = meshes.sheet([5, -3, 3], [9, -3, 4], [9, 3, 4], [5, 3, 3])
    mesh = meshes.ascii_stl(hull=meshes.sphere(3.3, 60), wing=wing)
    spin = {"angular_velocity": [0, 0.01, 0.02], "reference_area": 30}
    return {
        "run": {"solver": "lbm", "steps": steps, "precision": precision},
        "grid": {"cells": [36, 15, 21], "spacing": 1},
        "fluid": {"viscosity": 1e-3, "reference_velocity": 1, "turbulence": "smagorinsky"},
        "initial": {"velocity": [1, 0, 0]},
        "boundary": {
            "x_min": {"type": "velocity", "value": ["0.8 + z/100", 0.05, 0]},
            "x_max": "outflow",
            "y": "slip",
            "z_min": {"type": "wall", "value": [0.8, 0, 0]},
            "z_max": "slip",
        },
        "body": [meshes.body(folder, mesh, translate=[12.2, 7.1, 9.4], **spin)],
        "probe": [{"name": "wake", "position": [17, 7, 9]}],
        "view": [{"name": "v", "fields": ["vorticity", "mean_pressure"], "stride": 2, "every": 9}],
        "output": {"monitor_every": 5, "average_from": 0.5},
    }


def cylinder_in_channel(folder, per_diameter, peak, deep=False, length=None):
    """Schaefer and Turek, Notes Numer. Fluid Mech. 52 (1996) 547: cases 2D-1, 2D-2 and 3D-1Z."""
    h = 0.1 / per_diameter
    profile = f"4*{peak}*y*(0.41 - y)/0.41^2" + ("*4*z*(0.41 - z)/0.41^2" if deep else "")
    mean, depth = (peak * 4 / 9, 0.41) if deep else (peak * 2 / 3, h)
    cells = [round(size / h) for size in (length or (2.5 if deep else 2.2), 0.41, depth)]
    place = {"translate": [0.5 if deep else 0.2, 0.2, 0], "reference_area": 0.1 * depth}
    inlet = {"type": "velocity", "value": [profile, 0, 0]}
    return {
        "run": {"solver": "lbm", "cfl": 0.07 * mean / peak},
        "grid": {"cells": cells, "spacing": h},
        "fluid": {"viscosity": 1e-3, "reference_velocity": mean},
        "initial": {"velocity": [profile, 0, 0]},
        "boundary": {
            "x_min": inlet,
            "x_max": "outflow",
            "y": "wall",
            "z": "wall" if deep else "periodic",
        },
        "body": [meshes.body(folder, meshes.cylinder(0.05), **place)],
        "output": {"monitor_every": 10},
    }
