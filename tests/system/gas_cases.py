"""Decks and exact solutions for the tests of the gas solver."""

import numpy as np

GAMMA = 1.4
SCHEMES = ["plm", "weno5"]
AXES = "xyz"

# Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, Tables 4.1 and 4.3: the density,
# velocity and pressure on each side, the end time, and the star region's pressure and velocity.
TORO = [
    ((1, 0, 1), (0.125, 0, 0.1), 0.25, (0.30313, 0.92745)),
    ((1, -2, 0.4), (1, 2, 0.4), 0.15, (0.00189, 0)),
    ((1, 0, 1000), (1, 0, 0.01), 0.012, (460.894, 19.5975)),
    ((1, 0, 0.01), (1, 0, 100), 0.035, (46.0950, -6.19633)),
    ((5.99924, 19.5975, 460.894), (5.99242, -6.19633, 46.0950), 0.035, (1691.64, 8.68975)),
]


def sound(state):
    return np.sqrt(GAMMA * state[2] / state[0])


def velocity_jump(state, star):
    """Across the shock or rarefaction that takes a state to the pressure `star`."""
    density, _, pressure = state
    if star > pressure:
        mass_flux = np.sqrt(density * ((GAMMA + 1) * star + (GAMMA - 1) * pressure) / 2)
        return (star - pressure) / mass_flux
    return 2 * sound(state) / (GAMMA - 1) * ((star / pressure) ** ((GAMMA - 1) / 2 / GAMMA) - 1)


def star_region(left, right):
    low, high = 1e-12, 1e12
    for _ in range(100):
        star = np.sqrt(low * high)
        if velocity_jump(left, star) + velocity_jump(right, star) < left[1] - right[1]:
            low = star
        else:
            high = star
    return star, left[1] - velocity_jump(left, star)


def left_of_contact(state, star, contact, speeds):
    density, velocity, pressure = state
    if star > pressure:
        ratio, slack = star / pressure, (GAMMA - 1) / (GAMMA + 1)
        behind = density * (ratio + slack) / (slack * ratio + 1)
        shock = (behind * contact - density * velocity) / (behind - density)
        return np.where(speeds < shock, np.c_[[*state]], np.c_[[behind, contact, star]])
    invariant = velocity + 2 * sound(state) / (GAMMA - 1)
    in_fan = (invariant - speeds) * (GAMMA - 1) / (GAMMA + 1)
    local = np.clip(in_fan, (invariant - contact) * (GAMMA - 1) / 2, sound(state))
    thinning = (local / sound(state)) ** (2 / (GAMMA - 1))
    return np.array(
        [density * thinning, invariant - 2 * local / (GAMMA - 1), pressure * thinning**GAMMA]
    )


def riemann(left, right, speeds):
    """The exact density, velocity and pressure at x / t = `speeds`."""
    star, contact = star_region(left, right)
    mirror = np.array([1, -1, 1])
    beyond = left_of_contact(mirror * right, star, -contact, -speeds) * mirror[:, None]
    return np.where(speeds < contact, left_of_contact(left, star, contact, speeds), beyond)


def centres(n):
    return (np.arange(n) + 0.5) / n


def line(n, density, velocity, pressure, end, *, axis="x", scheme="plm", faces="periodic"):
    """A unit length of gas along one axis, which the formulas call S."""

    def along(value):
        return str(value).replace("S", axis)

    return {
        "run": {"solver": "euler", "end_time": end},
        "grid": {"cells": [n if a == axis else 1 for a in AXES], "size": 1},
        "gas": {"reconstruction": scheme},
        "initial": {
            "density": along(density),
            "velocity": [along(velocity) if a == axis else 0 for a in AXES],
            "pressure": along(pressure),
        },
        "boundary": {axis: faces},
        "output": {"snapshot_interval": end},
    }


def tube(n, left, right, end, **options):
    sides = (f"S < 0.5 ? {a} : {b}" for a, b in zip(left, right, strict=True))
    return line(n, *sides, end, faces="outflow", **options)


def profile(result, axis="x"):
    fields = result.snapshot()
    velocity = fields["velocity"][..., AXES.index(axis)]
    return np.array([fields["density"].ravel(), velocity.ravel(), fields["pressure"].ravel()])


def light_gas(n=200, **options):
    """A Mach 10 shock runs into gas a hundred times lighter, where signals are far faster."""
    density = "S < 0.2 ? 40 / 7 : (S < 0.4 ? 1 : 0.01)"
    velocity, pressure = "S < 0.2 ? 8.25 * sqrt(1.4) : 0", "S < 0.2 ? 116.5 : 1"
    return line(n, density, velocity, pressure, 0.028, faces="outflow", **options)


INFLOW = {"type": "inflow", "value": {"density": 2, "velocity": [0.5, 0.25, 1], "pressure": 3}}
FACES = {
    "periodic": {},
    "closed": {"x": "slip", "y": "slip", "z": "slip"},
    "mixed": {
        **{"x_min": INFLOW, "x_max": "outflow", "y_min": "slip", "y_max": INFLOW},
        **{"z_min": INFLOW, "z_max": "slip"},
    },
    "open": {"y": "outflow", "z_min": "slip", "z_max": "outflow"},
}


def storm(faces="periodic", cells=(13, 19, 17), scheme="plm", precision="fp64", full=True):
    """A blast in rough gas; if `full`, with every feature of the solver."""
    deck = {
        "run": {"solver": "euler", "steps": 40, "precision": precision},
        "grid": {"cells": cells, "size": [1, 1.3, 1.1]},
        "gas": {"reconstruction": scheme},
        "initial": {
            "density": "1 + 0.5 * sin(2 * pi * x) * cos(5 * y + z)",
            "velocity": ["0.3 + sin(3 * z)", "cos(7 * x)", "y - 0.4"],
            "pressure": "(x - 0.4)^2 + (y - 0.6)^2 + (z - 0.3)^2 < 0.1 ? 30 : 0.05",
            "noise": {"density": 0.1, "velocity": [0.2, 0.2, 0.2], "seed": 7},
        },
        "boundary": FACES[faces],
        "probe": [{"name": "p", "position": [0.3, 0.7, 0.52]}],
        "output": {"monitor_interval": 0.004},
    }
    if full:
        deck["gas"] |= {"dynamic_viscosity": 0.002, "acceleration": [0.3, -0.2, -1]}
        deck["initial"]["scalar"] = "x < y ? 1 : z"
    return deck
