"""Python functions on the blocks of arrays: map_blocks and map_overlap."""

from __future__ import annotations

import bisect
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from troupe._array import Array
from troupe._chunked import bodies, chunking
from troupe._chunked.array import ChunkedArray, chunked
from troupe._chunked.bodies import WHOLE, Read
from troupe._chunked.chunking import Chunks, bounds
from troupe._chunked.line import Block, Region
from troupe._chunked.sources import from_array

Depth: TypeAlias = int | tuple[int, int]
Boundary: TypeAlias = str | float | None
_PAD_MODES = {"reflect": "symmetric", "periodic": "wrap", "nearest": "edge"}


@dataclass(frozen=True)
class _Axis:
    """How one axis of an argument is cut."""

    cuts: list[int]
    # The result's axis that it follows, unless every block has all of it.
    follows: int | None
    # What a block has beyond its own part, and whether the blocks at the ends have that too.
    depth: tuple[int, int] = (0, 0)
    padded: bool = False

    def reach(self, block: int) -> tuple[int, int]:
        """The interval of a block with its halo, in the array before it was padded."""
        lo, hi = self.cuts[block] - self.depth[0], self.cuts[block + 1] + self.depth[1]
        return (lo, hi) if self.padded else (max(lo, 0), min(hi, self.cuts[-1]))

    def reaches(self) -> list[tuple[int, int]]:
        return [self.reach(block) for block in range(len(self.cuts) - 1)]


@dataclass
class _OnBlocks:
    """A function as the body of a task."""

    func: Callable[..., Any]
    # The function's arguments. The arrays' places are the keys of `axes`.
    args: list[Any]
    kwargs: dict[str, Any]
    axes: dict[int, list[_Axis]]
    cuts: list[list[int]]
    dtype: np.dtype[Any]
    # For each axis of the result, that of an argument whose halo is to be cut off it.
    trims: dict[int, _Axis]
    extras: frozenset[str]

    def __call__(self, blocks: list[Block], _: list[Region], region: Region) -> Any:
        position = tuple(bisect.bisect_right(cuts, part.start) - 1 for cuts, part in zip(self.cuts, region, strict=True))
        args, kwargs = list(self.args), dict(self.kwargs)
        for (place, axes), block in zip(self.axes.items(), blocks, strict=True):
            reaches = [axis.reach(_block_of(axis, position)) for axis in axes]
            args[place] = block[tuple(slice(hi - lo) for lo, hi in reaches) or ...]  # a block that was laid out anew has filling
        if "block_id" in self.extras:
            kwargs["block_id"] = position
        if "block_info" in self.extras:
            kwargs["block_info"] = self._info(position)
        result = self.func(*args, **kwargs)
        return self._trimmed(result, position) if self.trims and result is not None else result

    def _trimmed(self, result: Any, position: tuple[int, ...]) -> Any:
        key = [slice(None)] * len(position)
        for index, axis in self.trims.items():
            block = _block_of(axis, position)
            lo, hi = axis.reach(block)
            key[index] = slice(axis.cuts[block] - lo, axis.cuts[block + 1] - hi or None)
        return result[tuple(key)] if np.ndim(result) == len(key) else result

    def _info(self, position: tuple[int, ...]) -> dict[int | None, dict[str, Any]]:
        # As in Dask, an array with halos is described as its blocks would lie end to end.
        info: dict[int | None, dict[str, Any]] = {
            place: _describe([bounds(hi - lo for lo, hi in axis.reaches()) for axis in axes], tuple(_block_of(axis, position) for axis in axes))
            for place, axes in self.axes.items()
        }
        info[None] = _describe(self.cuts, position)
        info[None] |= {"chunk-shape": tuple(hi - lo for lo, hi in info[None]["array-location"]), "dtype": self.dtype}
        return info


def _block_of(axis: _Axis, position: tuple[int, ...]) -> int:
    return 0 if axis.follows is None else position[axis.follows]


def _describe(cuts: list[list[int]], position: tuple[int, ...]) -> dict[str, Any]:
    return {
        "shape": tuple(each[-1] for each in cuts),
        "num-chunks": tuple(len(each) - 1 for each in cuts),
        "array-location": [(each[block], each[block + 1]) for each, block in zip(cuts, position, strict=True)],
        "chunk-location": position,
    }


def map_blocks(
    func: Callable[..., Any],
    *args: Any,
    dtype: DTypeLike | None = None,
    chunks: Sequence[int | Sequence[int]] | None = None,
    drop_axis: int | Iterable[int] | None = None,
    new_axis: int | Iterable[int] | None = None,
    meta: Any = None,
    name: str | None = None,
    token: str | None = None,
    enforce_ndim: bool = False,
    processes: bool = False,
    **kwargs: Any,
) -> ChunkedArray:
    """Applies a function to matching blocks of arrays, as `dask.array.map_blocks` does.

    The blocks are the arrays' `chunks`, as NumPy arrays. Other arguments are passed as they are. The function
    may take `block_id` and `block_info`, and must give the same result each time that it sees a block.

    Args:
        dtype: that of the result. Without it or `meta`, the function is tried on one element.
        chunks: the shape of the blocks that the function returns, if that is not the shape that it gets.
        drop_axis: the axes that it takes away. It gets those whole.
        new_axis: the axes that it adds.
        name: what plans and reports call it. `token` is the same.
        processes: runs it in several processes, which suits a function that holds the GIL.

    >>> x = from_array(np.arange(6), chunks=3)
    >>> map_blocks(np.cumsum, x).compute()
    array([ 0,  1,  3,  3,  7, 12])
    """
    return _mapped(func, list(args), kwargs, {}, False, dtype, chunks, drop_axis, new_axis, meta, name or token, processes)


def map_overlap(
    func: Callable[..., Any],
    *args: Any,
    depth: Any = None,
    boundary: Any = None,
    trim: bool = True,
    align_arrays: bool = True,
    allow_rechunk: bool = True,
    dtype: DTypeLike | None = None,
    chunks: Sequence[int | Sequence[int]] | None = None,
    drop_axis: int | Iterable[int] | None = None,
    new_axis: int | Iterable[int] | None = None,
    meta: Any = None,
    name: str | None = None,
    token: str | None = None,
    processes: bool = False,
    **kwargs: Any,
) -> ChunkedArray:
    """Is `map_blocks` on blocks that have some of their neighbours around them, as in Dask.

    Args:
        depth: how much on each side: a number, a tuple or dict by axis, or a list with one of those for each
            array. For one axis it may be a pair, for before and after. It may exceed the chunks.
        boundary: what lies beyond the array, likewise: "none", "reflect", "periodic", "nearest" or a value.
        trim: cuts that much off each result. Without it the function must do so.

    >>> x = from_array(np.array([1, 1, 2, 3, 5, 8]), chunks=3)
    >>> map_overlap(lambda b: b - np.roll(b, 1), x, depth=1, boundary=0).compute()
    array([1, 0, 1, 1, 2, 3])
    """
    arrays = [from_array(x) for x in args]
    if align_arrays:
        arrays = unify(arrays, [range(-x.ndim, 0) for x in arrays])[1]
    depths, boundaries = (each if isinstance(each, list) else [each] * len(arrays) for each in (depth, boundary))
    halos = {
        place: [(_depth_of(d), "none" if b is None else b) for d, b in zip(_by_axis(deep, x.ndim), _by_axis(beyond, x.ndim), strict=True)]
        for place, (x, deep, beyond) in enumerate(zip(arrays, depths, boundaries, strict=True))
    }
    return _mapped(func, list(arrays), kwargs, halos, trim, dtype, chunks, drop_axis, new_axis, meta, name or token, processes)


def unify(arrays: Sequence[ChunkedArray], labels: Sequence[Iterable[Any]]) -> tuple[dict[Any, tuple[int, ...]], list[ChunkedArray]]:
    """Gives the axes that have one label the same chunks, but for those that broadcast."""
    found: dict[Any, list[tuple[int, ...]]] = {}
    for x, own in zip(arrays, labels, strict=True):
        for label, lengths in zip(own, x.chunks, strict=True):
            found.setdefault(label, []).append(lengths)
    common = {label: chunking.refined([each for each in several if each != (1,)] or [(1,)]) for label, several in found.items()}
    return common, [
        chunked(x, tuple(common[label] if length != 1 else (1,) for label, length in zip(own, x.shape, strict=True)))
        for x, own in zip(arrays, labels, strict=True)
    ]


def _by_axis(value: Any, rank: int) -> list[Any]:
    if isinstance(value, tuple):
        value = dict(enumerate(value))
    if not isinstance(value, Mapping):
        return [value] * rank
    given = dict(zip(normalize_axis_tuple(tuple(value), rank), value.values(), strict=True))
    return [given.get(axis) for axis in range(rank)]


def _depth_of(depth: Depth | None) -> tuple[int, int]:
    before, after = depth if isinstance(depth, tuple) else (depth or 0, depth or 0)
    if min(before, after) < 0:
        raise ValueError(f"depth cannot be negative: {depth}")
    return int(before), int(after)


def _mapped(
    func: Callable[..., Any],
    args: list[Any],
    kwargs: dict[str, Any],
    halos: dict[int, list[tuple[tuple[int, int], Boundary]]],
    trim: bool,
    dtype: DTypeLike | None,
    chunks: Sequence[int | Sequence[int]] | None,
    drop_axis: int | Iterable[int] | None,
    new_axis: int | Iterable[int] | None,
    meta: Any,
    name: str | None,
    processes: bool,
) -> ChunkedArray:
    if not callable(func):
        raise TypeError(f"the first argument must be a function, not {type(func).__name__}")
    # An array that is small is NumPy's own. Beside one of troupe's it is an argument like any other, as in Dask.
    kind = Array if any(isinstance(x, Array) for x in args) else np.ndarray
    arrays = {place: from_array(x) for place, x in enumerate(args) if isinstance(x, kind)}
    args = [arrays.get(place, x) for place, x in enumerate(args)]
    origins = _origins(max((x.ndim for x in arrays.values()), default=0), drop_axis, new_axis, chunks)
    own = _common_chunks(arrays.values(), origins)
    out = own if chunks is None else _returned_chunks(own, origins, chunks)
    axes = {place: _axes_of(x, origins, halos.get(place)) for place, x in arrays.items()}
    trims: dict[int, _Axis] = {}
    if trim and arrays:
        leading = max(axes.values(), key=len)
        trims = {index: leading[origin] for index, origin in enumerate(origins) if origin is not None and any(leading[origin].depth)}
        if chunks is not None:
            out = tuple(_without_halos(lengths, trims[index]) if index in trims else lengths for index, lengths in enumerate(out))
    if dtype is None and meta is None:
        dtype = bodies.infer_dtypes(func, args, kwargs, "dtype")[0]
    body = _OnBlocks(
        func, [None if place in arrays else x for place, x in enumerate(args)], kwargs, axes, [bounds(each) for each in out],
        np.dtype(meta.dtype if dtype is None else dtype), trims, _extras_of(func),
    )  # fmt: skip
    operands = [_laid_out(x, axes[place], halos.get(place), body.cuts) for place, x in arrays.items()]
    result = bodies.apply(body, name or bodies.name_of(func), body.dtype, tuple(map(sum, out)), body.cuts, operands, processes)
    return chunked(result, out)


def _extras_of(func: Callable[..., Any]) -> frozenset[str]:
    try:
        return frozenset({"block_id", "block_info"}.intersection(inspect.signature(func).parameters))
    except (TypeError, ValueError):  # many compiled functions have no signature
        return frozenset()


def _origins(rank: int, drop_axis: Any, new_axis: Any, chunks: Sequence[Any] | None) -> list[int | None]:
    """For each axis of the result, the arguments' axis that it is, counted from their last, or None if it is new."""
    dropped = normalize_axis_tuple(() if drop_axis is None else drop_axis, rank, "drop_axis")
    origins: list[int | None] = [axis - rank for axis in range(rank) if axis not in dropped]
    if new_axis is None:
        new_axis = range(len(chunks or ()) - len(origins))
    added = [int(new_axis)] if isinstance(new_axis, int | np.integer) else list(new_axis)
    for axis in sorted(normalize_axis_tuple(added, len(origins) + len(added), "new_axis")):
        origins.insert(axis, None)
    return origins


def _common_chunks(arrays: Iterable[ChunkedArray], origins: list[int | None]) -> Chunks:
    common = []
    for origin in origins:
        found = [x.chunks[origin] for x in arrays if origin is not None and -origin <= x.ndim]
        common.append(max(found, key=lambda lengths: (len(lengths), lengths != (1,)), default=(1,)))
        if any(len(lengths) not in (1, len(common[-1])) for lengths in found):
            raise ValueError(f"the arrays have {[len(each) for each in found]} blocks along axis {origin}; rechunk them alike")
    return tuple(common)


def _returned_chunks(own: Chunks, origins: list[int | None], chunks: Sequence[Any]) -> Chunks:
    if len(chunks) != len(own):
        raise ValueError(f"chunks has {len(chunks)} axes, and the result {len(own)}")
    out = tuple(tuple(map(int, spec)) if np.ndim(spec) else (int(spec),) * len(lengths) for spec, lengths in zip(chunks, own, strict=True))
    for axis, origin in enumerate(origins):
        if origin is not None and len(out[axis]) != len(own[axis]):
            raise ValueError(f"chunks has {len(out[axis])} blocks along axis {axis}, and the arrays have {len(own[axis])}")
    return out


def _without_halos(lengths: tuple[int, ...], axis: _Axis) -> tuple[int, ...]:
    return tuple(length - (hi - lo - own) for length, (lo, hi), own in zip(lengths, axis.reaches(), np.diff(axis.cuts).tolist(), strict=True))


def _axes_of(x: ChunkedArray, origins: list[int | None], halo: list[tuple[tuple[int, int], Boundary]] | None) -> list[_Axis]:
    axes = []
    for axis, lengths in enumerate(x.chunks):
        depth, boundary = halo[axis] if halo else ((0, 0), "none")
        follows = origins.index(axis - x.ndim) if axis - x.ndim in origins and len(lengths) > 1 else None
        axes.append(_Axis([0, x.shape[axis]] if follows is None else bounds(lengths), follows, depth, any(depth) and boundary != "none"))
    return axes


def _laid_out(x: ChunkedArray, axes: list[_Axis], halo: list[tuple[tuple[int, int], Boundary]] | None, cuts: list[list[int]]) -> tuple[ChunkedArray, list[Read]]:
    """An argument in a form of which the engine can tell each block's part, and how."""
    reads = []
    for index, axis in enumerate(axes):
        if axis.padded and halo:
            x = _padded(x, index, *halo[index])
        if axis.follows is None:
            reads.append(WHOLE)
        elif axis.cuts == cuts[axis.follows]:
            reads.append(Read(axis.follows, 0, sum(axis.depth)) if axis.padded else Read(axis.follows, *axis.depth))
        else:
            longest = max(hi - lo for lo, hi in axis.reaches())
            if any(axis.depth) or not chunking.is_regular(chunking.between(axis.cuts)):
                starts = np.array([lo for lo, _ in axis.reaches()]) + axis.padded * axis.depth[0]
                x = x.take(np.minimum(starts[:, None] + np.arange(longest), x.shape[index] - 1).ravel(), axis=index)
            reads.append(Read(axis.follows, chunk=longest))
    return x, reads


def _padded(x: ChunkedArray, axis: int, depth: tuple[int, int], boundary: Any) -> ChunkedArray:
    widths = [depth if other == axis else (0, 0) for other in range(x.ndim)]
    if not isinstance(boundary, str):
        return from_array(np.pad(x, widths, constant_values=boundary))
    if boundary not in _PAD_MODES:
        raise ValueError(f"boundary must be 'none', 'reflect', 'periodic', 'nearest' or a value, not {boundary!r}")
    return from_array(np.pad(x, widths, _PAD_MODES[boundary]))  # type: ignore[call-overload]
