"""TIFF files, OME-TIFF and GeoTIFF among them, through tifffile."""

from __future__ import annotations

import itertools
import math
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from troupe._chunked.array import ChunkedArray
from troupe._chunked.extras import require
from troupe._chunked.line import Block, Region
from troupe._chunked.sources import from_array, source
from troupe._chunked.targets import store

# These place a GeoTIFF on the earth.
_GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737)


def load(path: str, key: str | int | None) -> ChunkedArray:
    """One series of a file: the first, or that of a number or a name."""
    tifffile = require("tifffile", "tiff", "for TIFF files")
    reader = _Pages(tifffile.TiffFile(path), key)
    series = reader.series
    if series.dataoffset is not None:  # which is so for a large ImageJ stack, that lists only its first page
        mapped = np.memmap(series.parent.filehandle.path, series.parent.byteorder + series.dtype.char, "r", series.dataoffset, series.shape)
        return from_array(mapped, name=path)
    return from_array(source(reader.read, reader.shape, series.dtype, reader.chunk, path).reshape(series.shape))


class _Pages:
    """A series as an array of pages, separate samples, depth, rows, columns and samples. Its chunks are strips or tiles."""

    def __init__(self, file: Any, key: str | int | None) -> None:
        self._file, self._lock = file, threading.Lock()
        names = [each.name for each in file.series]
        index = names.index(key) if key in names else int(key or 0) if str(key or 0).isdigit() else len(names)
        if index >= len(names):
            raise KeyError(f"{file.filename} has no series {key!r}; it has {len(names)}: {names}")
        self.series = file.series[index]
        first = self._first = self.series.keyframe
        self.shape = (len(self.series), *first.shaped)
        box = (first.tiledepth, first.tilelength, first.tilewidth) if first.is_tiled else (1, first.rowsperstrip, first.imagewidth)
        self.chunk = (1, 1, *(max(min(each, length), 1) for each, length in zip(box, first.shaped[1:4], strict=True)), first.shaped[4])
        self._counts = [math.ceil(length / each) for length, each in zip(self.shape, self.chunk, strict=True)]

    def __del__(self) -> None:
        self._file.close()

    def read(self, region: Region) -> Block:
        block = np.full([part.stop - part.start for part in region], self._first.nodata, self.series.dtype)
        spans = (range(part.start // each, math.ceil(part.stop / each)) for part, each in zip(region, self.chunk, strict=True))
        for position in itertools.product(*spans):
            segment = self._segment(position[0], int(np.ravel_multi_index(position[1:], self._counts[1:])))
            if segment is not None:
                into, taken = [], []
                for part, index, each in zip(region, position, self.chunk, strict=True):
                    lo, hi = max(part.start, index * each), min(part.stop, (index + 1) * each)
                    into.append(slice(lo - part.start, hi - part.start))
                    taken.append(slice(lo - index * each, hi - index * each))
                block[tuple(into)] = segment[None, None][tuple(taken)]
        return block

    def _segment(self, page_index: int, index: int) -> Block | None:
        with self._lock:
            page = self.series[page_index]
            if page is None or not page.databytecounts[index]:
                return None
            handle = page.parent.filehandle
            was_closed = handle.closed  # as the other files of an OME set are
            handle.open()
            try:
                handle.seek(page.dataoffsets[index])
                data = handle.read(page.databytecounts[index])
                decode = page.keyframe.decode
            finally:
                if was_closed:
                    handle.close()
        segment: Block = decode(data, index, jpegtables=page.jpegtables, jpegheader=page.keyframe.jpegheader)[0]
        return segment


def save(
    draft: str, x: ChunkedArray, chunks: tuple[int, ...] | None, compress: bool, dims: Sequence[str] | None, attrs: Mapping[str, Any], like: str | None
) -> None:
    tifffile = require("tifffile", "tiff", "for TIFF files")
    if x.ndim < 2 or not x.size or x.dtype.kind not in "iufc":
        raise ValueError(f"a TIFF holds numbers along two or more axes, not {x.dtype} {x.shape}")
    axes = "".join(dims or ()).upper()
    is_colour = axes.endswith("S") if axes else x.ndim > 2 and x.shape[-1] in (3, 4) and x.dtype == np.uint8
    options = {
        "metadata": dict(attrs) | ({"axes": axes} if axes else {}),
        "photometric": "rgb" if is_colour else "minisblack",
        "bigtiff": x.nbytes > 2**32 - 2**25,
        "extratags": _placement(tifffile, like, x.shape[-3:-1] if is_colour else x.shape[-2:]) if like else (),
    }
    if not compress and chunks is None:
        offset, _ = tifffile.imwrite(draft, shape=x.shape, dtype=x.dtype, returnoffset=True, **options)
        _fill(draft, offset, x, "r+")
        return
    # Compressed pieces must be written in order, so the array first goes to a plain file.
    plain = _fill(draft + ".plain", 0, x, "w+")
    try:
        tile = chunks and (chunks[-3:-1] if is_colour and len(chunks) > 2 else chunks[-2:])
        tifffile.imwrite(draft, plain, compression="zlib" if compress else None, tile=tile, **options)
    finally:
        del plain
        os.remove(draft + ".plain")


def _fill(path: str, offset: int, x: ChunkedArray, mode: Any) -> Block:
    mapped = np.memmap(path, x.dtype, mode, offset, x.shape)
    if hasattr(os, "posix_fallocate"):  # a full disk would else end the process
        with open(path, "r+b") as file:
            os.posix_fallocate(file.fileno(), offset, x.nbytes)
    store(x, mapped, lock=False)
    mapped.flush()
    return mapped


def _placement(tifffile: Any, like: str, shape: tuple[int, ...]) -> list[tuple[Any, ...]]:
    with tifffile.TiffFile(like) as file:
        page = file.pages.first
        if not page.is_geotiff or (page.imagelength, page.imagewidth) != shape:
            raise ValueError(f"like must name a GeoTIFF of {shape[0]} rows and {shape[1]} columns, and {like} is none")
        return [(tag.code, tag.dtype, tag.count, tag.value, True) for code in _GEO_TAGS if (tag := page.tags.get(code))]
