"""The chunks of an operation's result. They are Dask's for elementwise work, reductions, slices, joins and transposes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from troupe._chunked import chunking
from troupe._chunked.chunking import Chunks

if TYPE_CHECKING:
    from troupe._chunked.array import ChunkedArray

_Lengths = tuple[int, ...]
# Each of these moves axes as it does those of any array.
_TURNS = frozenset("transpose permute_dims T mT matrix_transpose swapaxes moveaxis".split())


def chunks_of(name: str, args: Sequence[Any], kwargs: Mapping[str, Any], operands: list[ChunkedArray], shape: tuple[int, ...]) -> Chunks:
    first = operands[0]
    if name == "getitem" and args[0] is first:
        return _indexed(first, args[1], shape)
    if name in _TURNS:
        return _turned(name, first, args[1:], kwargs)
    if name in ("concatenate", "concat") and len(shape) == first.ndim:
        return _joined(args[0], operands, shape)
    axis = kwargs.get("axis", args[1] if len(args) > 1 else None)
    if len(shape) < first.ndim and len(operands) == 1 and isinstance(axis, int | tuple) and first.ndim - np.size(axis) == len(shape):
        kept = tuple(lengths for index, lengths in enumerate(first.chunks) if index not in np.mod(axis, first.ndim).ravel())
        if tuple(map(sum, kept)) == shape:
            return kept
    found = [_matched(x.chunks, shape) for x in operands]
    return tuple(_common([each[index] for each in found], length) for index, length in enumerate(shape))


def _common(several: list[_Lengths | None], length: int) -> _Lengths:
    return chunking.refined([lengths for lengths in several if lengths] or [(length,)])


def _matched(chunks: Chunks, shape: tuple[int, ...]) -> list[_Lengths | None]:
    """Finds the axes of a shape among an operand's, by their lengths and their order."""
    found: list[_Lengths | None] = [None] * len(shape)
    if len(chunks) == len(shape):
        return [_resized(lengths, length) for lengths, length in zip(chunks, shape, strict=True)]
    end = len(shape)
    for lengths in reversed(chunks):
        place = next((index for index in reversed(range(end)) if shape[index] == sum(lengths)), None)
        if place is not None and sum(lengths) > 1:
            found[place], end = lengths, place
    return found


def _resized(lengths: _Lengths, length: int) -> _Lengths | None:
    if sum(lengths) == length:
        return lengths
    return chunking.regular(length, max(lengths)) if len(lengths) > 1 else None


def _turned(name: str, x: ChunkedArray, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Chunks:
    # A stand-in whose strides are the numbers of its axes.
    probe = np.lib.stride_tricks.as_strided(np.empty(0, np.uint8), x.shape, tuple(range(x.ndim)))
    if name == "transpose" and len(args) > 1:
        args = [args]
    turned = getattr(probe, name) if name.endswith("T") else getattr(np, name)(probe, *args, **kwargs)
    return tuple(x.chunks[axis] for axis in turned.strides)


def _joined(parts: Sequence[Any], operands: list[ChunkedArray], shape: tuple[int, ...]) -> Chunks:
    def along(axis: int, length: int) -> _Lengths:
        if all(np.shape(part)[axis] == length for part in parts):
            return chunking.refined(x.chunks[axis] for x in operands)
        return tuple(each for part in parts for each in (part.chunks[axis] if hasattr(part, "numblocks") else [np.shape(part)[axis]]) if each) or (0,)

    return tuple(along(axis, length) for axis, length in enumerate(shape))


def _indexed(x: ChunkedArray, key: Any, shape: tuple[int, ...]) -> Chunks:
    items = list(key) if isinstance(key, tuple) else [key]
    if not all(item is None or item is ... or isinstance(item, slice | int | np.integer) and not isinstance(item, bool) for item in items):
        return tuple(lengths or (length,) for lengths, length in zip(_matched(x.chunks, shape), shape, strict=True))
    rest = x.ndim - sum(item is not None and item is not ... for item in items)
    at = items.index(...) if ... in items else len(items)
    items[at : at + 1] = [slice(None)] * rest
    axes, chunks = iter(x.chunks), []
    for item in items:
        lengths = (1,) if item is None else next(axes)
        if item is None or isinstance(item, slice):
            chunks.append(_sliced(lengths, item or slice(None)))
    return tuple(chunks)


def _sliced(lengths: _Lengths, part: slice) -> _Lengths:
    picked = range(sum(lengths))[part]
    if picked == range(sum(lengths)):
        return lengths
    step, lowest = abs(picked.step), min(picked.start, picked[-1]) if picked else 0
    counts = chunking.between(np.clip(-((lowest - np.cumsum((0, *lengths))) // step), 0, len(picked)).tolist())
    return counts if picked.step > 0 else counts[::-1]
