"""The command line's grammar."""

import argparse
import math
import re
from pathlib import Path
from typing import Any

from .grid import AXES, Region


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # Or -1e-3 is taken for an option.


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return value


def count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def stride(text: str) -> tuple[int, ...]:
    counts = tuple(map(count, text.split(",")))
    if len(counts) not in (1, 3):
        raise argparse.ArgumentTypeError("give one number, or three as in 4,4,1")
    return counts * (3 // len(counts))


def region(text: str) -> Region:
    ends = {}
    for part in text.lower().split(","):
        axis, _, span = (piece.strip() for piece in part.partition("="))
        try:
            values = sorted(map(number, span.split(":")))
        except ValueError:
            values = []
        if axis not in AXES or axis in ends or len(values) not in (1, 2):
            raise argparse.ArgumentTypeError(f"cannot read '{part}'; write as in x=-1:4,z=0.5")
        ends[axis] = values[0], values[-1]
    return ends


def point(text: str) -> Region:
    if ":" in text:
        raise argparse.ArgumentTypeError("give one value for an axis, as in y=0.5")
    return region(text)


def plane(text: str) -> tuple[str, float | None]:
    if text.lower() in AXES:
        return text.lower(), None
    if "," in text:
        raise argparse.ArgumentTypeError("name one axis, as in y or y=0.5")
    ((axis, (position, _)),) = point(text).items()
    return axis, position


def pair(text: str) -> tuple[str, str]:
    ours, _, theirs = text.rpartition("=")
    return ours or theirs, theirs


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="spillway-post", description="Pictures of spillway's results.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, output: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.add_argument("run", metavar="DIR", help="a run's output folder, or an extract")
        sub.add_argument("-o", "--output", type=Path, metavar="FILE", help=output)
        if name != "extract":
            sub.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
        if name not in ("report", "gather"):
            sub.add_argument("--view", metavar="NAME", help="read this view, not the snapshots")
        else:
            sub.add_argument("--shot", type=count, metavar="N", help="of a survey (the first)")
        return sub

    command("report", "one HTML page about a run", ".html (DIR/report.html)")

    sub = command("slice", "a picture of one plane", ".png, .pdf or .svg")
    _add_moment(sub)
    _add_plane(sub)

    command("gather", "a picture of a shot's traces", ".png, .pdf or .svg")

    sub = command("movie", "one plane through time", ".gif, or .mp4 with ffmpeg")
    _add_plane(sub)
    sub.add_argument("--every", type=count, default=1, metavar="N", help="use every N-th snapshot")
    sub.add_argument("--fps", type=positive, default=10, help="frames per second (10)")

    sub = command("extract", "a small file with part of a snapshot", ".hdf; a folder with --all")
    _add_moment(sub).add_argument("--all", action="store_true", help="every snapshot")
    _add_region(sub)
    _add_stride(sub)
    sub.add_argument("--fields", metavar="A,B", help="the fields to keep (all)")
    sub.add_argument(
        "--limit", type=positive, default=2, metavar="GB", help="refuse to write more (2)"
    )

    sub = command("compare", "a run against another, or a table", "also draw: .png, .pdf or .svg")
    sub.add_argument("other", type=Path, metavar="OTHER", help="a second run, or a CSV table")
    sub.add_argument(
        "--column",
        type=pair,
        action="append",
        default=[],
        metavar="OURS[=THEIRS]",
        help="compare only this; may be repeated (all whose names match)",
    )
    sub.add_argument(
        "--through", type=point, metavar="x=X,z=Z", help="a point on a profile's line (the middle)"
    )
    sub.add_argument(
        "--tolerance", type=number, help="exit with 1 if a relative difference is larger"
    )
    _add_moment(sub)
    _add_region(sub)
    _add_stride(sub)

    sub = command("render", "vortices, streamlines or the bodies, through ParaView", ".png")
    sub.add_argument("--show", choices=["vortices", "streamlines", "surface"], default="vortices")
    sub.add_argument("--field", help="what colours the surface (its pressure coefficient)")
    _add_moment(sub)
    _add_region(sub)
    _add_stride(sub)
    sub.add_argument("--level", type=number, metavar="Q", help="the Q-criterion of the surface")
    sub.add_argument("--lines", type=count, metavar="N", help="how many streamlines (300)")
    sub.add_argument("--azimuth", type=number, metavar="DEGREES", help="about z, from -y (-30)")
    sub.add_argument("--elevation", type=number, metavar="DEGREES", help="above the x-y plane (25)")
    sub.add_argument("--zoom", type=positive, metavar="FACTOR")
    sub.add_argument("--size", type=count, nargs=2, metavar=("W", "H"), help="pixels (1200 800)")
    return parser


def _add_moment(sub: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    group = sub.add_mutually_exclusive_group()
    group.add_argument("--step", type=int, help="the snapshot of this step (the last)")
    group.add_argument("--time", type=number, help="the snapshot nearest to this time")
    return group


def _add_region(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "--region", type=region, default={}, metavar="x=A:B,z=C", help="in the deck's units (all)"
    )


def _add_stride(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--stride", type=stride, metavar="N", help="every N-th cell, or as in 4,4,1")


def _add_plane(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--field", help="such as pressure, velocity_x, or velocity for its magnitude")
    sub.add_argument(
        "--plane",
        type=plane,
        default=(None, None),
        metavar="AXIS[=AT]",
        help="such as y=0.5, or y for the middle",
    )
    _add_region(sub)
    sub.add_argument(
        "--range", type=number, nargs=2, metavar=("LOW", "HIGH"), help="of the colour scale"
    )
    sub.add_argument("--colormap", metavar="NAME", help="one of matplotlib's")
