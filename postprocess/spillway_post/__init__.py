"""Reads and draws the results of spillway, however large, and while they are being written."""

from .errors import InputError
from .run import Run

__all__ = ["InputError", "Run"]
