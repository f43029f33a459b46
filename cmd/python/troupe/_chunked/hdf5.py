"""netCDF and HDF5 files, through netCDF4 and h5py."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from troupe._chunked.array import ChunkedArray
from troupe._chunked.bodies import is_supported
from troupe._chunked.extras import require
from troupe._chunked.sources import from_array, hdf5_lock
from troupe._chunked.targets import store


def load_netcdf(path: str, key: str | None, raw: bool) -> ChunkedArray:
    netcdf = require("netCDF4", "netcdf", "for netCDF files")
    with hdf5_lock():
        file = netcdf.Dataset(path)
        variables = dict(_variables(file, ""))
        coordinates = {name for name, each in variables.items() if each.dimensions == (each.name,)}
        variable = _pick(path, variables, key, coordinates)
        variable.set_auto_maskandscale(False)
        attrs = {name: variable.getncattr(name) for name in variable.ncattrs()}
    x = from_array(variable, name=path)
    return x if raw else _decoded(x, attrs)


def _variables(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, variable in group.variables.items():
        yield prefix + name, variable
    for name, inner in group.groups.items():
        yield from _variables(inner, f"{prefix}{name}/")


def load_hdf5(path: str, key: str | None, raw: bool) -> ChunkedArray:
    h5py = require("h5py", "hdf5", "for HDF5 files")
    datasets: dict[str, Any] = {}
    with hdf5_lock():
        file = h5py.File(path, "r")
        if key is not None and isinstance(file.get(key), h5py.Dataset):
            datasets[key.strip("/")] = file[key]
        else:
            file.visititems(lambda name, each: datasets.update({name: each}) if isinstance(each, h5py.Dataset) else None)
        dataset = _pick(path, datasets, key, {name for name, each in datasets.items() if each.is_scale})
        attrs = {name: dataset.attrs[name] for name in _PACKING if name in dataset.attrs}
    x = from_array(dataset, name=path)
    return x if raw else _decoded(x, attrs)


def _pick(path: str, arrays: Mapping[str, Any], key: str | None, coordinates: set[str]) -> Any:
    names = [name for name, each in arrays.items() if is_supported(each.dtype)]
    if key is None:
        if len(main := [name for name in names if name not in coordinates] or names) != 1:
            raise ValueError(f"{path} has {len(main)} arrays; give one as key: {', '.join(names)}")
        key = main[0]
    if key.strip("/") not in arrays:
        raise KeyError(f"{path} has no array {key!r}; it has: {', '.join(names)}")
    return arrays[key.strip("/")]


_PACKING = ("scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned")


def _decoded(x: ChunkedArray, attrs: Mapping[str, Any]) -> ChunkedArray:
    """Undoes the packing that the CF conventions describe."""
    missing = [value for name in ("_FillValue", "missing_value") for value in np.ravel(attrs.get(name, []))]
    scale, offset = (np.ravel(attrs[name])[0] if name in attrs else None for name in ("scale_factor", "add_offset"))
    if attrs.get("_Unsigned") in ("true", b"true") and x.dtype.kind == "i":
        x = x.astype(f"u{x.dtype.itemsize}")
        missing = list(np.array(missing).astype(x.dtype))
    if x.dtype.kind not in "iuf" or not missing and scale is None and offset is None:
        return x
    dtype = np.promote_types(x.dtype, "f4" if scale is None and offset is None else "f8")
    return unpacked(masked(x, missing, np.nan, dtype), scale, offset, dtype)


def masked(x: ChunkedArray, missing: Sequence[Any], instead: Any, dtype: np.dtype[Any]) -> ChunkedArray:
    """A cast of x with one value in place of some others."""
    x = x.astype(dtype)
    for value in missing:
        if not np.isnan(value):
            x = from_array(np.where(x == value, np.array(instead, dtype), x))
    return x


def unpacked(x: ChunkedArray, scale: Any, offset: Any, dtype: np.dtype[Any]) -> ChunkedArray:
    """A cast of x, scaled and shifted. Each step rounds to that dtype."""
    x = x.astype(dtype)
    x = x if scale is None else (x * scale).astype(dtype)
    return from_array(x if offset is None else (x + offset).astype(dtype))


def save_netcdf(
    draft: str, x: ChunkedArray, key: str, chunks: tuple[int, ...] | None, compress: bool, dims: Sequence[str] | None, attrs: Mapping[str, Any], exists: bool
) -> None:
    netcdf = require("netCDF4", "netcdf", "for netCDF files")
    if x.dtype.kind not in "iuf" or x.dtype == np.float16:
        raise TypeError(f"netCDF cannot hold {x.dtype}; cast the array, or save it with xarray")
    with netcdf.Dataset(draft, "a" if exists else "w") as file:
        group_name, _, name = key.strip("/").rpartition("/")
        group = file.createGroup(group_name) if group_name else file
        dims = dims or [f"{name}_dim_{axis}" for axis in range(x.ndim)]
        for dim, length in zip(dims, x.shape, strict=True):
            if dim not in group.dimensions:
                group.createDimension(dim, length)
            elif len(group.dimensions[dim]) != length:
                raise ValueError(f"the file's dimension {dim!r} has length {len(group.dimensions[dim])}, not {length}")
        attrs = dict(attrs)
        fill = attrs.pop("_FillValue", None)
        if name not in group.variables:
            group.createVariable(name, x.dtype, dims, zlib=compress, chunksizes=chunks, fill_value=fill)
        variable = group.variables[name]
        if (variable.dtype, variable.shape) != (x.dtype, x.shape):
            raise ValueError(f"netCDF cannot replace the variable {key!r} by one of another dtype or shape; save to a new file")
        # The old packing would be applied to the new values.
        if stale := [each for each in _PACKING if each in variable.ncattrs() and each not in attrs and each != "_FillValue"]:
            raise ValueError(f"the variable {key!r} is packed with {stale[0]}; save under another key")
        variable.set_auto_maskandscale(False)
        variable.setncatts(attrs)
        store(x, variable)


def save_hdf5(
    draft: str, x: ChunkedArray, key: str, chunks: tuple[int, ...] | None, compress: bool, dims: Sequence[str] | None, attrs: Mapping[str, Any], exists: bool
) -> None:
    h5py = require("h5py", "hdf5", "for HDF5 files")
    if x.dtype.kind in "mM":
        raise TypeError(f"HDF5 cannot hold {x.dtype}; cast the array to int64")
    with h5py.File(draft, "a" if exists else "w") as file:
        if isinstance(file.get(key), h5py.Dataset):
            del file[key]
        dataset = file.create_dataset(key, x.shape, x.dtype, chunks=chunks, compression="gzip" if compress else None)
        dataset.attrs.update(attrs)
        for dimension, label in zip(dataset.dims, dims or (), strict=False):
            dimension.label = label
        store(x, dataset)
