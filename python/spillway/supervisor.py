"""Waits for runs, and sees that none is left behind."""

import threading
from collections.abc import Mapping, Sequence
from types import TracebackType

from .errors import Interrupted
from .folders import Folder
from .process import Process
from .progress import Bar

TICK_SECONDS = 0.1


class Supervisor:
    """Starts the runs that write under `folder`.

    Ctrl-C or an exception in the `with` block stops them with a checkpoint. A second Ctrl-C kills
    them."""

    def __init__(self, folder: Folder, bar: Bar) -> None:
        self._folder, self._bar = folder, bar
        self._running: list[Process] = []
        self._some_ended = threading.Event()

    def start(
        self,
        words: Sequence[str],
        text: str,
        prefix: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Process:
        self._running.append(Process(words, text, self._some_ended.set, prefix, variables))
        return self._running[-1]

    def tick(self) -> None:
        """Waits until a run ends, or until it is time to show their progress again."""
        self._some_ended.wait(TICK_SECONDS)
        self._some_ended.clear()
        self._running = [process for process in self._running if process.code is None]

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if error is None:
            return
        try:
            for process in self._running:
                process.stop()
            self._wait()
        except KeyboardInterrupt:
            for process in self._running:
                process.kill()
            self._wait()
        if isinstance(error, KeyboardInterrupt):
            raise self._interruption() from None

    def _wait(self) -> None:
        while self._running:
            self._bar.show(self._running[0].share, "stopping with a checkpoint; Ctrl-C again kills")
            self.tick()

    def _interruption(self) -> Interrupted:
        path = self._folder.path
        if not any(any(path.rglob(saved)) for saved in ("checkpoints/*.h5", "summary.json")):
            return Interrupted("stopped with no checkpoint")
        # Work is not thrown away, even if its folder was to be temporary.
        self._folder.keep()
        interruption = Interrupted(
            f"stopped; to go on, call again with output={str(path)!r} and resume=True"
        )
        interruption.directory = path
        return interruption
