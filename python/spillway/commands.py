"""The program's commands as functions."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .decks import Deck, DeckLike, Settings
from .errors import DivergedError, Error, InputError, SystemFailure, warn
from .folders import Folder, PathLike
from .process import STOPPED, UNCONVERGED, Process, ask, error_of, launcher
from .progress import Bar
from .result import Result
from .supervisor import Supervisor


def run(
    deck: DeckLike,
    set: Settings | None = None,
    output: PathLike | None = None,
    ranks: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    *,
    progress: bool | None = None,
) -> Result:
    """Runs a deck, on the GPU if there is one.

    Args:
        deck: The path of a TOML file, or a dict of the same shape. A field or an image in it may
            be an array, indexed [z, y, x]. The paths in a dict start from the working directory.
        set: Values that override the deck's, by dotted key, such as `{"parameters.speed": 2}`.
        output: The folder for results. Without it, they are in a temporary folder for as long as
            the result or its fields are in use, whatever the deck's `output.directory` says.
        ranks: Above 1, the run is started by `mpirun`. That needs a build with MPI.
        resume: Whether to go on from the newest checkpoint in `output`.
        overwrite: Whether to replace the results in `output`.
        progress: Whether to show a bar. By default there is one in terminals and notebooks.

    Returns:
        The result. If the run has not converged, or has met its wall time, there is a warning, and
        `status` says so.

    Raises:
        InputError: The deck or a file is wrong, or the run cannot fit.
        DivergedError: The solution has diverged.
        SystemFailure: The device, the memory, MPI or a disk has failed.
        Interrupted: Ctrl-C has stopped the run, with a checkpoint if it had begun to step.
    """
    if resume and output is None:
        raise InputError("resume needs output, the folder of the run that is to go on")
    prefix, folder = launcher(ranks), Folder(output)
    flags = [f"--output={folder.path}", *["--resume"] * bool(resume)]
    flags += ["--overwrite"] * bool(overwrite)
    given = 0
    with Deck(deck) as prepared:
        words = [*prepared.arguments(set), *flags]
        with Bar(progress) as bar, Supervisor(folder, bar) as supervisor:
            process = supervisor.start(words, prepared.text, prefix)
            has_ended = False
            while not has_ended:
                supervisor.tick()
                has_ended = process.code is not None
                for text in process.warnings[given:]:
                    given += 1
                    bar.clear()
                    warn(prepared.in_python_terms(text))
                bar.show(process.share, process.activity)
    result = result_of(process, prepared, folder)
    for text in late_warnings(process, result):
        warn(prepared.in_python_terms(text))
    return result


def result_of(process: Process, deck: Deck, folder: Folder) -> Result:
    """What a run that has ended gives or raises."""
    message = deck.in_python_terms(process.message)
    if process.code == STOPPED and "while setting up" in message:
        raise SystemFailure(message)  # Any summary in the folder is an earlier run's.
    if process.code in (0, UNCONVERGED, STOPPED):
        return Result(folder)
    error = error_of(process.code or 0, message)
    if isinstance(error, DivergedError):
        with suppress(Error):
            error.result = Result(folder)
    else:
        folder.discard()
    raise error


def late_warnings(process: Process, result: Result) -> list[str]:
    """Those of a finished run that was not run again, and why a run is not finished."""
    texts = [text for text in result.summary.get("warnings", []) if not process.warnings]
    return texts + [process.message] * (process.code != 0)


def plan(
    deck: DeckLike, set: Settings | None = None, gpu: str | None = None, ranks: int = 1
) -> dict[str, Any]:
    """Checks a deck, and gives the memory, speed and time of its run, as `spillway plan --json`.

    Args:
        deck: As for `run`.
        set: As for `run`.
        gpu: A card to plan for, such as `"h100"`, which need not be here. By default the plan is
            for this machine.
        ranks: The number of ranks to plan for.
    """
    with Deck(deck) as prepared:
        words = ["plan", "--json", *prepared.arguments(set), f"--ranks={ranks}"]
        try:
            found = dict(json.loads(ask(words + [f"--gpu={gpu}"] * bool(gpu), prepared.text)))
        except Error as error:
            raise type(error)(prepared.in_python_terms(str(error))) from None
    for text in found["warnings"]:
        warn(prepared.in_python_terms(text))
    return found


def example(name: str, folder: PathLike = ".") -> Path:
    """Copies a shipped deck and its files into a folder, and returns the path of the deck.

    No file is replaced. The command `spillway example` lists the names."""
    if not name:
        raise InputError(f"name an example:\n{ask(['example'])}")
    Path(folder).mkdir(parents=True, exist_ok=True)
    ask(["example", name], folder=folder)
    return Path(folder, name.lower()).with_suffix(".toml")


def devices() -> dict[str, Any]:
    """What a run can use here: `gpus`, `cores`, `host_bytes`, and whether the build has `mpi`."""
    return dict(json.loads(ask(["devices", "--json"])))


def schema() -> dict[str, Any]:
    """The JSON Schema of a deck."""
    return dict(json.loads(ask(["schema"])))
