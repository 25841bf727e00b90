"""The folders depend on each other only as docs/architecture.md says."""

import re

import pytest
from harness import ROOT

IO = ["io/deck", "io/hdf5", "io/input", "io/output"]
ENGINE = ["sim/model", "sim/schedule", "sim/store", "sim/plan", "sim/execute"]
# Besides these, all may include kernels/common, all but kernels io/base, and sim/ device and comm.
MAY_INCLUDE = {
    "kernels": [],
    "io/base": [],
    "io/deck": [],
    "io/hdf5": [],
    "io/input": IO[:2],
    "io/output": IO[:3],
    "sim/device": [],
    "sim/comm": [],
    **{folder: ENGINE[:i] for i, folder in enumerate(ENGINE)},
    "sim/output": [*ENGINE, "io/hdf5", "io/output"],
    "sim/geometry": ["sim/model", *IO],
    "sim/physics": ["sim/model", "sim/geometry", "kernels", *IO],
    "sim/setup": ["sim/model", "sim/store", "sim/geometry", "sim/physics", *IO],
    "sim/run": [*ENGINE, "sim/output", "sim/setup", *IO],
    "sim/app": ["sim", "io"],
}
HOMES = {
    r"\bcuda[A-Z]\w+\(": ("sim/device", "kernels/common/launcher"),
    r"\bMPI_[A-Z][a-z]": ("sim/comm",),
    r"\bH5[A-Z][a-z]": ("io/hdf5/",),
    r"\bTIFF[A-Z][a-z]": ("io/input/tiff_file",),
    # The program owns the process. The library does not print, catch signals or start MPI.
    r"\b(stdout|stderr|cout|cerr|puts|printf|print)\b[(, ]": ("sim/app",),
    r"\b(sigaction|signal|setenv|chdir|exit|omp_set_num_threads)\(": ("sim/app",),
    r"\bMpiSession\b": ("sim/app", "sim/comm/mpi_communicator"),
    r'[=(] ?"(resident|streamed|unified)"': ("sim/store/stores", "sim/setup"),
}


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]*"))


def test_every_source_is_in_a_known_folder():
    known = {source for folder in MAY_INCLUDE for source in sources(folder)}
    assert known == {source for top in ("kernels", "io", "sim") for source in sources(top)}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_point_down(folder):
    allowed = [folder, "kernels/common", *MAY_INCLUDE[folder]]
    if folder != "kernels":
        allowed.append("io/base")
    if folder.startswith("sim/"):
        allowed += ["sim/device"] + ["sim/comm"] * (folder != "sim/device")
    assert sources(folder)
    for source in sources(folder):
        text, name = source.read_text(), str(source.relative_to(ROOT))
        for header in re.findall(r'#include "(.*)"', text):
            assert header.startswith(tuple(f"{a}/" for a in allowed)), f"{name} includes {header}"
        code = re.sub(r'//.*|"[^"\n]* [^"\n]*"', "", text)  # Without comments and sentences.
        for call, homes in HOMES.items():
            assert name.startswith(homes) or not re.search(call, code), f"{name} has {call}"


def test_the_manual_names_only_files_that_exist():
    for page in [*(ROOT / "docs").glob("*.md"), ROOT / "README.md", ROOT / "CONTRIBUTING.md"]:
        for path in re.findall(r"`((?:sim|io|kernels|tests|scripts)/[\w/.*-]*)", page.read_text()):
            assert "NAME" in path or list(ROOT.glob(path.rstrip("/."))), f"{page.name} names {path}"
