"""Chunks as Dask spells them: a tuple of lengths for each axis.

They say which blocks a function gets and how an output is cut. The planner chooses its own tiles for all else.
"""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

Chunks: TypeAlias = tuple[tuple[int, ...], ...]
AxisSpec: TypeAlias = int | str | Sequence[int] | None
ChunkSpec: TypeAlias = AxisSpec | Sequence[AxisSpec] | Mapping[int, AxisSpec]

# "auto" is the size of the planner's largest tile.
AUTO_BYTES = 8 << 20


def regular(length: int, chunk: int) -> tuple[int, ...]:
    whole, rest = divmod(length, max(chunk, 1))
    return (max(chunk, 1),) * whole + ((rest,) if rest or not whole else ())


def is_regular(lengths: tuple[int, ...]) -> bool:
    return lengths == regular(sum(lengths), lengths[0])


def bounds(lengths: Iterable[int]) -> list[int]:
    return [0, *itertools.accumulate(lengths)]


def between(cuts: Iterable[int]) -> tuple[int, ...]:
    """The lengths from each cut to the next."""
    return tuple(hi - lo for lo, hi in itertools.pairwise(sorted(set(cuts)))) or (0,)


def refined(several: Iterable[tuple[int, ...]]) -> tuple[int, ...]:
    """The chunks of one axis that have the cuts of all."""
    distinct = set(several)
    return distinct.pop() if len(distinct) == 1 else between(cut for lengths in distinct for cut in bounds(lengths))


def normalize(
    chunks: ChunkSpec,
    shape: tuple[int, ...],
    dtype: DTypeLike | None = None,
    limit: int | None = None,
    previous: Sequence[int | Sequence[int]] | None = None,
) -> Chunks:
    """Spells chunks out. An automatic length is a multiple of the previous one, and the last axes grow first."""
    specs = for_each_axis(chunks, len(shape))
    automatic = [axis for axis, spec in enumerate(specs) if isinstance(spec, str)]
    sizes = {_bytes_of(spec) for spec in specs if isinstance(spec, str) and spec != "auto"}
    units = [max(np.max(unit).item(), 1) for unit in previous or [1] * len(shape)]
    lengths = [_spelt_out(units[axis] if isinstance(spec, str) else spec, shape[axis], axis) for axis, spec in enumerate(specs)]
    for axis in reversed(automatic):
        held = math.prod(max(*each, 1) for each in lengths) * max(np.dtype(dtype).itemsize, 1)
        lengths[axis] = regular(shape[axis], lengths[axis][0] * max(min(sizes or {limit or AUTO_BYTES}) // held, 1))
    return tuple(lengths)


def for_each_axis(chunks: ChunkSpec, rank: int) -> list[Any]:
    if isinstance(chunks, Mapping):
        by_axis = {np.lib.array_utils.normalize_axis_index(axis, rank): spec for axis, spec in chunks.items()}
        return [by_axis.get(axis) for axis in range(rank)]
    if chunks is None or isinstance(chunks, str | numbers.Number):
        return [chunks] * rank
    specs = list(chunks)  # type: ignore[arg-type]
    if rank == 1 and len(specs) > 1 and all(isinstance(spec, numbers.Number) for spec in specs):
        return [specs]
    if len(specs) != rank and rank:
        raise ValueError(f"chunks {chunks!r} do not suit an array of {rank} axes")
    return specs[:rank]


def _spelt_out(spec: Any, length: int, axis: int) -> tuple[int, ...]:
    if spec is None or isinstance(spec, int | float | np.number) and spec == -1:
        return (length,)
    if isinstance(spec, numbers.Real):
        if spec != int(spec) or int(spec) < 1 and length:  # type: ignore[call-overload]
            raise ValueError(f"a chunk's length must be a whole number above 0, or -1 for the whole axis, not {spec!r}")
        return regular(length, int(spec))  # type: ignore[call-overload]
    lengths = tuple(map(int, spec))
    if sum(lengths) != length or min(lengths, default=0) < 0:
        raise ValueError(f"chunks {lengths} do not add up to the length {length} of axis {axis}")
    return tuple(filter(None, lengths)) or (0,)


def _bytes_of(size: str) -> int:
    found = re.fullmatch(r"([\d.]+) ?([kmgt]?)(i?)b?", size.lower())
    if not found:
        raise ValueError(f"chunks must be 'auto' or a size such as '16MiB', not {size!r}")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " "))
