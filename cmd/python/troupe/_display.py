"""Prints an array as NumPy does, and computes only what is shown."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from troupe import _engine

if TYPE_CHECKING:
    from troupe._array import Array


def text(whole: "Array", formatter: Callable[..., str]) -> str:
    options = np.get_printoptions()
    if whole._buffer.owner is not None or whole.size <= options["threshold"]:
        return formatter(whole._read())

    class array(np.ndarray[Any, Any]):  # NumPy prints the class's name
        """The corners, under the whole array's shape. NumPy reads only so many elements from each end of an axis."""

        shape, size = whole.shape, whole.size  # type: ignore[override]

    edge, corners = options["edgeitems"], whole
    for axis, length in enumerate(whole.shape):
        if length > 2 * edge + 1:
            ends = [_engine.request("getitem", "", (corners, (*[slice(None)] * axis, end))) for end in (slice(edge + 1), slice(length - edge, None))]
            corners = _engine.request("call", "numpy.concatenate", (ends, axis), result_class=type(whole))
    return formatter(corners.compute().view(array))


def _size(nbytes: float) -> str:
    power = min(max(int(nbytes).bit_length() - 1, 0) // 10, 5)
    return f"{nbytes / 1024**power:.4g} {['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}"


def html(array: "Array") -> str:
    """For a notebook. It computes nothing of the array."""
    rows = {"Shape": str(array.shape), "Dtype": str(array.dtype), "Size": _size(array.nbytes)}
    if array._buffer.owner is None:
        rows["Tiles"] = "{:,} of {}".format(*_engine.request("tiles", "", (array,)))
    cells = "".join(f"<tr><th>{name}</th><td>{escape(value)}</td></tr>" for name, value in rows.items())
    return f"<table><caption>troupe.Array</caption>{cells}</table>"
