"""What a run has written. Nothing but the summary is read until it is asked for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .folders import Folder, PathLike

if TYPE_CHECKING:
    import pandas
    import xarray


class Result:
    """The results of a run, as `run` and `load` give them.

    Attributes:
        directory: The output folder.
        summary: The content of its `summary.json`.
    """

    def __init__(self, folder: Folder, part: str = "") -> None:
        self._folder = folder
        self.directory: Path = folder.path / part
        path = self.directory / "summary.json"
        try:
            self.summary: dict[str, Any] = dict(json.loads(path.read_bytes()))
        except OSError as error:
            raise InputError(
                f"{path}: {error.strerror}; name the output folder of a run that has ended"
            ) from None
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}: is damaged ({error}); restore it") from None

    @property
    def status(self) -> str:
        """`finished`, `unconverged`, `stopped`, `diverged` or `failed`."""
        return str(self.summary["status"])

    @property
    def results(self) -> dict[str, Any]:
        """The solver's answers, such as `permeability_md`, or `bodies` with their forces."""
        found: dict[str, Any] = self.summary["results"]
        return found

    @cached_property
    def tables(self) -> dict[str, "pandas.DataFrame"]:
        """The tables by name, such as `monitor`, `forces` and `probes`, with all their rows."""
        from spillway_post.run import TABLES

        paths = (self.directory / f"{name}.csv" for name in TABLES)
        return {path.stem: _read_table(path) for path in paths if path.exists()}

    @cached_property
    def fields(self) -> "xarray.Dataset":
        """The snapshots, over time, z, y and x. Only what is indexed is read."""
        if axes := self.axes:
            raise InputError(f"each axis has a run of its own; use .axes['{min(axes)}'].fields")
        if not any(self.directory.glob("snapshots/*.hdf")):
            raise InputError(
                "the run wrote no snapshots; set output.snapshot_every in its deck, or give "
                "fields=True to permeability or conduction"
            )
        return self._open(None)

    @cached_property
    def views(self) -> dict[str, "xarray.Dataset"]:
        """Each `[[view]]` by its name, in the same form as `fields`."""
        names = sorted({frame.parent.name for frame in self.directory.glob("views/*/*.hdf")})
        return {name: self._open(name) for name in names}

    @property
    def axes(self) -> dict[str, "Result"]:
        """With `axis="all"`, the runs along x, y and z."""
        parts = {axis: self.directory / f"axis_{axis}" for axis in "xyz"}
        return {
            axis: Result(self._folder, str(path.relative_to(self._folder.path)))
            for axis, path in parts.items()
            if (path / "summary.json").exists()
        }

    def __repr__(self) -> str:
        solver, steps = self.summary["solver"], self.summary["steps"]
        return f"<spillway.Result: {solver}, {self.status} at step {steps:,}, in {self.directory}>"

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self)

    def _open(self, view: str | None) -> "xarray.Dataset":
        from spillway_post import Run

        with _own_errors():
            return Run(self.directory).to_xarray(view, owner=self._folder)


def load(directory: PathLike) -> Result:
    """The result in the output folder of a run that has ended, however that was started."""
    return Result(Folder(directory))


def _read_table(path: Path) -> "pandas.DataFrame":
    import pandas

    # Python reads the numbers, since pandas before version 3 can miss their last bit.
    with pandas.read_csv(path, dtype=object, encoding_errors="replace", chunksize=10_000) as parts:
        table = pandas.concat([part.astype(float).astype({"step": int}) for part in parts])
    # The solver puts an apostrophe before a name that a spreadsheet would run.
    return table.rename(columns=lambda name: re.sub(r"^'(?=[-+=@])", "", name))


@contextmanager
def _own_errors() -> Iterator[None]:
    import spillway_post

    try:
        yield
    except spillway_post.InputError as error:
        raise InputError(str(error)) from None
