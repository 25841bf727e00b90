"""Runs `pvbatch_render.py` on as much of a snapshot as ParaView can take in little memory."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from .errors import InputError
from .extract import chosen_fields, write_extract
from .grid import Box, Region, volume
from .snapshot import Snapshot

SCRIPT = Path(__file__).with_name("pvbatch_render.py")
MOST_CELLS = 128**3
# ParaView connects several times, and aborts if the server is resetting in between.
XVFB_OPTIONS = ["--auto-servernum", "--server-args=-screen 0 1280x1024x24 -noreset"]


def render(
    snapshot: Snapshot,
    region: Region,
    stride: Sequence[int] | None,
    script_options: Sequence[str],
    path: Path,
) -> None:
    """`path` is a draft in a folder of its own, where the cells for ParaView go too."""
    box = snapshot.grid.box(region, stride) if stride else _affordable(snapshot.grid.box(region))
    if min(map(len, box)) < 2:
        raise InputError(f"{snapshot.path}: this is flat, and render needs a volume; use slice")
    cells = path.with_name("cells.hdf")
    write_extract(snapshot, box, chosen_fields([snapshot], ["velocity"]), cells)
    run_paraview(cells, script_options, path)


def run_paraview(source: Path, script_options: Sequence[str], path: Path) -> None:
    pvbatch = _program("pvbatch", "paraview and python3-paraview")
    headless = sys.platform == "linux" and not os.environ.get("DISPLAY")
    display = [_program("xvfb-run", "xvfb and xauth"), *XVFB_OPTIONS] if headless else []
    # ParaView finds its own Python's library through PATH, where a virtual environment hides it.
    search = os.pathsep.join([str(Path(pvbatch).parent), os.environ.get("PATH", "")])
    command = [*display, pvbatch, str(SCRIPT), str(source), str(path), *script_options]
    done = subprocess.run(command, env=os.environ | {"PATH": search}, check=False)
    if done.returncode != 0 or not _is_whole_png(path):
        raise OSError("ParaView made no picture, for the reason above")


def _is_whole_png(path: Path) -> bool:
    """ParaView exits with 0 even if the disk had no room for its picture."""
    try:
        with Image.open(path) as image:
            image.verify()
    except (OSError, SyntaxError):
        return False
    return True


def _program(name: str, packages: str) -> str:
    if found := shutil.which(name):
        return found
    raise InputError(f"render needs {name}, which is not on the PATH; install {packages}")


def _affordable(box: Box) -> Box:
    stride = 1
    while volume(sparser := tuple(span[::stride] for span in box)) > MOST_CELLS:
        stride += 1
    if stride > 1:
        print(f"One cell in {stride} along each axis is shown; --region or --stride shows more.")
    return sparser
