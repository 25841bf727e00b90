"""`spillway-post`. Errors end here, with the exit codes of `spillway` itself."""

import sys
from collections.abc import Sequence

from .errors import InputError
from .options import make_parser
from .run import Run

BAD_INPUT, FAILURE, INTERRUPTED = 2, 4, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser().parse_args(arguments)
    try:
        run = Run(options.run)
        from .commands import COMMANDS  # Loading matplotlib takes a while, so mistakes come first.

        return COMMANDS[options.command](run, options)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    except KeyboardInterrupt:
        return INTERRUPTED
