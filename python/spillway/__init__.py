"""Runs spillway from Python, on NumPy arrays or files.

    import spillway

    spillway.permeability(image, voxel_size=5e-6).results["permeability_md"]

Each run is a process of its own, so no fault in it can end the interpreter.
"""

from .commands import devices, example, plan, run, schema
from .errors import DivergedError, Error, InputError, Interrupted, RunWarning, SystemFailure
from .result import Result, load
from .scans import conduction, permeability
from .sweeps import sweep

__all__ = [
    "DivergedError",
    "Error",
    "InputError",
    "Interrupted",
    "Result",
    "RunWarning",
    "SystemFailure",
    "conduction",
    "devices",
    "example",
    "load",
    "permeability",
    "plan",
    "run",
    "schema",
    "sweep",
]
