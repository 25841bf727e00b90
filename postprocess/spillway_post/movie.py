"""A plane through time, as a GIF or an MP4."""

import dataclasses
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from .errors import InputError
from .images import Limits, colour_limits, draw_planes, show_instead
from .plane import Cut
from .progress import with_progress
from .series import Series

MOVIES = (".gif", ".mp4")
MOST_GIF_FRAMES = 500
"""Pillow holds all of a GIF's frames in memory. ffmpeg takes them one by one."""


def write_movie(
    series: Series,
    cut: Cut,
    path: Path,
    frames_per_second: float = 10,
    limits: Limits | None = None,
    colours: str | None = None,
) -> None:
    if path.suffix == ".gif" and len(series) > MOST_GIF_FRAMES:
        raise InputError(
            f"{series.files[0].parent}: has {len(series)} frames, and a GIF may have "
            f"{MOST_GIF_FRAMES}; add --every, or write an .mp4"
        )
    if path.suffix == ".mp4" and not shutil.which("ffmpeg"):
        raise InputError("an .mp4 needs ffmpeg, which is not on the PATH; install it, or use .gif")
    write = _write_gif if path.suffix == ".gif" else _write_mp4
    write(_frames(series, cut, limits, colours), path, frames_per_second)


def _frames(
    series: Series, cut: Cut, limits: Limits | None, colours: str | None
) -> Iterator[Image.Image]:
    cut = dataclasses.replace(cut, quantity=cut.quantity or series.pick().main_field)
    snapshots = [snapshot for snapshot in series.alike() if cut.quantity in snapshot.quantities()]
    if not snapshots:
        cut.of(series.pick())  # This raises the error that lists the fields.
    if lacking := len(series) - len(snapshots):
        print(f"{lacking} of the {len(series)} snapshots lack {cut.quantity}, and are left out.")
    samples = snapshots[:: -max(len(snapshots) // 12, 1)]
    limits = limits or colour_limits([cut.of(snapshot, 300).values for snapshot in samples])
    figure = draw_planes([cut.of(snapshots[0])], limits, colours)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")  # Or the frame would shift as the title changes.
    for snapshot in with_progress(snapshots, "frames"):
        show_instead(figure, cut.of(snapshot))
        canvas.draw()
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _write_gif(frames: Iterator[Image.Image], path: Path, frames_per_second: float) -> None:
    # The colour bar puts every colour in the first frame, so its palette serves them all.
    first = next(frames).quantize()
    rest = (frame.quantize(palette=first, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=1000 / frames_per_second, loop=0)


def _write_mp4(frames: Iterator[Image.Image], path: Path, frames_per_second: float) -> None:
    source = ["-f", "image2pipe", "-c:v", "ppm", "-framerate", str(frames_per_second), "-i", "-"]
    # Most players need this pixel format, which needs even sides.
    form = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white", "-pix_fmt", "yuv420p"]
    # Without -xerror, ffmpeg exits with 0 after a failed write.
    command = ["ffmpeg", "-loglevel", "error", "-xerror", *source, *form, str(path)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stderr=pipe) as ffmpeg:
        assert ffmpeg.stdin is not None
        with suppress(BrokenPipeError):
            for frame in frames:
                frame.save(ffmpeg.stdin, "PPM")
        complaint = ffmpeg.communicate()[1].decode(errors="replace").strip().partition("\n")[0]
    if ffmpeg.returncode != 0 or complaint:
        reason = complaint or f"exit code {ffmpeg.returncode}"
        raise OSError(f"ffmpeg failed ({reason}); check that the disk has room")
