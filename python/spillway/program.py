"""Finds the compiled program, and prepares its environment."""

import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NoReturn

from .errors import SystemFailure

PACKED = Path(__file__).parent / "bin" / "spillway"
# Where the extra `nvrtc` puts its library.
NVRTC = "nvidia/cu13/lib/libnvrtc.so.13"
# With these, a program takes itself for one of the ranks of whatever started Python.
LAUNCHER_VARIABLES = (
    "MPI_LOCALNRANKS",
    "OMPI_COMM_WORLD_SIZE",
    "PMIX_RANK",
    "PMI_RANK",
    "PMI_SIZE",
    "SLURM_STEP_NUM_TASKS",
)


def find_program() -> str:
    """The one that `SPILLWAY` names, or else the package's own, or else the one on `PATH`."""
    if named := os.environ.get("SPILLWAY"):
        if found := shutil.which(named):
            return os.path.abspath(found)
        raise SystemFailure(f"SPILLWAY is '{named}', which is not a program; correct or unset it")
    if found := shutil.which(PACKED) or shutil.which("spillway"):
        return os.path.abspath(found)
    raise SystemFailure(
        "this installation holds only the post-processing, since the solver was not compiled. "
        "Install the wheel that has the program in it, or install what docs/install.md lists and "
        "run `pip install -v .` again, or set SPILLWAY to the path of a built program"
    )


def environment() -> dict[str, str]:
    """For a run that Python starts."""
    own = {name: value for name, value in os.environ.items() if name not in LAUNCHER_VARIABLES}
    return _nvrtc_setting() | own


def become_program() -> NoReturn:
    """The command `spillway`. The process is replaced, so signals and exit codes are its own."""
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(PACKED, [str(PACKED), *sys.argv[1:]], _nvrtc_setting() | dict(os.environ))


def _nvrtc_setting() -> dict[str, str]:
    for folder in sys.path:
        if os.path.isfile(library := os.path.join(folder, NVRTC)):
            return {"SPILLWAY_NVRTC": os.path.abspath(library)}
    return {}
