"""Arrays that Python reads region by region."""

from __future__ import annotations

import math
import os
import secrets
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from troupe import _session
from troupe._array import Array
from troupe._chunked import chunking
from troupe._chunked.array import ChunkedArray, call, chunked, foreign
from troupe._chunked.bodies import is_supported
from troupe._chunked.chunking import ChunkSpec
from troupe._chunked.line import Region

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
    if hasattr(x, "set_auto_maskandscale") and 0 not in shape:  # netCDF4 reads another dtype than it names
        with hdf5_lock():
            dtype = x[(slice(1),) * len(shape)].dtype
    lengths = chunking.normalize(chunks, shape, dtype, previous=own)
    if getitem is None and (native := zarr_in_engine(x)) is not None:
        return chunked(native, lengths)
    guard, read = lock_for(x, lock, threading.Lock()), getitem or type(x).__getitem__

    def read_region(region: Region) -> Any:
        with guard():
            block = read(x, region)
            forget_chunks(x)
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


def forget_chunks(x: Any) -> None:
    """netCDF keeps 64 MiB of each open variable's chunks, which are never read again. Setting that size anew frees them."""
    if hasattr(x, "set_var_chunk_cache") and isinstance(x.chunking(), list):
        x.set_var_chunk_cache()


def zarr_folder(x: Any) -> str | None:
    """Where one of zarr-python's arrays is, if that is on a file system."""
    is_local = type(x).__module__.startswith("zarr.") and type(getattr(x, "store", None)).__name__ == "LocalStore"
    return os.path.abspath(x.store.root / x.path) if is_local else None


def zarr_in_engine(x: Any) -> ChunkedArray | None:
    """One of zarr-python's arrays, if the engine can read it by itself."""
    if (folder := zarr_folder(x)) is None:
        return None
    try:
        native: ChunkedArray = call("troupe.load", folder, raw=True)
    except (OSError, ValueError, TypeError, RuntimeError):  # it has a codec or a dtype that only Python knows
        return None
    return native if (native.shape, native.dtype) == (x.shape, x.dtype.newbyteorder("=")) else None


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


def lock_for(x: object, lock: bool | Lock | None, own: Lock) -> Callable[[], Lock]:
    """What gives the lock for each use of an array. True stands for `own`."""
    if not isinstance(lock, bool | None):
        return lambda: lock
    if type(x).__module__.partition(".")[0] in ("h5py", "netCDF4"):
        return hdf5_lock
    return (lambda: own) if lock else nullcontext
