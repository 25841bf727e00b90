"""A progress bar, in a terminal or a notebook."""

import sys
import time
import warnings
from typing import Any

QUIET_SECONDS, REDRAW_SECONDS = 0.5, 0.25
FORM = "{percentage:3.0f} % |{bar}| {elapsed}{postfix}"


class Bar:
    """With `wanted` None, it shows unless the output goes to a file. Short work shows nothing."""

    def __init__(self, wanted: bool | None) -> None:
        self._in_notebook = "ipykernel" in sys.modules
        is_seen = self._in_notebook or (sys.stderr is not None and sys.stderr.isatty())
        self._is_wanted = is_seen if wanted is None else wanted
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: Any = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, share: float, text: str) -> None:
        if not self._is_wanted or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + REDRAW_SECONDS
        if self._bar is None:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Without ipywidgets it draws the bar as text.
                from tqdm.auto import tqdm
            stream = sys.stdout if self._in_notebook else sys.stderr
            self._bar = tqdm(total=1.0, leave=False, file=stream, bar_format=FORM)
        self._bar.n = min(max(share, 0.0), 1.0)
        self._bar.set_postfix_str(text)

    def clear(self) -> None:
        """Makes room for a warning."""
        if self._bar is not None:
            self._bar.clear()
