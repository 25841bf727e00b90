"""The program as a child process."""

import json
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

from .errors import DivergedError, Error, InputError, SystemFailure
from .folders import PathLike
from .program import environment, find_program

BAD_INPUT, DIVERGED, UNCONVERGED, STOPPED = 2, 3, 5, 75
MOST_MESSAGE_LENGTH = 8000
# If Python dies, its pipe to this shell closes with no line in it, and the run is asked to stop.
GUARD = 'read -r line || kill -s USR1 "$0" 2>/dev/null'


def ask(words: Sequence[str], text: str = "", folder: PathLike | None = None) -> str:
    """The output of a command that is not a run, given `text` as its input."""
    try:
        done = subprocess.run(
            [find_program(), *words],
            input=text.encode(errors="surrogateescape"),
            capture_output=True,
            cwd=folder,
            env=environment(),
        )
    except OSError as error:
        raise SystemFailure(f"the program could not be started: {error}") from error
    if done.returncode != 0:
        raise error_of(done.returncode, _message_in(done.stderr))
    return done.stdout.decode(errors="replace")


def error_of(code: int, message: str) -> Error:
    if code == BAD_INPUT:
        return InputError(message)
    if code == DIVERGED:
        return DivergedError(message)
    if code == -signal.SIGKILL:
        return SystemFailure(
            "the program was killed, as the system does when memory runs out; set "
            f"memory.host_budget, or ask for more memory. {message}".strip()
        )
    if code < 0:
        return SystemFailure(f"the program crashed: {signal.strsignal(-code)}. {message}".strip())
    return SystemFailure(message or f"the program ended with exit code {code}")


def launcher(ranks: int) -> list[str]:
    """What goes before the program on the command line."""
    if ranks < 1:
        raise InputError(f"ranks is {ranks}; it must be 1 or more")
    if ranks == 1:
        return []
    if not json.loads(ask(["devices", "--json"]))["mpi"]:
        raise InputError(
            f"ranks is {ranks}, but this build of spillway has no MPI. Use one rank, or build it "
            "from source with your MPI and set SPILLWAY to the path of that program"
        )
    if not shutil.which("mpirun"):
        raise InputError(f"ranks is {ranks}, but there is no mpirun on PATH; load your MPI")
    return ["mpirun", "--bind-to", "none", "-n", str(ranks)]


class Process:
    """A run under way. A thread of its own reads what it reports, so Ctrl-C loses none of that."""

    def __init__(
        self,
        words: Sequence[str],
        text: str,
        on_end: Callable[[], None],
        prefix: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.warnings: list[str] = []
        self.share, self.activity = 0.0, "starting"
        self.code: int | None = None
        self.message = ""
        # mpirun passes SIGUSR1 on, but answers SIGINT by killing its ranks.
        self._stop_signal = signal.SIGUSR1 if prefix else signal.SIGINT
        self._kill_signal = signal.SIGTERM if prefix else signal.SIGKILL
        try:
            errors = tempfile.TemporaryFile()  # noqa: SIM115 - The thread closes it.
            with tempfile.TemporaryFile() as deck:
                deck.write(text.encode(errors="surrogateescape"))
                deck.seek(0)
                self._child = subprocess.Popen(
                    [*prefix, find_program(), "run", "--json", *words],
                    stdin=deck,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=environment() | dict(variables or {}),
                    start_new_session=True,  # A terminal's Ctrl-C reaches Python alone.
                )
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", GUARD, str(self._child.pid)],
                stdin=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise SystemFailure(f"the program could not be started: {error}") from error
        threading.Thread(target=self._listen, args=(errors, on_end), daemon=True).start()

    def stop(self) -> None:
        """Asks it to end with a checkpoint."""
        self._child.send_signal(self._stop_signal)

    def kill(self) -> None:
        self._child.send_signal(self._kill_signal)

    def _listen(self, errors: IO[bytes], on_end: Callable[[], None]) -> None:
        with self._child, errors:
            for line in self._child.stdout or ():
                with suppress(ValueError):  # A launcher may add lines of its own.
                    match json.loads(line):
                        case {"event": "progress", "share": float(share), "text": text}:
                            self.share, self.activity = share, text
                        case {"event": "warning", "text": text}:
                            self.warnings.append(text)
            code = self._child.wait()
            self._guard.communicate(b"\n")
            errors.seek(0)
            self.message = _message_in(errors.read())
        self.code = code
        on_end()


def _message_in(errors: bytes) -> str:
    """The program's last words, without the ruled notices that mpirun adds."""
    text = errors.decode(errors="replace")
    if found := re.search(r"^error: ", text, re.MULTILINE):
        text = text[found.end() :]
    own = re.split(r"^-{20,}$", text, flags=re.MULTILINE)[0].strip()
    return (own or text.strip())[:MOST_MESSAGE_LENGTH]
