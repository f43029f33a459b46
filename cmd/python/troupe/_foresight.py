"""Tells which calls must have the same kind of result as an earlier one, so that Python need not wait for them."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from troupe import _array

# Beside ufuncs, these need only their operands' shapes and dtypes to describe a result, and refuse no element.
_BLIND = frozenset({"where", "astype", "copy", "sum", "mean", "std", "var", "min", "max", "dot"})
_LARGEST_SENT = 64 << 10


def signature_of(name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> Hashable:
    """All that decides whether a call succeeds, and the layout of its result. It is None if elements may matter."""
    module, _, function = name.rpartition(".")
    is_ufunc = module == "numpy" and type(vars(np).get(function)) is np.ufunc
    if not (is_ufunc or module in ("", "numpy") and function in _BLIND) or "out" in kwargs:
        return None
    kinds = tuple(map(_kind_of, (*args, *kwargs.values())))
    # The others take a number or a small array of integers as an axis.
    if None in kinds or not is_ufunc and any(type(v) is np.ndarray and v.dtype.kind != "f" for v in (*args, *kwargs.values())):
        return None
    return name, *kwargs, kinds


def may_refuse_elements(name: str, result: "_array.Array") -> bool:
    """An integer to a negative power is an error of the call itself, and a time may overflow its unit."""
    return result.dtype.kind in "mM" or name == "numpy.power" and result.dtype.kind not in "fc"


def _kind_of(v: object) -> Hashable:
    if type(v) is _array.Array:
        buffer = v._buffer
        return v._layout if buffer.owner is None and not buffer.is_annotated and not buffer.pieces else None
    if type(v) is np.ndarray:
        return (v.dtype, v.shape, v.strides) if v.nbytes <= _LARGEST_SENT else None
    if isinstance(v, float | np.floating):
        return type(v).__name__
    if v is None or isinstance(v, int | np.integer | str | type | np.dtype) or type(v) is tuple and all(type(item) is int for item in v):
        return type(v), v
    return None
