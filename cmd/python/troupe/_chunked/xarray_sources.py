"""Takes apart the lazy wrappers in which xarray holds a file's array, so that the engine does what it can of them."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from xarray.backends.common import BackendArray
from xarray.core import indexing

from troupe._array import Array
from troupe._chunked import chunking, hdf5, sources
from troupe._chunked.array import ChunkedArray, chunked
from troupe._chunked.bodies import is_supported
from troupe._chunked.chunking import ChunkSpec
from troupe._chunked.line import Region

_PASS_THROUGH = (indexing.ImplicitToExplicitIndexingAdapter, indexing.CopyOnWriteArray, indexing.MemoryCachedArray, indexing.NumpyIndexingAdapter)


def unchunked(data: Any) -> Any:
    """An array that the engine cannot hold, as xarray had it: perhaps still in its file."""
    return data.array if isinstance(data, indexing.ImplicitToExplicitIndexingAdapter) else data


def translated(data: Any, chunks: ChunkSpec, **options: Any) -> ChunkedArray:
    if not isinstance(data, indexing.ImplicitToExplicitIndexingAdapter):
        return sources.from_array(data, chunks, **options)
    lengths = chunking.normalize(chunks, data.shape, data.dtype)
    return chunked(_translate(data, lengths, options), lengths)


def _translate(data: Any, chunks: chunking.Chunks, options: dict[str, Any]) -> ChunkedArray:
    inner = getattr(data, "array", None)
    if type(data) in _PASS_THROUGH:
        return _translate(inner, chunks, options)
    if isinstance(data, np.ndarray | Array):
        return sources.from_array(data)
    if is_supported(getattr(inner, "dtype", None)):
        if type(data) is indexing.LazilyIndexedArray:
            return _indexed(_translate(inner, chunks, options), data.key.tuple)
        if (decode := _decoder(getattr(data, "func", None))) is not None:
            return decode(_translate(inner, chunks, options))
    if type(data).__name__ == "ZarrArrayWrapper" and (native := sources.zarr_in_engine(data.get_array())) is not None:
        return native
    # A backend's array is indexed through this wrapper only.
    readable = indexing.ImplicitToExplicitIndexingAdapter(indexing.LazilyIndexedArray(data), indexing.OuterIndexer)
    backend = _backend(data)
    own = _stored_chunks(backend, data.shape) or (chunks if tuple(map(sum, chunks)) == data.shape else "auto")
    if type(backend).__name__ == "NetCDF4ArrayWrapper":
        options = {"getitem": functools.partial(_read_netcdf, backend), **options}
    return sources.from_array(readable, own, **{"name": f"xarray's {type(data).__name__}", **options})


def _indexed(x: ChunkedArray, key: tuple[Any, ...]) -> ChunkedArray:
    for axis, part in reversed(list(enumerate(key))):
        if not isinstance(part, slice) or part.indices(x.shape[axis]) != (0, x.shape[axis], 1):
            x = x[(*[slice(None)] * axis, part, ...)]
    return x


def _decoder(func: object) -> functools.partial[ChunkedArray] | None:
    """One of xarray's two steps of unpacking, in the engine's operations."""
    if not isinstance(func, functools.partial) or getattr(func.func, "__module__", "") != "xarray.coding.variables" or func.args:
        return None
    given = func.keywords
    match func.func.__name__, sorted(given):
        case "_apply_mask", ["decoded_fill_value", "dtype", "encoded_fill_values"] if is_supported(np.dtype(given["dtype"])):
            missing = list(given["encoded_fill_values"])
            return functools.partial(hdf5.masked, missing=missing, instead=given["decoded_fill_value"], dtype=np.dtype(given["dtype"]))
        case "_scale_offset_decoding", ["add_offset", "dtype", "scale_factor"] if np.dtype(given["dtype"]).kind == "f":
            return functools.partial(hdf5.unpacked, scale=given["scale_factor"], offset=given["add_offset"], dtype=np.dtype(given["dtype"]))
    return None


def _backend(data: Any) -> Any:
    while not isinstance(data, BackendArray) and hasattr(data, "array"):
        data = data.array
    return data


def _stored_chunks(backend: Any, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    return sources.own_chunks(backend.get_array()) if backend.shape == shape and hasattr(backend, "get_array") else None


def _read_netcdf(backend: Any, readable: Any, region: Region) -> Any:
    block = np.asarray(readable[region])
    with backend.datastore.lock:
        sources.forget_chunks(backend.get_array(needs_lock=False))
    return block
