"""Decks of flows that carry heat."""

import meshes
import numpy as np
from ducts import flow_rate, pressure, slit, tube


def wall(**keys):
    return {"type": "wall"} | keys


def cavity(rayleigh, cells, cubic=False, **run):
    """A unit box of air, with x_min hot and x_max cold, and gravity along y. Its heat flow over its
    depth is the Nusselt number."""
    viscosity = (0.71 / rayleigh) ** 0.5
    diffusivity = viscosity / 0.71
    return {
        "run": {"solver": "lbm", "end_time": 1000, "steady": 1e-3} | run,
        "grid": {"cells": [cells, cells, cells if cubic else 1], "spacing": 1 / cells},
        "fluid": {"viscosity": viscosity},
        "heat": {"conductivity": 1, "capacity": 1 / diffusivity, "gravity": [0, -1, 0]}
        | {"expansion": 1, "reference_temperature": 300},
        "boundary": {"x_min": wall(temperature=300.5), "x_max": wall(temperature=299.5)}
        | {"y": "wall", "z": "wall" if cubic else "slip"},
    }


def plates(**condition):
    """A slit 24 cells wide at a Peclet number of 150 on twice that, and a Prandtl number of 2."""
    deck = slit(flow_rate(1.2, temperature=290), cells=(360, 24), viscosity=0.032, steady=1e-3)
    deck["boundary"]["y"] = wall(**condition)
    deck["heat"] = {"conductivity": 0.048, "capacity": 3}
    deck["initial"] = {"temperature": 290}
    deck["section"] = [{"name": str(x), "axis": "x", "position": x} for x in (200, 260)]
    deck["run"]["steps"] = 200000
    return deck


def crowded(folder, conducts=True, **run):
    """A small duct with every kind of term, for comparing bits."""
    solid = {"conductivity": 0.07, "capacity": 2, "power": "0.1 * min(t / 9, 1)"}
    bodies = [
        meshes.body(folder, tube([7, 5.2, -1], [8, 6, 9], 2.3, 12), "rod"),
        meshes.body(folder, meshes.octahedron(3), "gem", translate=[15, 4, 11.5]),
        meshes.body(folder, meshes.box([3, 8.2, 9.7], [9, 12, 20]), "lump", heat_flux="0.01 * z"),
    ]
    bodies[0] |= solid if conducts else {"heat_flux": 0.02}
    bodies[1]["temperature"] = "2 + tanh(t / 10 - x / 15)"
    inlet = {"type": "velocity", "value": ["0.03 * (1 - exp(-t / 5)) * (1 + sin(y) / 9)", 0, 0]}
    return {
        "run": {"solver": "lbm", "steps": 37, "time_step": 1} | run,
        "grid": {"cells": [22, 11, 14], "spacing": 1},
        "fluid": {"viscosity": 0.02, "turbulence": "smagorinsky"}
        | {"acceleration": [0, "1e-3 * exp(-t / 20)", 0]},
        "heat": {"diffusivity": 0.03, "gravity": [0, 0.5, -1], "expansion": 1e-3}
        | {"source": "0.01 * exp(-(x - t / 4)^2 - t / 99)", "power_density": "1e-4 * y"},
        "initial": {"temperature": "1 + sin(x + 2 * z) / 2"},
        "boundary": {
            "x_min": inlet | {"temperature": "1 + y / 9 * exp(-t / 50)"},
            "x_max": pressure("1e-3 * exp(-t / 30) * (1 + y / 20)", temperature=1),
            "y_min": wall(temperature=0.5),
            "y_max": wall(heat_flux="-0.01 / (1 + t)"),
        },
        "body": bodies,
        "section": [{"name": a, "axis": a, "position": 0.2 if a == "z" else 6.3} for a in "xz"],
        "probe": [{"name": "p", "position": [9.9, 5.5, 4.2]}],
        "output": {"monitor_every": 4},
    }


def imbalance(result):
    flows = np.array(list(result.results["heat_flows"].values()))
    return abs(flows.sum()) / np.abs(flows).max()
