"""Runs the program as a user would, and reads what it writes."""

import contextlib
import csv
import functools
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from meshes import areas

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SPILLWAY", ROOT / "build" / "spillway"))
MANAGED_DOUBLE = Path(
    os.environ.get("SPILLWAY_MANAGED_DOUBLE", PROGRAM.parent / "tests" / "spillway_managed_double")
)
# Public data sets and the decks that use them; they are not part of the repository.
SHARED = Path(os.environ.get("SPILLWAY_SHARED", ROOT.parent / "shared"))

MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np"]


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"{name} is not beside the repository")
    return SHARED / name


@functools.cache
def mpi_folders():
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def environment(backend="cpu", **extra):
    """No test may reach a managed allocation on a GPU; the CPU only models them."""
    env = {**os.environ, **MPI_ENVIRONMENT, "SPILLWAY_MANAGED_LIMIT": "0"}
    # Open MPI makes and removes one folder for all of a user's jobs, and jobs race for it.
    env["OMPI_MCA_orte_tmpdir_base"] = tempfile.mkdtemp(dir=mpi_folders().name)
    if backend == "cpu":
        env["CUDA_VISIBLE_DEVICES"] = ""
        del env["SPILLWAY_MANAGED_LIMIT"]
    return {**env, **extra}


@functools.cache
def has_gpu():
    listing = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True, check=True)
    return "GPU 0" in listing.stdout


def sweep(mode, slab, depth):
    return {"memory__mode": mode, "memory__slab_planes": slab, "memory__steps_per_pass": depth}


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k} = {toml_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value)


def toml_text(deck):
    lines = []
    for name, content in deck.items():
        for table in content if isinstance(content, list) else [content]:
            lines.append(f"[[{name}]]" if isinstance(content, list) else f"[{name}]")
            lines += [f"{key} = {toml_value(value)}" for key, value in table.items()]
    return "\n".join(lines) + "\n"


def read_table(path):
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    values = np.array([[float(v or "nan") for v in row] for row in rows]).reshape(-1, len(header))
    return dict(zip(header, values.T, strict=True))


def contents(folder):
    """Every file's bytes and time, to show that nothing was touched."""
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def children(process):
    """The ranks of an mpirun."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == process.pid:
                found.append(int(stat.parent.name))
    return found


def peak_memory(command, env=None):
    """The most that a command held. A child starts with its parent's count, so a small process
    stands between the two."""
    launcher = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, "-c", launcher, *map(str, command)]
    return 1024 * int(subprocess.check_output(words, env=env or environment()))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)


@dataclass
class Result:
    folder: Path
    out: str = ""
    err: str = ""

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def results(self):
        return self.summary["results"]

    def table(self, name):
        return read_table(self.folder / f"{name}.csv")

    def snapshot(self, series="snapshots", index=-1):
        """The arrays, indexed [z, y, x], without the repeat of an axis one cell thick."""
        with h5py.File(sorted((self.folder / series).glob("*.hdf"))[index]) as file:
            nx, ny, nz = file["spillway"].attrs["cells"]
            return {k: v[:nz, :ny, :nx] for k, v in file["VTKHDF/PointData"].items()}

    def surface(self):
        """The arrays of surface.vtp, with each triangle's `corners`, `centre` and `area`."""
        head, data = (self.folder / "surface.vtp").read_bytes().split(b'"raw">_', 1)
        tree = ElementTree.fromstring(head + b'"raw"/></VTKFile>')
        arrays = {}
        for array in tree.iterfind(".//DataArray[@type='Float32']"):
            start, width = int(array.get("offset")), int(array.get("NumberOfComponents"))
            size = int.from_bytes(data[start : start + 8], "little")
            values = np.frombuffer(data, "<f4", size // 4, start + 8).astype(float)
            arrays[array.get("Name")] = values.reshape(-1, width) if width > 1 else values
        corners = arrays.pop("points").reshape(-1, 3, 3)
        return arrays | {"corners": corners, "centre": corners.mean(1), "area": areas(corners)}

    @property
    def bits(self):
        """What must not depend on how the run was carried out."""
        tables = {path.name: path.read_bytes() for path in self.folder.glob("*.csv")}
        return self.summary["state_checksum"], self.summary["steps"], self.results, tables


class Spillway:
    """Overrides are keyword arguments, with two underscores for a dot."""

    def __init__(self, folder, backend="cpu"):
        self.folder, self.backend = folder, backend
        self.numbers = itertools.count()
        self.started = []

    def close(self):
        for process in self.started:
            if process.poll() is None:
                for pid in [*children(process), process.pid]:
                    os.kill(pid, signal.SIGKILL)
                process.communicate()

    def deck(self, content, name=None):
        if isinstance(content, Path):
            return content
        path = self.folder / (name or f"deck{next(self.numbers)}.toml")
        path.write_text(content if isinstance(content, str) else toml_text(content))
        return path

    def command(self, *words, ranks=1, program=PROGRAM, **overrides):
        line = [*MPIRUN, ranks] if ranks > 1 else []
        line += [program, *words]
        for key, value in overrides.items():
            line += ["--set", f"{key.replace('__', '.')}={toml_value(value)}"]
        return list(map(str, line))

    def call(self, *words, code=0, env=None, prefix=(), timeout=600, **options):
        done = subprocess.run(
            [*prefix, *self.command(*words, **options)],
            cwd=self.folder,
            env=environment(self.backend, **(env or {})),
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def run(self, deck, *flags, output=None, **options):
        folder = self.folder / (output or f"out{next(self.numbers)}")
        if self.backend == "cuda" and options.get("memory__mode") == "unified":
            options.setdefault("program", MANAGED_DOUBLE)
        options.setdefault("run__backend", self.backend)
        done = self.call("run", self.deck(deck), "--output", folder, *flags, **options)
        return Result(folder, done.stdout, done.stderr)

    def start(self, deck, *flags, output, **options):
        words = ["run", self.deck(deck), "--output", self.folder / output, *flags]
        process = subprocess.Popen(
            self.command(*words, run__backend=self.backend, **options),
            env=environment(self.backend),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def plan(self, deck, *flags, **options):
        return json.loads(self.call("plan", self.deck(deck), "--json", *flags, **options).stdout)

    def refusal(self, deck, *flags, **options):
        """The message for a deck that is refused before anything is written."""
        result = self.run(deck, *flags, code=2, **options)
        assert not result.folder.exists()
        return result.err
