"""The formats that Python's libraries read and write, for `troupe.load` and `troupe.save`."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from troupe import _engine
from troupe._array import Array
from troupe._chunked import chunking, hdf5, tiff
from troupe._chunked.sources import from_array


def _local(path: Any, kind: str) -> str:
    if "://" in (name := os.fsdecode(path)):
        raise ValueError(f"a {kind} file must be on a file system; open {name} with its own library, and give that to from_array")
    return name


def _refuse(kind: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise TypeError(f"a {kind} file has no use for {name!r}; leave it out")


def load(path: Any, kind: str, key: Any = None, *, raw: bool = False, **others: object) -> Array:
    _refuse(kind, **others)
    if kind == "TIFF":
        x = tiff.load(_local(path, kind), key)
    else:
        x = (hdf5.load_netcdf if kind == "netCDF" else hdf5.load_hdf5)(_local(path, kind), key, raw)
    return Array._of(x._buffer, x._layout)


def save(
    path: Any,
    kind: str,
    x: Any,
    chunks: int | Sequence[int] | None = None,
    like: Any = None,
    *,
    key: str | None = None,
    compress: bool | None = None,
    dims: Sequence[str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    **others: object,
) -> None:
    _refuse(kind, **others, **({"key": key} if kind == "TIFF" else {"like": like}))
    path, x = _local(path, kind), from_array(x)
    if dims is not None and len(dims) != x.ndim:
        raise ValueError(f"dims has {len(dims)} names for an array of {x.ndim} axes")
    with _replacing(path) as draft:
        if kind == "TIFF":
            tile = (chunks, chunks) if isinstance(chunks, int) else tuple(chunks or ())
            tiff.save(draft, x, tile or None, bool(compress), dims, attrs or {}, like and os.fsdecode(like))
            return
        # With a key, the file's other arrays stay.
        if exists := key is not None and os.path.exists(path):
            shutil.copyfile(path, draft)
        if compress and chunks is None and x.ndim and x.size:
            chunks = [each[0] for each in chunking.normalize("auto", x.shape, x.dtype, 1 << 20)]
        chunk = None if chunks is None else tuple(each[0] for each in chunking.normalize(chunks, x.shape))
        (hdf5.save_netcdf if kind == "netCDF" else hdf5.save_hdf5)(draft, x, key or "data", chunk, bool(compress), dims and list(dims), attrs or {}, exists)


@contextmanager
def _replacing(path: str) -> Iterator[str]:
    """A private place for a file that then takes the path, whole or not at all."""
    draft = _engine.request("stage", os.path.abspath(path), ())
    try:
        yield draft
    except BaseException:
        _engine.request("discard", draft, ())
        raise
    _engine.request("publish", draft, ())
