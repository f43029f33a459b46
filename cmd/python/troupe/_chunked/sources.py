"""Arrays that Python reads and writes region by region."""

from __future__ import annotations

import itertools
import math
import secrets
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from troupe import _session
from troupe._chunked import chunking
from troupe._array import Array
from troupe._chunked.array import ChunkedArray, call, chunked, foreign
from troupe._chunked.line import Block, Region
from troupe._chunked.chunking import ChunkSpec
from troupe._chunked.bodies import is_supported

Lock: TypeAlias = AbstractContextManager[Any]
# An array without chunks of its own is read in multiples of so many bytes.
LEAST_READ = 1 << 20


def from_array(
    x: Any,
    chunks: ChunkSpec = "auto",
    name: str | bool | None = None,
    lock: bool | Lock | None = False,
    asarray: bool | None = None,
    fancy: bool = True,
    getitem: Callable[[Any, Region], Any] | None = None,
    meta: Any = None,
    inline_array: bool = False,
) -> ChunkedArray:
    """A lazy array of anything that has a shape, a dtype and slicing, as `dask.array.from_array` makes.

    It is read when its values are needed, in regions that are made of its own chunks if it has any.
    A NumPy array is copied at once, unless it is a memory map.

    Args:
        chunks: the blocks that `map_blocks` will see.
        name: what errors call it.
        lock: is held for each read. True makes one. h5py's and netCDF4's arrays get theirs in any case.
        getitem: reads a tuple of slices, in place of `x[region]`.

    The other arguments are Dask's, and change nothing.

    >>> from_array(np.arange(6), chunks=4).chunks
    ((4, 2),)
    """
    if isinstance(x, ChunkedArray):
        return x if isinstance(chunks, str) and chunks == "auto" else x.rechunk(chunks)
    if isinstance(x, Array):
        return chunked(call("numpy.copy", x), chunking.normalize(chunks, x.shape, x.dtype))
    if not all(hasattr(x, attribute) for attribute in ("shape", "dtype", "__getitem__")) or isinstance(x, np.generic):
        x = np.asarray(x)
    shape, dtype, own = tuple(map(int, x.shape)), np.dtype(x.dtype), own_chunks(x)
    if not is_supported(dtype):
        raise TypeError(f"troupe's arrays hold numbers, booleans or times, not {dtype}")
    if type(x) is np.ndarray and getitem is None:
        return chunked(x, chunking.normalize(chunks, shape, dtype))
    if hasattr(x, "set_auto_maskandscale") and math.prod(shape):  # netCDF4 reads another dtype than it names
        with hdf5_lock():
            dtype = x[(slice(1),) * len(shape)].dtype
    lengths = chunking.normalize(chunks, shape, dtype, previous=own)
    guard, read = _lock_for(x, lock), getitem or type(x).__getitem__

    def read_region(region: Region) -> Any:
        with guard():
            block = read(x, region)
            return block if isinstance(block, np.ndarray) else np.asarray(block)

    label = name if isinstance(name, str) else f"the {type(x).__name__}"
    return chunked(source(read_region, shape, dtype, own or unit_within(lengths, dtype), label), lengths)


def source(read: Callable[[Region], Any], shape: tuple[int, ...], dtype: np.dtype[Any], chunk: Sequence[int], name: str) -> ChunkedArray:
    """The array whose regions a function reads."""
    host, key = _session.engine().host(), secrets.token_hex(20)
    host.keep(key, lambda _blocks, _regions, region: read(region))
    chunk = [max(min(each, length), 1) for each, length in zip(chunk, shape, strict=True)]
    result: ChunkedArray = foreign("source", key, str(host.count_source()), name, dtype.newbyteorder("="), shape, chunk)
    return result


def own_chunks(x: Any, *, to_write: bool = False) -> tuple[int, ...] | None:
    """The shape of the pieces in which h5py, netCDF4, Zarr or the like keeps an array."""
    if hasattr(x, "chunking"):
        with hdf5_lock():
            chunks = x.chunking()
    else:
        chunks = to_write and getattr(x, "shards", None) or getattr(x, "chunks", None)
    if not isinstance(chunks, tuple | list) or len(chunks) != len(x.shape):
        return None
    return tuple(max(int(np.max(each)), 1) for each in chunks)


def unit_within(chunks: chunking.Chunks, dtype: np.dtype[Any]) -> list[int]:
    """What to read at a time where nothing is known: the user's chunk if it is modest, and else whole rows of it."""
    unit = [max(*lengths, 1) for lengths in chunks]
    if math.prod(unit) * dtype.itemsize <= 2 * chunking.AUTO_BYTES:
        return unit
    return [lengths[0] for lengths in chunking.normalize("auto", tuple(unit), dtype, LEAST_READ)]


_hdf5_lock = threading.RLock()


def hdf5_lock() -> Lock:
    """The HDF5 and netCDF libraries serve one thread at a time. Where xarray may be reading too, this is its lock."""
    lock: Lock = getattr(sys.modules.get("xarray.backends.netCDF4_"), "NETCDF4_PYTHON_LOCK", _hdf5_lock)
    return lock


def _lock_for(x: object, lock: bool | Lock | None) -> Callable[[], Lock]:
    if not isinstance(lock, bool | None):
        return lambda: lock
    if type(x).__module__.partition(".")[0] in ("h5py", "netCDF4"):
        return hdf5_lock
    made: Lock = threading.Lock() if lock else nullcontext()
    return lambda: made


def store(
    sources: Array | Sequence[Array],
    targets: Any,
    lock: bool | Lock | None = True,
    regions: Region | Sequence[Region | None] | None = None,
) -> None:
    """Evaluates arrays in one job, each into something that takes `target[region] = block`, as `dask.array.store` does.

    Each write is made of a target's own chunks or shards, if it has any, and else of the array's.

    Args:
        lock: is held for each write. True makes one.
        regions: the slices of each target that its array fills.

    >>> out = np.zeros(4)
    >>> store(from_array(np.ones(2)), out, regions=(slice(1, 3),))
    >>> out
    array([0., 1., 1., 0.])
    """
    if not isinstance(sources, list | tuple):
        sources, targets = [sources], [targets]  # type: ignore[list-item]
    if not isinstance(regions, list):
        regions = [regions] * len(sources)  # type: ignore[assignment]
    host, shared = _session.engine().host(), threading.Lock()
    keys, pieces, chunks = [], [], []
    try:
        for x, target, region in zip(sources, targets, regions, strict=True):  # type: ignore[arg-type]
            guard = _lock_for(target, lock) if lock is not True or _lock_for(target, None) is hdf5_lock else lambda: shared
            for piece, place, chunk in _pieces(from_array(x), target, region):
                keys.append(secrets.token_hex(20))
                host.keep(keys[-1], _Writer(target, place, guard))
                pieces.append(piece)
                chunks.append(chunk)
        foreign("store", keys, "the target", pieces, chunks)
    finally:
        for key in keys:
            host.forget(key)


def _pieces(x: ChunkedArray, target: Any, region: Region | None) -> Iterator[tuple[Array, list[range], list[int]]]:
    """Cuts an array so that each piece begins where a chunk of the target does, or lies within one."""
    place = [_range_of(part, length, target, axis) for axis, (part, length) in enumerate(itertools.zip_longest(region or (), x.shape))]
    own = own_chunks(target, to_write=True) if hasattr(target, "shape") else None
    chunk = list(own or unit_within(x.chunks, x.dtype))
    cuts = [sorted({0, min(-at.start % size, len(at)) if own else 0, len(at)}) for at, size in zip(place, chunk, strict=True)]
    for box in itertools.product(*(itertools.starmap(slice, itertools.pairwise(each)) for each in cuts)):
        yield x[(*box, ...)], [at[part] for at, part in zip(place, box, strict=True)], chunk


def _range_of(part: slice | None, length: int, target: Any, axis: int) -> range:
    part = part or slice(None)
    if not isinstance(part, slice) or part.step not in (None, 1):
        raise ValueError(f"a region must be made of slices without steps, not {part!r}")
    start, stop = part.start or 0, part.stop
    if start < 0 or stop is not None and stop < 0:
        start, stop, _ = part.indices(target.shape[axis])
    if stop is not None and stop - start < length:
        raise ValueError(f"the region {part} cannot hold the {length} elements of axis {axis}")
    return range(start, start + length)


class _Writer:
    def __init__(self, target: Any, place: list[range], guard: Callable[[], Lock]) -> None:
        self._target, self._place, self._guard = target, place, guard

    def __call__(self, blocks: list[Block], regions: list[Region], _: Region) -> None:
        key = tuple(slice(at.start + part.start, at.start + part.stop) for at, part in zip(self._place, regions[0], strict=True))
        with self._guard():
            self._target[key or ...] = blocks[0]
