"""Turns a deck and its overrides, with any arrays in them, into what the program reads."""

import json
import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from .errors import InputError, SystemFailure
from .folders import Folder, PathLike

DeckLike: TypeAlias = PathLike | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any]

# The keys that name a table of points.
POINT_TABLES = ("receivers.file", "survey.shots")
# An array of such a shape is a range, a vector or two corners, and not a field.
SMALL_SHAPES = ((), (2,), (3,), (2, 3))


class Deck:
    """A deck for one call. The files that it makes of arrays last until the `with` block ends."""

    def __init__(self, deck: DeckLike) -> None:
        self._given = deck
        self._scratch: Folder | None = None
        # By its file: an array's key, and the array itself, so that its id stays its own.
        self._saved: dict[str, tuple[str, Any]] = {}
        self.text = ""
        """The program's standard input."""

    def __enter__(self) -> "Deck":
        if isinstance(self._given, Mapping):
            try:
                tables = self._table(self._given, "")
            except BaseException:
                self.__exit__()
                raise
            self.text = toml_text(tables)
        elif not isinstance(self._given, str | os.PathLike):
            raise InputError(f"a deck is a path or a dict, not {type(self._given).__name__}")
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._scratch.discard()

    def arguments(self, settings: Settings | None) -> list[str]:
        """The deck and its overrides, for the command line."""
        name = "-" if isinstance(self._given, Mapping) else os.fspath(self._given)
        if name.startswith("-") and not isinstance(self._given, Mapping):
            name = f"./{name}"
        words, settings = [name], settings or {}
        for key, value in settings.items():
            table, dot, last = key.rpartition(".")
            entries = self._entries(last, value, key)
            if self._brings_own_pores(table, last, value) and f"{table}.pore" not in settings:
                entries["pore"] = 1
            words += [f"--set={table}{dot}{own}={toml_value(v)}" for own, v in entries.items()]
        return words

    def in_python_terms(self, message: str) -> str:
        """A message of the program, without the files and lines that the caller has never seen."""
        for path, (key, _) in self._saved.items():
            message = message.replace(path, f"the value of {key}")
        return re.sub(r"<stdin>(:\d+)*: ", "", message)

    def _brings_own_pores(self, table: str, name: str, value: Any) -> bool:
        """Whether this is a boolean image in place of one whose `pore` was another number."""
        if name != "image" or not _is_boolean(value):
            return False
        deck = self._given if isinstance(self._given, Mapping) else {}
        return not deck.get("phase") and not _is_boolean(deck.get(table, {}).get("image"))

    def _table(self, table: Settings, key: str) -> dict[str, Any]:
        plain: dict[str, Any] = {}
        for name, value in table.items():
            plain |= self._entries(str(name), value, f"{key}.{name}" if key else str(name))
        has_phases = isinstance(self._given, Mapping) and self._given.get("phase")
        if _is_boolean(table.get("image")) and not has_phases:
            plain.setdefault("pore", 1)
        return plain

    def _entries(self, name: str, value: Any, key: str) -> dict[str, Any]:
        """What stands for one entry of a table. A raw file needs some more keys beside it."""
        if value is None:
            return {}
        if key in POINT_TABLES and not isinstance(value, str | os.PathLike | Mapping):
            from .arrays import save_points

            return {name: self._save(value, "points.csv", key, partial(save_points, value))}
        if name in ("file", "image") and _is_array(value):
            if name == "image" and len(value.shape) != 3:
                raise InputError(
                    f"{key}: has the shape {tuple(value.shape)}; an image is indexed [z, y, x]"
                )
            keys = self._file_keys(value, key)
            return {name: keys.pop("file")} | keys
        plain = self._plain(value, key)
        is_voxel_value = name == "pore" or (name == "value" and key.startswith("phase."))
        return {name: int(plain) if is_voxel_value and isinstance(plain, bool) else plain}

    def _plain(self, value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return self._table(value, key)
        if isinstance(value, list | tuple | range):
            return [self._plain(item, f"{key}.{i}") for i, item in enumerate(value)]
        if _is_array(value):
            return self._array(value, key)
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, str | int | float):
            return value
        raise InputError(
            f"{key}: a deck cannot hold {type(value).__name__}; give a number, a formula in a "
            "string, a list, a dict or an array"
        )

    def _array(self, array: Any, key: str) -> Any:
        from .arrays import holds_vectors, values_of

        if tuple(array.shape) in SMALL_SHAPES:
            return values_of(array, key).tolist()
        if holds_vectors(array):
            return [self._file_keys(array, key, component) for component in range(3)]
        return self._file_keys(array, key)

    def _file_keys(self, array: Any, key: str, component: int | None = None) -> dict[str, Any]:
        from .arrays import field_in, mapped_file, save_array

        field = field_in(array, component, key)
        return mapped_file(field, key) or {
            "file": self._save(array, f"{component or 0}.npy", key, partial(save_array, field))
        }

    def _save(self, array: Any, part: str, key: str, save: Callable[[Path, str], None]) -> str:
        """An array that several keys or cases share is written once."""
        self._scratch = self._scratch or Folder()
        path = self._scratch.path / f"{id(array)}-{part}"
        if str(path) not in self._saved:
            try:
                save(path, key)
            except OSError as error:
                path.unlink(missing_ok=True)
                raise SystemFailure(
                    f"{key}: could not be written to {path.parent}: {error}. Set TMPDIR to a "
                    "folder with room for it, or give a memory map of a .npy file"
                ) from error
            self._saved[str(path)] = key, array
        return str(path)


def toml_text(deck: dict[str, Any]) -> str:
    lines = [_pair(name, value) for name, value in deck.items() if not isinstance(value, dict)]
    for name, table in deck.items():
        if isinstance(table, dict):
            lines += [f"[{toml_value(name)}]", *(_pair(*entry) for entry in table.items())]
    return "\n".join(lines) + "\n"


def toml_value(value: Any) -> str:
    """In TOML's inline form, which `--set` needs and the libraries do not write."""
    if isinstance(value, dict):
        return "{" + ", ".join(_pair(name, item) for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _pair(name: str, value: Any) -> str:
    return f"{toml_value(name)} = {toml_value(value)}"


def _is_array(value: Any) -> bool:
    return hasattr(value, "shape") and not isinstance(value, str)


def _is_boolean(value: Any) -> bool:
    return str(getattr(value, "dtype", "")).endswith("bool")
