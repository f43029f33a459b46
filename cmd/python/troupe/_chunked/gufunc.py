"""Python functions with NumPy's generalised signatures, on tiles."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from troupe._chunked import bodies, chunking
from troupe._chunked.array import ChunkedArray, chunked
from troupe._chunked.bodies import WHOLE, Read
from troupe._chunked.host import conform
from troupe._chunked.line import Block, Region
from troupe._chunked.sources import from_array

_OPERANDS = r"\((?:\w+(?:,\w+)*,?)?\)(?:,\((?:\w+(?:,\w+)*,?)?\))*"


@dataclass
class _Output:
    dtype: np.dtype[Any]
    core: tuple[int, ...]

    @property
    def bytes(self) -> int:
        return math.prod(self.core) * self.dtype.itemsize


@dataclass
class _OnTiles:
    """A function as the body of a task. Several results leave it as one array of bytes, side by side."""

    func: Callable[..., Any]
    kwargs: dict[str, Any]
    outputs: list[_Output]
    loop_rank: int

    def __call__(self, blocks: list[Block], _: list[Region], region: Region) -> Any:
        results = self.func(*blocks, **self.kwargs)
        if len(self.outputs) == 1:
            return results
        if not isinstance(results, tuple | list) or len(results) != len(self.outputs):
            raise ValueError(f"the signature has {len(self.outputs)} outputs, so the function must return a tuple of as many")
        loop = tuple(part.stop - part.start for part in region[: self.loop_rank])
        packed = [np.ascontiguousarray(conform(result, out.dtype, loop + out.core)) for result, out in zip(results, self.outputs, strict=True)]
        return np.concatenate([each.reshape(*loop, -1).view(np.uint8) for each in packed], axis=-1)


def apply_gufunc(
    func: Callable[..., Any],
    signature: str,
    *args: Any,
    axes: Sequence[int | tuple[int, ...]] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
    output_dtypes: DTypeLike | Sequence[DTypeLike] | None = None,
    output_sizes: Mapping[str, int] | None = None,
    vectorize: bool | None = None,
    allow_rechunk: bool = False,
    meta: Any = None,
    processes: bool = False,
    **kwargs: Any,
) -> Any:
    """Applies a function with a signature such as "(n),(n)->()", as `dask.array.apply_gufunc` does.

    The function gets NumPy arrays whose last axes are the core ones, whole. The planner cuts the others as
    it sees fit, whatever the arrays' chunks, so `allow_rechunk` is not needed. The result is an array, or a tuple.

    Args:
        axes: where the core axes of each input and output are, if not last. `axis` is the same for one that all share.
        output_dtypes: without them or `meta`, the function is tried on one element.
        output_sizes: the lengths of the core axes that no input has.
        vectorize: calls the function once for each index of the other axes.
        processes: runs it in several processes, which suits a function that holds the GIL.

    >>> apply_gufunc(lambda x: np.ptp(x, axis=-1), "(n)->()", np.array([[1, 4], [7, 2]])).compute()
    array([3, 5])
    """
    inputs, outputs = _parse(signature)
    if len(args) != len(inputs):
        raise ValueError(f"the signature {signature} has {len(inputs)} inputs, and {len(args)} were given")
    places = _places(inputs, outputs, axes, axis, keepdims)
    arrays = [_moved(_as_array(x), at, range(-len(at), 0)) for x, at in zip(args, places, strict=False)]
    sizes = _core_sizes(arrays, inputs) | dict(output_sizes or {})
    if missing := {name for names in outputs for name in names} - set(sizes):
        raise ValueError(f"output_sizes must give the length of {', '.join(sorted(missing))}")
    name = bodies.name_of(func)
    if meta is not None:
        output_dtypes = [each.dtype for each in (meta if isinstance(meta, tuple | list) else [meta])]
    if output_dtypes is None:
        trial = np.vectorize(func, signature=signature) if vectorize else func
        output_dtypes = bodies.infer_dtypes(trial, [_sample(x, len(core)) for x, core in zip(arrays, inputs, strict=True)], kwargs, "output_dtypes")
    given: Sequence[Any] = output_dtypes if isinstance(output_dtypes, tuple | list) else [output_dtypes]
    dtypes = [np.dtype(each) for each in given]
    if len(dtypes) != len(outputs):
        raise ValueError(f"the signature {signature} has {len(outputs)} outputs, and {len(dtypes)} dtypes were given")
    if vectorize:
        func = np.vectorize(func, signature=signature, otypes=dtypes)
    loops = [x.shape[: x.ndim - len(core)] for x, core in zip(arrays, inputs, strict=True)]
    loop = np.broadcast_shapes(*loops)
    wanted = [_Output(dtype, tuple(sizes[each] for each in names)) for dtype, names in zip(dtypes, outputs, strict=True)]
    operands = [(x, _reads(own, loop, x.ndim)) for x, own in zip(arrays, loops, strict=True)]
    results = _results(_OnTiles(func, kwargs, wanted, len(loop)), name, loop, operands, processes)
    chunks = _loop_chunks(operands, loop)
    finished = []
    for result, at in zip(results, places[len(inputs) :], strict=True):
        result = chunked(result, (*chunks, *((length,) for length in result.shape[len(loop) :])))
        finished.append(_moved(result[(..., *[None] * len(at))] if keepdims else result, range(-len(at), 0), at))
    return finished[0] if len(finished) == 1 else tuple(finished)


def _as_array(x: Any) -> ChunkedArray:
    """An operand that is in memory has one chunk, so that it does not cut the others'."""
    return x if isinstance(x, ChunkedArray) else from_array(x, -1)


def _parse(signature: str) -> tuple[list[list[str]], list[list[str]]]:
    if not (found := re.fullmatch(f"((?:{_OPERANDS})?)->({_OPERANDS})", re.sub(r"\s", "", signature))):
        raise ValueError(f"{signature!r} is not a signature such as '(m,n),(n)->(m)'")
    inputs, outputs = ([re.findall(r"\w+", operand) for operand in re.findall(r"\(.*?\)", side)] for side in found.groups())
    return inputs, outputs


def _places(inputs: list[list[str]], outputs: list[list[str]], axes: Any, axis: int | None, keepdims: bool) -> list[tuple[int, ...]]:
    """Where the core axes of each input and output are."""
    cores = inputs + outputs
    if keepdims and (any(outputs) or any(core != inputs[0] for core in inputs)):
        raise ValueError("keepdims needs inputs with the same core axes, and outputs with none")
    if axis is not None:
        if axes is not None or len({name for core in cores for name in core}) > 1:
            raise ValueError("axis cannot be given with axes, or for a signature with several core axes")
        axes = [(axis,) * len(core) for core in cores]
    places = [(at,) if isinstance(at, int) else tuple(at) for at in axes or ()]
    if axes is not None and len(places) not in (len(cores), len(cores) if any(outputs) else len(inputs)):
        raise ValueError(f"axes must have an entry for each of the {len(cores)} inputs and outputs")
    places += [tuple(range(-len(core), 0)) for core in cores[len(places) :]]
    if keepdims:
        return places[: len(inputs)] + places[:1] * len(outputs)
    if any(len(at) != len(core) for at, core in zip(places, cores, strict=True)):
        raise ValueError("each entry of axes must be as long as its part of the signature")
    return places


def _moved(x: ChunkedArray, source: Sequence[int], destination: Sequence[int]) -> ChunkedArray:
    source, destination = (normalize_axis_tuple(tuple(axes), x.ndim) for axes in (source, destination))
    others = iter(axis for axis in range(x.ndim) if axis not in source)
    order = [source[destination.index(axis)] if axis in destination else next(others) for axis in range(x.ndim)]
    return x if order == sorted(order) else x.transpose(order)


def _core_sizes(arrays: list[ChunkedArray], inputs: list[list[str]]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for x, names in zip(arrays, inputs, strict=True):
        for name, length in zip(names, x.shape[x.ndim - len(names) :], strict=True):
            if sizes.get(name, 1) == 1:
                sizes[name] = length
            elif length not in (1, sizes[name]):
                raise ValueError(f"the core axis {name} has the lengths {sizes[name]} and {length}")
    return sizes


def _sample(x: ChunkedArray, core_rank: int) -> Block:
    """Ones with one index of the other axes, and the core ones whole unless that is much."""
    core = x.shape[x.ndim - core_rank :]
    return np.ones((1,) * (x.ndim - core_rank) + (core if math.prod(core) <= 1 << 16 else (1,) * core_rank), x.dtype)


def _reads(own: tuple[int, ...], loop: tuple[int, ...], rank: int) -> list[Read]:
    lacking = len(loop) - len(own)
    return [Read(axis) if length == loop[axis] else WHOLE for axis, length in enumerate(own, lacking)] + [WHOLE] * (rank - len(own))


def _loop_chunks(operands: list[tuple[ChunkedArray, list[Read]]], loop: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [
        chunking.refined(lengths for x, reads in operands for lengths, read in zip(x.chunks, reads, strict=True) if read.axis == axis)
        for axis in range(len(loop))
    ]


def _results(body: _OnTiles, name: str, loop: tuple[int, ...], operands: list[tuple[ChunkedArray, list[Read]]], processes: bool) -> list[ChunkedArray]:
    def apply(to: _OnTiles | None, out: _Output, given: list[tuple[ChunkedArray, list[Read]]]) -> ChunkedArray:
        cuts = [None] * len(loop) + [[0, length] for length in out.core]
        return bodies.apply(to, name, out.dtype, loop + out.core, cuts, given, processes)

    if len(body.outputs) == 1:
        return [apply(body, body.outputs[0], operands)]
    ends = chunking.bounds(out.bytes for out in body.outputs)
    packed = apply(body, _Output(np.dtype(np.uint8), (ends[-1],)), operands)
    reads = _reads(loop, loop, packed.ndim)
    return [apply(None, out, [(packed[..., ends[i] : ends[i + 1]], reads)]) for i, out in enumerate(body.outputs)]
