"""Arrays that Python writes region by region."""

from __future__ import annotations

import itertools
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from troupe import _session
from troupe._array import Array
from troupe._chunked.array import ChunkedArray, foreign
from troupe._chunked.line import Block, Region
from troupe._chunked.sources import Lock, from_array, lock_for, own_chunks, unit_within, zarr_folder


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
    places: list[Any] = regions if isinstance(regions, list) else [regions] * len(sources)
    host, shared = _session.engine().host(), threading.Lock()
    pieces, described = [], []
    try:
        for x, target, region in zip(sources, targets, places, strict=True):
            folder = _zarr_folder(target, x.dtype)
            for piece, place, chunk, is_aligned in _pieces(from_array(x), target, region):
                pieces.append(piece)
                if folder and is_aligned:
                    described.append(("zarr", folder, [at.start for at in place]))
                else:
                    described.append(("body", secrets.token_hex(20), chunk))
                    host.keep(described[-1][1], _Writer(target, place, lock_for(target, lock, shared)))
        foreign("store", pieces, described)
    finally:
        for _, key, _ in described:
            host.forget(key)


def _zarr_folder(target: Any, dtype: np.dtype[Any]) -> str | None:
    """That of a Zarr array with zarr-python's default settings, which the engine writes several times as fast."""
    if (folder := zarr_folder(target)) is None or target.read_only or target.dtype != dtype or dtype.kind in "mM" or not target.ndim:
        return None
    codecs = [codec.to_dict() for codec in getattr(target.metadata, "codecs", ())]
    settings = {name: getattr(value, "value", value) for codec in codecs for name, value in codec.get("configuration", {}).items()}
    is_default = [codec["name"] for codec in codecs] == ["bytes", "zstd"] and settings.get("endian") != "big" and settings.get("level") == 0
    return folder if is_default and not getattr(getattr(target, "config", None), "write_empty_chunks", True) else None


def _pieces(x: ChunkedArray, target: Any, region: Region | None) -> Iterator[tuple[ChunkedArray, list[range], list[int], bool]]:
    """Cuts an array into a box of the target's whole chunks, and the margins around that."""
    place = [_range_of(part, length, target, axis) for axis, (part, length) in enumerate(itertools.zip_longest(region or (), x.shape))]
    own = own_chunks(target, to_write=True) if hasattr(target, "shape") else None
    if own is None:
        yield x, place, unit_within(x.chunks, x.dtype), False
        return
    inner = [_whole_chunks(at, size, length) for at, size, length in zip(place, own, target.shape, strict=True)]
    cuts = [sorted({0, part.start, part.stop, len(at)}) for at, part in zip(place, inner, strict=True)]
    for box in itertools.product(*(itertools.starmap(slice, itertools.pairwise(each)) for each in cuts)):
        yield x[(*box, ...)], [at[part] for at, part in zip(place, box, strict=True)], list(own), list(box) == inner


def _whole_chunks(at: range, size: int, length: int) -> slice:
    first = min(-at.start % size, len(at))
    return slice(first, len(at) if at.stop == length else max(len(at) - at.stop % size, first))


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
