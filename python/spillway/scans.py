"""The properties of a scanned sample, each in one call."""

from collections.abc import Sequence
from typing import Any

from .commands import run
from .decks import Settings
from .folders import PathLike
from .result import Result

# A period so long that only the last step is written.
LAST_STEP_ONLY = {"output": {"snapshot_every": 10**12}}


def permeability(
    image: Any,
    *,
    fields: bool = False,
    set: Settings | None = None,
    output: PathLike | None = None,
    ranks: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool | None = None,
    **keys: Any,
) -> Result:
    """The permeability of an image, as `results["permeability_m2"]` and `["permeability_md"]`.

    Args:
        image: An array or a memory map, indexed [z, y, x], or the path of a scan. In a boolean
            array, true is pore. Any other needs `pore`.
        fields: Whether to write the velocity and the pressure, for `Result.fields`.
        **keys: Any key of a deck's `[permeability]`, such as `voxel_size` (in metres), `pore`,
            `axis`, `crop`, `periodic` and `tolerance`. Sizes and corners are in the order x, y, z.

    The other arguments and the exceptions are those of `run`.
    """
    deck = {"run": {"solver": "lbm"}, "permeability": {"image": image, **keys}}
    tables = deck | (LAST_STEP_ONLY if fields else {})
    return run(tables, set, output, ranks, resume, overwrite, progress=progress)


def conduction(
    image: Any,
    *,
    phase: Sequence[Settings] | None = None,
    fields: bool = False,
    set: Settings | None = None,
    output: PathLike | None = None,
    ranks: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool | None = None,
    **keys: Any,
) -> Result:
    """Steady conduction through an image, as `results["effective_conductivity"]`.

    If only the pores conduct, `results` also has `formation_factor` and `tortuosity`.

    Args:
        image: As for `permeability`.
        phase: In place of `pore`, a list such as `[{"value": 0, "conductivity": 0.6}, ...]`.
        fields: Whether to write the potential, for `Result.fields`.
        **keys: Any key of a deck's `[conduction]`, such as `pore`, `axis`, `crop` and `tolerance`.

    The other arguments and the exceptions are those of `run`.
    """
    deck = {"run": {"solver": "conduction"}, "conduction": {"image": image, **keys}, "phase": phase}
    tables = deck | (LAST_STEP_ONLY if fields else {})
    return run(tables, set, output, ranks, resume, overwrite, progress=progress)
