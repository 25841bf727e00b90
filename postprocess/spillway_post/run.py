"""An output folder, finished or not."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError, listing
from .gather import Gather
from .grid import AXES
from .series import Series
from .table import Table, read_table

if TYPE_CHECKING:
    import xarray

TABLES = ("monitor", "forces", "sections", "heat_flows", "probes")


class Run:
    """The results at `path`: an output folder, a folder of snapshots, or one snapshot."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        marks = ("summary.json", "physics.json", "monitor.csv")
        if not self.path.exists():
            raise InputError(f"{path}: does not exist; name a run's output folder")
        if not (any((self.path / name).exists() for name in marks) or self.snapshots or self.axes):
            raise InputError(
                f"{path}: holds no results; name a run's output folder, which is "
                "output.directory in its deck, or a .hdf snapshot"
            )

    @property
    def name(self) -> str:
        return self.path.stem if self.path.is_file() else self.path.resolve().name

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Empty until the run ends."""
        return self._json("summary.json")

    @cached_property
    def settings(self) -> dict[str, str]:
        """The deck's physical values by dotted key, defaults included."""
        try:
            physics = self._json("physics.json")
        except InputError:  # This file alone is written in place, so it may be caught half done.
            return {}
        return dict(sorted((physics.get("defaults", {}) | physics.get("given", {})).items()))

    @cached_property
    def sample(self) -> dict[str, Any]:
        """The segmentation of a scan, and its phases' shares. Empty until the run ends."""
        return self._json("sample.json")

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Those of `TABLES` that have rows."""
        paths = (self.path / f"{name}.csv" for name in TABLES)
        tables = (read_table(path) for path in paths if path.exists())
        return {table.path.stem: table for table in tables if table}

    @property
    def quantities(self) -> dict[str, Table]:
        """The table that holds each column, by its name."""
        return {name: table for table in self.tables.values() for name in table.quantities}

    @property
    def gather(self) -> Gather | None:
        path = self.path / "traces.sgy"
        return Gather(path) if path.exists() else None

    @property
    def snapshots(self) -> Series:
        if self.path.is_file():
            return Series((self.path,) if self.path.suffix.lower() == ".hdf" else ())
        return Series.in_folder(self.path / "snapshots") or Series.in_folder(self.path)

    @property
    def views(self) -> dict[str, Series]:
        folders = sorted(self.path.glob("views/*"))
        return {folder.name: series for folder in folders if (series := Series.in_folder(folder))}

    @property
    def axes(self) -> dict[str, "Run"]:
        """The runs that make up a permeability or a conductivity along all axes."""
        folders = {axis: self.path / f"axis_{axis}" for axis in AXES}
        return {a: Run(path) for a, path in folders.items() if (path / "physics.json").exists()}

    def series(self, view: str | None = None) -> Series:
        """The snapshots, or a view's. Never empty."""
        if found := self.snapshots if view is None else self.views.get(view):
            return found
        if self.axes:
            folders = listing(str(run.path) for run in self.axes.values())
            raise InputError(f"{self.path}: has one run for each axis; name one of {folders}")
        missing = "snapshots" if view is None else f"view '{view}'"
        fix = (
            f"choose a view from {listing(self.views)}"
            if self.views
            else "wait for the first, or set output.snapshot_every or a [[view]] in the deck"
        )
        raise InputError(f"{self.path}: has no {missing}; {fix}")

    def to_xarray(self, view: str | None = None, owner: object = None) -> "xarray.Dataset":
        """The snapshots, or a view's, over time, z, y and x. Only what is indexed is read.

        The arrays keep `owner` alive, which may be what keeps a temporary folder."""
        import xarray

        from .xarray_backend import Backend

        return xarray.open_dataset(self.path, engine=Backend, view=view, owner=owner, cache=False)

    def _json(self, name: str) -> dict[str, Any]:
        path = self.path / name
        try:
            return dict(json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}: is damaged ({error}); restore or remove it") from error


def flattened(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of a summary, under dotted keys."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
