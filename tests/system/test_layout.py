"""The folders depend on each other only as docs/architecture.md says."""

import re

import pytest
from harness import ROOT

LAYERS = [
    "kernels",
    "io",
    "sim/device",
    "sim/comm",
    "sim/engine",
    "sim/geometry",
    "sim/solvers",
    "sim/app",
]
HOMES = {
    r"\bcuda[A-Z]\w+\(": ("sim/device", "kernels/common/launcher"),
    r"\bMPI_[A-Z][a-z]": ("sim/comm",),
    r"\bH5[A-Z][a-z]": ("io/hdf5",),
    r"\bTIFF[A-Z][a-z]": ("io/tiff_file",),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_point_down(layer):
    below = [f"{name}/" for name in LAYERS[: LAYERS.index(layer) + 1]]
    if layer not in ("kernels", "sim/solvers", "sim/app"):
        below[0] = "kernels/common/"
    sources = sorted((ROOT / layer).rglob("*.[ch]*"))
    assert sources
    for source in sources:
        text, name = source.read_text(), str(source.relative_to(ROOT))
        for header in re.findall(r'#include "(.*)"', text):
            assert header.startswith(tuple(below)), f"{name} includes {header}"
        for call, homes in HOMES.items():
            assert name.startswith(homes) or not re.search(call, text), f"{name} has {call}"
