"""The array that has chunks, and that stays lazy however small it is."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from numpy.typing import NDArray

from troupe import _engine, _routing
from troupe._array import Array, compute
from troupe._chunked import chunking, following
from troupe._chunked.chunking import Chunks, ChunkSpec


class ChunkedArray(Array):
    """A troupe.Array with Dask's `chunks`. All that is computed from one is one too, even a single number.

    >>> x = troupe.from_array(numpy.arange(6), chunks=4)
    >>> (x * 2).chunks, float(x.sum())
    (((4, 2),), 15.0)
    """

    __slots__ = ("_chunks",)
    __module__ = "troupe"
    _is_deferred: ClassVar[bool] = True
    _chunks: Chunks

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return ChunkedArray

    @property
    def chunks(self) -> Chunks:
        """The lengths of the blocks along each axis. They bind only functions on blocks, and the outputs of xarray."""
        chunks = getattr(self, "_chunks", None)
        return chunks if chunks and tuple(map(sum, chunks)) == self.shape else tuple((length,) for length in self.shape)

    @property
    def chunksize(self) -> tuple[int, ...]:
        return tuple(map(max, self.chunks))

    @property
    def numblocks(self) -> tuple[int, ...]:
        return tuple(map(len, self.chunks))

    def rechunk(self, chunks: ChunkSpec = "auto") -> ChunkedArray:
        """The same values with other chunks. Nothing moves until something needs those blocks."""
        if isinstance(chunks, Mapping):
            chunks = chunking.for_each_axis(chunks, self.ndim)
        if isinstance(chunks, tuple | list) and len(chunks) == self.ndim:
            chunks = [own if spec is None else spec for spec, own in zip(chunks, self.chunks, strict=True)]
        return chunked(self.copy(order="K"), chunking.normalize(chunks, self.shape, self.dtype))

    def persist(self) -> ChunkedArray:
        """Evaluates the array now, and keeps the result within the budget."""
        _engine.call("troupe.eager", self)
        return self

    def map_blocks(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> ChunkedArray:
        """See `troupe.map_blocks`."""
        from troupe._chunked.blocks import map_blocks

        return map_blocks(func, self, *args, **kwargs)

    def map_overlap(self, func: Callable[..., Any], depth: Any, boundary: Any = None, trim: bool = True, **kwargs: Any) -> ChunkedArray:
        """See `troupe.map_overlap`."""
        from troupe._chunked.blocks import map_overlap

        return map_overlap(func, self, depth=depth, boundary=boundary, trim=trim, **kwargs)

    def __repr__(self) -> str:
        return f"troupe.ChunkedArray<shape={self.shape}, dtype={self.dtype}, chunksize={self.chunksize}>"

    def __str__(self) -> str:
        return repr(self) if self.ndim else str(self.compute())

    def _repr_inline_(self, width: int) -> str:
        """What xarray prints in a dataset's summary, for which it would else compute some values."""
        return f"troupe.Array<chunksize={self.chunksize}>"

    @classmethod
    def _made_by(cls, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], result: object) -> None:
        if "xarray" in sys.modules:
            meet_xarray()
        given = _routing.arrays_in((*args, *kwargs.values()))
        operands = [x for x in given if isinstance(x, ChunkedArray)]
        for made in _routing.arrays_in([result]):
            if isinstance(made, ChunkedArray) and operands and not any(made is x for x in given):
                made._chunks = following.chunks_of(name.rpartition(".")[2], args, kwargs, operands, made.shape)


def meet_xarray() -> None:
    """An array may be put into a DataArray by hand, and xarray will then not have loaded the chunk manager."""
    from troupe._chunked import xarray_hooks

    xarray_hooks.install()


def call(name: str, /, *args: object, **kwargs: object) -> Any:
    """Calls the engine for chunked arrays."""
    return _engine.request("call", name, args, kwargs, result_class=ChunkedArray)


def foreign(name: str, /, *args: object) -> Any:
    """Calls a row that makes use of the bodies that the engine's host keeps."""
    return _engine.request("foreign", name, args, result_class=ChunkedArray)


def chunked(x: Array | NDArray[Any], chunks: Chunks) -> ChunkedArray:
    """A view of one of troupe's arrays, or a copy of one of NumPy's."""
    if not isinstance(x, Array):
        x = call("numpy.array", x.astype(x.dtype.newbyteorder("="), copy=False))
    view = ChunkedArray._of(x._buffer, x._layout)
    view._chunks = chunks
    return view


def computed(*values: Any) -> tuple[Any, ...]:
    """The values with NumPy's arrays for troupe's, from one job."""
    results = iter(compute(*(each for each in values if isinstance(each, Array))))
    return tuple(next(results) if isinstance(each, Array) else each for each in values)
