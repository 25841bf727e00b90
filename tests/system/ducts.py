"""Decks of flow through slits, pipes and a manifold, in cells and with a density of 1."""

import meshes
import numpy as np


def slit(low, high=None, cells=(48, 24), viscosity=0.1, **run):
    """Along x, between walls across y."""
    return {
        "run": {"solver": "lbm", "steps": 40000} | run,
        "grid": {"cells": [*cells, 1], "spacing": 1},
        "fluid": {"viscosity": viscosity},
        "boundary": {"x_min": low, "x_max": high or pressure(0), "y": "wall", "z": "slip"},
        "section": [{"name": "middle", "axis": "x", "position": cells[0] / 2}],
        "output": {"snapshot_every": 10**9},
    }


def pressure(value, **more):
    return {"type": "pressure", "value": value} | more


def flow_rate(value, **more):
    return {"type": "flow_rate", "value": value} | more


def tube(start, end, radius, sides=90, lids=True):
    start, end = np.array(start, float), np.array(end, float)
    across = np.linalg.svd([end - start])[2][1:]
    angles = np.arange(sides) * 2 * np.pi / sides
    rim = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1) @ across
    triangles = []
    for p, q in zip(rim, np.roll(rim, -1, axis=0), strict=True):
        triangles += [[start + p, start + q, end + q], [start + p, end + q, end + p]]
        triangles += [[start, start + q, start + p], [end, end + p, end + q]] * lids
    return np.array(triangles)


def vessel(folder, mesh, **keys):
    return meshes.body(folder, mesh, "vessel", fluid="inside", **keys)


def pipe(folder, axis=0, beyond=5, lids=True, radius=12, length=8):
    """Round, from a pressure of 1e-4 to one of 0."""
    name, width = "xyz"[axis], 2 * radius + 3
    along = np.eye(3)[axis]
    middle = (1 - along) * (radius + 1.3)
    mesh = tube(middle - beyond * along, middle + (length + beyond) * along, radius, lids=lids)
    return {
        "run": {"solver": "lbm", "steps": 20000, "steady": 1e-3},
        "grid": {"cells": [length if a == axis else width for a in range(3)], "spacing": 1},
        "fluid": {"viscosity": 0.1},
        "boundary": {f"{name}_min": pressure(1e-4), f"{name}_max": pressure(0)},
        "body": [vessel(folder, mesh)],
        "section": [{"name": "middle", "axis": name, "position": length / 2}],
    }


def manifold(folder):
    """A pipe along x feeds two branches, which end on z_max."""
    tubes = [tube([-3, 7, 6.2], [29, 7, 6.2], 4.6, 24)]
    tubes += [tube([x, 7, 6.2], [x, 7, 26], 3.6, 24) for x in (12, 24)]
    branches = {"near": [[6, 0, 0], [18, 14, 22]], "far": [[18, 0, 0], [32, 14, 22]]}
    return {
        "run": {"solver": "lbm", "steps": 30000, "steady": 1e-4},
        "grid": {"cells": [32, 14, 22], "spacing": 1},
        "fluid": {"viscosity": 0.1},
        "boundary": {"x_min": flow_rate(0.5), "x_max": "wall"},
        "body": [vessel(folder, np.vstack(tubes))],
        "opening": [
            {"name": "near", "face": "z_max", "position": [12, 7, 22]} | pressure(0),
            {"name": "far", "face": "z_max", "position": [24, 7, 22]} | pressure(0),
        ],
        "section": [{"name": "feed", "axis": "x", "position": 4}]
        + [{"name": k, "axis": "z", "position": 18, "region": v} for k, v in branches.items()],
    }
