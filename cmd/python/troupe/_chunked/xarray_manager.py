"""The chunk manager that xarray finds under the name "troupe"."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xarray.namedarray.parallelcompat import ChunkManagerEntrypoint

from troupe import _engine
from troupe._chunked import blocks, chunking, gufunc, xarray_hooks, xarray_sources
from troupe._chunked.array import ChunkedArray, computed
from troupe._chunked.bodies import is_supported
from troupe._chunked.chunking import Chunks
from troupe._chunked.sources import from_array
from troupe._chunked.targets import store


class _Namespace:
    """troupe.numpy, with the keyword that xarray gives Dask's `full`."""

    def __getattr__(self, name: str) -> Any:
        from troupe import numpy

        return getattr(numpy, name)

    @staticmethod
    def full(shape: tuple[int, ...], fill_value: Any, *, dtype: Any = None, chunks: Any = "auto", **_: Any) -> Any:
        value = np.asarray(fill_value, dtype)
        if not is_supported(value.dtype):
            return np.full(shape, value)
        return from_array(np.broadcast_to(from_array(value), shape).copy(), chunks)


class ChunkManager(ChunkManagerEntrypoint[Any]):
    """Arrays of strings and objects, such as cftime's dates, stay NumPy's."""

    def __init__(self) -> None:
        self.array_cls = ChunkedArray
        xarray_hooks.install()

    @property
    def array_api(self) -> Any:
        return _Namespace()

    def chunks(self, data: ChunkedArray) -> Chunks:
        return data.chunks

    def normalize_chunks(self, chunks: Any, shape: Any = None, limit: Any = None, dtype: Any = None, previous_chunks: Any = None) -> Chunks:
        return chunking.normalize(chunks, shape, dtype, limit, previous_chunks)

    def get_auto_chunk_size(self) -> int:
        return chunking.AUTO_BYTES

    def from_array(self, data: Any, chunks: Any, **kwargs: Any) -> Any:
        if not is_supported(data.dtype):
            return xarray_sources.unchunked(data)
        return xarray_sources.translated(data, chunks, **kwargs)

    def rechunk(self, data: ChunkedArray, chunks: Any, **kwargs: Any) -> ChunkedArray:
        return data.rechunk(chunks)

    def compute(self, *data: Any, **kwargs: Any) -> tuple[Any, ...]:
        return computed(*data)

    def persist(self, *data: Any, **kwargs: Any) -> tuple[Any, ...]:
        _engine.call("troupe.eager", *(x for x in data if isinstance(x, ChunkedArray)))
        return data

    def unify_chunks(self, *args: Any, **kwargs: Any) -> tuple[Any, list[ChunkedArray]]:
        return blocks.unify(args[::2], args[1::2])

    def shuffle(self, x: ChunkedArray, indexer: list[list[int]], axis: int, chunks: Any) -> ChunkedArray:
        return from_array(x.take(np.concatenate(indexer), axis=axis)).rechunk({axis: tuple(map(len, indexer))})

    def map_blocks(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if (dtype := kwargs.get("dtype")) is not None and not is_supported(np.dtype(dtype)):
            own = {name: value for name, value in kwargs.items() if name not in ("dtype", "chunks", "drop_axis", "new_axis", "meta")}
            return func(*computed(*args), **own)
        return blocks.map_blocks(func, *args, **kwargs)

    def apply_gufunc(self, func: Callable[..., Any], signature: str, *args: Any, **kwargs: Any) -> Any:
        if xarray_hooks.is_quantile(func):
            return func(*args)
        dtypes = [*(x.dtype for x in args if hasattr(x, "dtype")), *map(np.dtype, kwargs.get("output_dtypes") or ())]
        if not all(map(is_supported, dtypes)):
            func = np.vectorize(func, kwargs.get("output_dtypes"), signature=signature) if kwargs.get("vectorize") else func
            return func(*computed(*args))
        return gufunc.apply_gufunc(func, signature, *args, **kwargs)

    def reduction(
        self,
        arr: ChunkedArray,
        func: Callable[..., Any],
        combine_func: Callable[..., Any] | None = None,
        aggregate_func: Callable[..., Any] | None = None,
        axis: int | Sequence[int] | None = None,
        dtype: Any = None,
        keepdims: bool = False,
    ) -> Any:
        axes = np.lib.array_utils.normalize_axis_tuple(range(arr.ndim) if axis is None else axis, arr.ndim)
        shrunk = [(1,) * len(lengths) if index in axes else lengths for index, lengths in enumerate(arr.chunks)]
        partial = blocks.map_blocks(functools.partial(func, axis=axes, keepdims=True), arr, chunks=shrunk, dtype=dtype or arr.dtype)
        finish = functools.partial(aggregate_func or func, axis=axes, keepdims=keepdims)
        return blocks.map_blocks(finish, partial, drop_axis=axes, new_axis=axes if keepdims else None, dtype=partial.dtype)

    def store(self, sources: Any, targets: Any, *, lock: Any = None, regions: Any = None, compute: bool = True, **kwargs: Any) -> Any:
        if compute:
            return store(sources, targets, lock, regions)
        from dask import delayed  # xarray makes one of these of what it gets

        return delayed(lambda: store(sources, targets, lock, regions), pure=False)()
