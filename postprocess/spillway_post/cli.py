"""`spillway-post`. Errors end here, with the exit codes of `spillway` itself."""

import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from .errors import InputError
from .options import make_parser
from .run import Run

BAD_INPUT, FAILURE, INTERRUPTED = 2, 4, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser().parse_args(arguments)
    # It would report that its cache of fonts cannot be saved, which does no harm.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    try:
        run = Run(options.run)
        from .commands import COMMANDS  # Loading matplotlib takes a while, so mistakes come first.

        code = COMMANDS[options.command](run, options)
        sys.stdout.flush()
        return code
    except (InputError, OSError) as error:
        with suppress(OSError):
            print(f"error: {error}", file=sys.stderr)
        _drop_unwritable_output()
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    except KeyboardInterrupt:
        return INTERRUPTED


def _drop_unwritable_output() -> None:
    """A log may be on the full disk too. Python would try it again at exit, and change the code."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
