"""Hands arrays to the program as files, without a second copy in memory."""

import math
import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .errors import InputError

SLAB_BYTES = 8 << 20
AXES = ("z", "y", "x", "component")


def holds_vectors(array: Any) -> bool:
    if "component" in _labels_of(array):
        return bool(array.sizes["component"] == 3)
    return len(array.shape) == 4 and array.shape[-1] == 3


def field_in(array: Any, component: int | None, key: str) -> Any:
    """Indexed [z, y, x], without a copy. An array whose axes have those names goes by them."""
    labels = _labels_of(array)
    if "time" in labels:
        raise InputError(f"{key}: the array runs over time; choose one, as with .isel(time=-1)")
    if labels and set(labels) <= set(AXES):
        array = array.transpose(*(name for name in AXES if name in labels))
    if component is not None:
        array = array[..., component]
    if not 1 <= len(array.shape) <= 3 or 0 in array.shape:
        raise InputError(
            f"{key}: has the shape {tuple(array.shape)}; a field is indexed [z, y, x], and a "
            "field of vectors [z, y, x, component]"
        )
    return array


def _labels_of(array: Any) -> tuple[str, ...]:
    """The names of an xarray's axes."""
    names = getattr(array, "dims", None)
    return names if isinstance(names, tuple) else ()


def values_of(array: Any, key: str) -> NDArray[Any]:
    """As a type that the program reads."""
    if np.ma.is_masked(array):  # type: ignore[no-untyped-call, unused-ignore]
        raise InputError(f"{key}: the array has masked values; give them one with .filled(VALUE)")
    try:
        values = np.asarray(array)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{key}: NumPy cannot read this array: {error}") from error
    if values.dtype.kind not in "biuf":
        raise InputError(f"{key}: the array holds {values.dtype}; give real numbers or booleans")
    if values.dtype.kind == "b":  # Pillow's arrays hold true as 255.
        return values.view(np.uint8).astype(bool)
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):
        return values.astype(np.float32 if values.itemsize < 4 else np.float64)
    return values


def save_array(array: Any, path: Path, key: str) -> None:
    """Writes a .npy file a slab at a time, so the array may itself be on a disk."""
    shape = tuple(int(size) for size in array.shape)
    dtype = values_of(array[:1], key).dtype
    layers = max(1, SLAB_BYTES // (dtype.itemsize * math.prod(shape[1:])))
    with path.open("wb") as file:
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call, unused-ignore]
        for first in range(0, shape[0], layers):
            file.write(np.ascontiguousarray(values_of(array[first : first + layers], key)).data)


def save_points(points: Any, path: Path, key: str) -> None:
    """Writes a table of x, y and z. A DataFrame keeps the names of its columns."""
    if hasattr(points, "columns") and all(isinstance(name, str) for name in points.columns):
        points.to_csv(path, index=False)
        return
    values = values_of(points, key)
    if values.ndim != 2 or values.shape[1] != 3:
        raise InputError(f"{key}: has the shape {values.shape}; give a row of x, y, z for a point")
    np.savetxt(path, values, "%.17g", ",", header="x,y,z", comments="")


def mapped_file(array: Any, key: str) -> dict[str, Any] | None:
    """If the array maps the whole of a .npy or raw file, the keys with which a deck reads that."""
    found = _mapping_of(array)
    if not found or not array.flags.forc or values_of(array[:1], key).dtype != array.dtype:
        return None
    path, offset = found
    if offset + array.nbytes != path.stat().st_size:
        return None
    if offset == 0 and array.ndim == 3:
        return {
            "file": str(path),
            "shape": list(reversed(array.shape)),
            "dtype": array.dtype.name,
            "byte_order": "big" if array.dtype.str.startswith(">") else "little",
            "fastest": "xyz" if array.flags.c_contiguous else "zyx",
        }
    try:
        saved = npy.open_memmap(path, "r")  # type: ignore[no-untyped-call, unused-ignore]
    except ValueError:
        return None
    is_same = all(getattr(saved, of) == getattr(array, of) for of in ("shape", "dtype", "strides"))
    return {"file": str(path)} if is_same and saved.offset == offset else None


def _mapping_of(array: Any) -> tuple[Path, int] | None:
    """The file that holds the array's bytes, and where they start.

    The kernel is asked, since a memmap's own attributes go stale when it is sliced, and when its
    file is replaced."""
    owner = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, mmap.mmap) or isinstance(array, np.ma.MaskedArray):
        return None
    address = array.ctypes.data
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        span, access, offset, _, _, *name = line.split(maxsplit=5)
        start, end = (int(bound, 16) for bound in span.split("-"))
        # A private map may have been changed without its file.
        if start <= address < end and access.endswith("s") and name and Path(name[0]).is_file():
            owner.flush()
            return Path(name[0]), int(offset, 16) + address - start
    return None
