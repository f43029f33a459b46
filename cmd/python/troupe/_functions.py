"""The functions of the module troupe that scripts have too."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from troupe import _engine, _files
from troupe._array import Array

Path = str | os.PathLike[str]


def eager(*arrays: Any) -> Any:
    """Evaluates the arrays now, together, and keeps the results. It returns its argument, or a tuple of them."""
    for a in arrays:
        if isinstance(a, Array) and a._buffer.owner is not None and a._buffer.balance >= a._buffer.nbytes:
            _engine.move_to_engine(a._buffer)
        elif isinstance(a, Array) and not a._is_deferred:
            _engine.move_if_due_in_python(a._buffer)
    if lazy := [a for a in arrays if isinstance(a, Array) and a._buffer.owner is None]:
        _engine.call("troupe.eager", *lazy)
    return arrays[0] if len(arrays) == 1 else arrays


def _hinted(name: str, x: Any, *args: object) -> Any:
    if isinstance(x, Array) and x._buffer.owner is not None:
        _engine.move_to_engine(x._buffer)
    return _engine.call(name, x, *args) if isinstance(x, Array) and x._buffer.owner is None else x


def checkpoint(x: ArrayLike) -> Any:
    """Has every tile of `x` stored under --checkpoint, once it is computed."""
    return _hinted("troupe.checkpoint", x)


def retile(x: ArrayLike, tile: Sequence[int]) -> Any:
    """The same values in tiles of the given shape."""
    return _hinted("troupe.retile", x, tile)


_PYTHON_FORMATS = {"netCDF": (".nc", ".nc4", ".cdf"), "HDF5": (".h5", ".hdf5", ".he5"), "TIFF": (".tif", ".tiff", ".btf")}


def _python_format(path: object) -> str | None:
    """The format of a file that one of Python's libraries reads and writes, and not the engine."""
    name = os.fspath(path).lower() if isinstance(path, str | os.PathLike) else ""
    return next((kind for kind, endings in _PYTHON_FORMATS.items() if name.endswith(endings)), None)


def load(
    path: Path, key: str | None = None, *, strict: bool = False, raw: bool = False,
    columns: str | int | Sequence[str | int] | None = None, header: bool | None = None,
) -> Any:
    """The array in a file or a store of any format that troupe reads. Its values are read only as they are needed.

    `key` names a member. With `strict`, a missing Zarr chunk is an error. `raw` leaves packed values as they are
    stored. `columns` and `header` are for tables.
    """
    path = _files.located(path)
    if kind := _python_format(path):
        from troupe._chunked import formats

        return formats.load(path, kind, key, strict=strict, raw=raw, columns=columns, header=header)
    array = _engine.call("troupe.load", path, key, strict=strict, raw=raw, columns=columns, header=header)
    _files.watch(os.fspath(path))
    return array


def save(
    path: Path, x: ArrayLike, chunks: Sequence[int] | None = None, like: Array | Path | None = None, *, key: str | None = None,
    compress: bool | None = None, dims: Sequence[str] | None = None, attrs: Mapping[str, object] | None = None, zarr_format: int | None = None,
) -> None:
    """Writes the format that the extension names, whole or not at all. A volume has the geometry of `like`, or of the one that it came from."""
    if kind := _python_format(path):
        from troupe._chunked import formats

        formats.save(path, kind, x, chunks, like, key=key, compress=compress, dims=dims, attrs=attrs, zarr_format=zarr_format)
        return
    _engine.call(
        "troupe.save", _files.located(path), x, chunks, _files.located(like),
        key=key, compress=compress, dims=dims, attrs=attrs and dict(attrs), zarr_format=zarr_format,
    )


def spacing(volume: Array | Path) -> tuple[float, ...]:
    """The distance between a volume's voxels along each axis."""
    return tuple(_engine.call("troupe.spacing", _files.located(volume)))


def stencil(images: ArrayLike, filters: ArrayLike, stride: int = 1, padding: str = "same") -> Any:
    """Cross-correlates images (N, C, H, W) with filters (F, C, h, w). The padding is "same" or "valid"."""
    return _engine.call("troupe.stencil", images, filters, stride, padding)


def maxpool(images: ArrayLike, pool_size: int = 2, stride: int = 2) -> Any:
    """The maximum of each window of images (N, C, H, W), clipped at the far edges.

    >>> troupe.maxpool(numpy.arange(16.0).reshape(1, 1, 4, 4)).tolist()
    [[[[5.0, 7.0], [13.0, 15.0]]]]
    """
    return _engine.call("troupe.maxpool", images, pool_size, stride)


def dispatch(spec: Path, values: Mapping[str, object] | None = None, /, **options: object) -> dict[str, Any]:
    """Runs a containerised model on arrays or files, and returns its outputs by name."""

    def locate(v: object) -> object:
        return _files.located(v) if isinstance(v, str) and os.path.isfile(v) else v

    given = values and {name: locate(v) for name, v in values.items()}
    return dict(_engine.call("troupe.dispatch", locate(spec), given, **{name: locate(v) for name, v in options.items()}))
