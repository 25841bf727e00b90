"""Runs a deck for each of a grid of settings, over the GPUs at hand."""

import hashlib
import itertools
import os
import re
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .commands import devices, late_warnings, result_of
from .decks import SMALL_SHAPES, Deck, DeckLike, Settings
from .errors import DivergedError, Error, InputError, warn
from .folders import Folder, PathLike
from .process import Process
from .progress import Bar
from .supervisor import Supervisor

if TYPE_CHECKING:
    import pandas

MOST_CASES = 100_000
MOST_NAME_LENGTH = 100


@dataclass
class Case:
    settings: Settings
    labels: dict[str, Any]
    """The settings as the table shows them."""
    outcome: dict[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return ", ".join(f"{key}={label}" for key, label in self.labels.items())

    @property
    def name(self) -> str:
        """Of its folder. It depends on the settings alone, so a grid may grow."""
        pairs = sorted(self.labels.items())
        readable = re.sub(r"[^\w.=,+-]+", "_", ",".join(f"{k}={v}" for k, v in pairs), flags=re.A)
        return (
            f"{readable[:MOST_NAME_LENGTH]}-{hashlib.sha256(repr(pairs).encode()).hexdigest()[:8]}"
        )


def sweep(
    deck: DeckLike,
    grid: Mapping[str, Iterable[Any]] | Sequence[Settings],
    set: Settings | None = None,
    output: PathLike | None = None,
    *,
    workers: int | None = None,
    resume: bool = True,
    overwrite: bool = False,
    progress: bool | None = None,
) -> "pandas.DataFrame":
    """Runs a deck once for each combination of settings. A case that fails draws a warning.

    Args:
        deck: As for `run`.
        grid: The values of each dotted key, such as `{"parameters.speed": [1, 2]}`. Or else a
            list of cases, each a dict of settings.
        set: Settings that all cases share.
        output: The folder that gets a folder for each case. Without it, that is a temporary one,
            which lasts for as long as the table does.
        workers: How many cases run at once. By default there is one for each visible GPU.
        resume: Whether to skip the cases in `output` that have finished, and to go on with the
            others from their checkpoints. If not, a case that has results there is invalid.
        overwrite: Whether to run every case afresh instead.
        progress: As for `run`.

    Returns:
        A row for each case: its settings, its `status`, its results by dotted key, and `steps`,
        `message` and `directory`. The status is `finished`, `unconverged`, `stopped`, `diverged`,
        `invalid` or `failed`. `load` opens a case's directory.

    Raises:
        Interrupted: Ctrl-C has stopped the sweep. The cases under way have left checkpoints.
    """
    import pandas

    cases, folder = _cases_of(grid), Folder(output)
    distinct = {case.name: case for case in cases}
    flags = ["--overwrite"] if overwrite else ["--resume"] * bool(resume)
    places = _places(workers, len(distinct))
    with Deck(deck) as prepared, Bar(progress) as bar, Supervisor(folder, bar) as supervisor:
        shared = dict(set or {})
        prepared.arguments(shared)  # A fault in these would be every case's.
        waiting = list(reversed(distinct.values()))
        running: dict[int, tuple[Case, Process]] = {}
        while waiting or running:
            for slot, variables in enumerate(places):
                while waiting and slot not in running:
                    case = waiting.pop()
                    try:
                        words = prepared.arguments({**shared, **case.settings})
                    except Error as error:
                        _fail(case, error)
                        continue
                    words += [f"--output={folder.path / case.name}", *flags]
                    running[slot] = case, supervisor.start(words, prepared.text, (), variables)
            supervisor.tick()
            for slot, (case, process) in list(running.items()):
                if process.code is not None:
                    del running[slot]
                    bar.clear()
                    _conclude(case, process, prepared, Folder(folder.path / case.name))
            done = len(distinct) - len(waiting) - len(running)
            share = (done + sum(process.share for _, process in running.values())) / len(distinct)
            bar.show(share, f"{done} of {len(distinct)} cases")

    rows = [{**case.labels, **distinct[case.name].outcome} for case in cases]
    first = [*(key for case in cases for key in case.labels), "status"]
    last = ["steps", "message", "directory"]
    results = (key for row in rows for key in row if key not in last)
    table = pandas.DataFrame(rows, columns=[*dict.fromkeys([*first, *results]), *last])
    weakref.finalize(table, folder.discard)
    return table


def _cases_of(grid: Mapping[str, Iterable[Any]] | Sequence[Settings]) -> list[Case]:
    if isinstance(grid, Mapping):
        for key, values in grid.items():
            if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
                raise InputError(f"{key}: give a list of its values, or else put it in set")
        rows = itertools.islice(itertools.product(*grid.values()), MOST_CASES + 1)
        grid = [dict(zip(grid, row, strict=True)) for row in rows]
    if not 1 <= len(grid) <= MOST_CASES:
        raise InputError(f"a sweep has from 1 to {MOST_CASES:,} cases; check the lists of values")
    arrays: dict[int, int] = {}
    return [Case(row, {key: _label(value, arrays) for key, value in row.items()}) for row in grid]


def _label(value: Any, arrays: dict[int, int]) -> Any:
    """Large arrays are numbered as they come. The program sees to it that a number which comes to
    mean another array does not get the earlier one's results."""
    if isinstance(value, Mapping):
        return {key: _label(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_label(item, arrays) for item in value]
    if not hasattr(value, "shape"):
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    if tuple(value.shape) in SMALL_SHAPES and hasattr(value, "tolist"):
        return value.tolist()
    return f"array {arrays.setdefault(id(value), len(arrays))}"


def _places(workers: int | None, cases: int) -> list[dict[str, str]]:
    """The variables that give each worker its GPU and its share of the cores."""
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}; it must be 1 or more")
    machine = devices()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    count = len(machine["gpus"])
    gpus = visible.split(",")[:count] if visible else [str(index) for index in range(count)]
    places: list[dict[str, str]] = [{} for _ in range(min(workers or count or 1, cases))]
    for place, gpu in zip(places, itertools.cycle(gpus), strict=False):
        place["CUDA_VISIBLE_DEVICES"] = gpu
    if "OMP_NUM_THREADS" not in os.environ:
        for place in places:
            place["OMP_NUM_THREADS"] = str(max(1, machine["cores"] // len(places)))
    return places


def _conclude(case: Case, process: Process, deck: Deck, folder: Folder) -> None:
    from spillway_post.run import flattened

    if folder.path.exists():
        case.outcome["directory"] = str(folder.path)
    for text in process.warnings:
        warn(f"{case.title}: {deck.in_python_terms(text)}")
    try:
        result = result_of(process, deck, folder)
    except Error as error:
        _fail(case, error)
        return
    case.outcome |= dict(flattened(result.results))
    case.outcome |= {"status": result.status, "steps": result.summary["steps"]}
    case.outcome["message"] = result.summary.get("message", "")
    for text in late_warnings(process, result):
        warn(f"{case.title}: {deck.in_python_terms(text)}")


def _fail(case: Case, error: Error) -> None:
    statuses: dict[type[Error], str] = {InputError: "invalid", DivergedError: "diverged"}
    case.outcome |= {"status": statuses.get(type(error), "failed"), "message": str(error)}
    warn(f"{case.title}: {error}")
