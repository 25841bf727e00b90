"""Calls spillway-post, and makes the results that its tests read."""

import base64
import io
import os
import sys
from html.parser import HTMLParser

import h5py
import numpy as np
from harness import ROOT, peak_memory
from PIL import Image

from spillway_post.cli import main

MODULE = [sys.executable, "-m", "spillway_post"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "postprocess")}


def post(*words, code=0):
    assert main(list(map(str, words))) == code


def refusal(capsys, *words):
    post(*words, code=2)
    return capsys.readouterr().err


def peak_bytes(*words):
    """The most memory that the command, or any one program that it started, held."""
    return peak_memory([*MODULE, *words], ENVIRONMENT)


def ramp(cells=(6, 5, 4), **tables):
    """One snapshot, at time 0, in which every value says where it is."""
    return {
        "run": {"solver": "lbm", "steps": 0, "time_step": 1e-3},
        "grid": {"cells": list(cells), "spacing": 0.5, "origin": [1, -2, 3]},
        "fluid": {"viscosity": 10.0},
        "initial": {"velocity": ["x", "2*y", "3*z"], "pressure": "x + y + z"},
        "output": {"snapshot_every": 2, "monitor_every": 1},
        **tables,
    }


def cooling(**tables):
    """A temperature of sin(x) exp(-t)."""
    return {
        "run": {"solver": "heat", "end_time": 1.0, "time_step": 0.002},
        "grid": {"cells": [32, 4, 1], "spacing": "pi/16"},
        "heat": {"diffusivity": 1.0},
        "initial": {"temperature": "sin(x)"},
        "probe": [{"name": "p", "position": ["8.5*pi/16", 0.3, 0.1]}],
        "output": {"snapshot_every": 125, "monitor_every": 5},
        **tables,
    }


def shot(folder):
    (folder / "line.csv").write_text("x,y,z\n" + "".join(f"{x},0,30\n" for x in range(0, 400, 50)))
    return {
        "run": {"solver": "wave", "end_time": 0.3},
        "grid": {"cells": [41, 1, 21], "spacing": 10.0},
        "wave": {"speed": 1500},
        "source": [{"position": [100, 0, 50], "frequency": 14}],
        "receivers": {"file": "line.csv", "interval": 0.004},
        "output": {"snapshot_every": 1000},
    }


def enlarge(snapshot, cells):
    """Gives a snapshot's arrays another size, as holes that take no disk."""
    with h5py.File(snapshot, "r+") as file:
        file["spillway"].attrs["cells"] = cells
        file["VTKHDF"].attrs["WholeExtent"] = [end for n in cells for end in (0, n - 1)]
        arrays = file["VTKHDF/PointData"]
        for name, old in list(arrays.items()):
            layout = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            layout.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
            layout.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
            space = h5py.h5s.create_simple((*cells[::-1], *old.shape[3:]))
            units, kind = old.attrs["units"], old.id.get_type()
            del arrays[name]
            h5py.h5d.create(arrays.id, name.encode(), kind, space, layout)
            arrays[name].attrs["units"] = units


class Html(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.pictures = set(), [], {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            kind, _, data = dict(attrs)["src"].partition(",")
            assert kind == "data:image/png;base64"
            self.pictures[dict(attrs)["alt"]] = pixels(io.BytesIO(base64.b64decode(data)))

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, label):
        return self.texts[self.texts.index(label) + 1]


def report(folder):
    post("report", folder)
    return Html((folder / "report.html").read_text())


def pixels(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB")).astype(int)
