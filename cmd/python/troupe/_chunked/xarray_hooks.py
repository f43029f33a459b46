"""The few places where xarray takes any chunked array but Dask's for one in memory.

Each hook replaces one name, and passes all that is not troupe's to what was there.
"""

from __future__ import annotations

import functools
import importlib
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from troupe._chunked.array import ChunkedArray
from troupe._chunked.gufunc import apply_gufunc


def _keep_from_flox(suits_flox: Callable[..., bool], obj: Any) -> bool:
    """xarray then reduces group by group, which stays lazy."""
    variables = obj.variables.values() if hasattr(obj, "data_vars") else [obj.variable]
    return not any(isinstance(variable._data, ChunkedArray) for variable in variables) and suits_flox(obj)


def _as_dask(is_dask: Callable[..., bool], x: Any) -> bool:
    """For the places whose path for Dask asks only what a chunk manager gives."""
    return isinstance(x, ChunkedArray) or is_dask(x)


def _as_dask_scalar(is_dask: Callable[..., bool], x: Any) -> bool:
    return x.ndim == 0 if isinstance(x, ChunkedArray) else is_dask(x)


def _pick_points(original: Callable[..., Any], adapter: Any, indexer: Any) -> Any:
    from xarray.core.nputils import NumpyVIndexAdapter

    return NumpyVIndexAdapter(adapter.array)[indexer.tuple] if isinstance(adapter.array, ChunkedArray) else original(adapter, indexer)


def _set_points(original: Callable[..., Any], adapter: Any, indexer: Any, value: Any) -> None:
    from xarray.core.nputils import NumpyVIndexAdapter

    if isinstance(adapter.array, ChunkedArray):
        NumpyVIndexAdapter(adapter.array)[indexer.tuple] = value
    else:
        original(adapter, indexer, value)


def _allow_rechunk(original: Callable[..., Any], func: Any, *args: Any, dask_gufunc_kwargs: Any = None, **options: Any) -> Any:
    """A function gets its core axes whole in any case."""
    if any(isinstance(getattr(arg, "_data", arg), ChunkedArray) for arg in args):
        dask_gufunc_kwargs = {"allow_rechunk": True} | (dask_gufunc_kwargs or {})
    return original(func, *args, dask_gufunc_kwargs=dask_gufunc_kwargs, **options)


def _least_squares(original: Callable[..., Any], lhs: Any, rhs: Any, rcond: float | None = None, skipna: bool = False) -> Any:
    if not isinstance(rhs, ChunkedArray):
        return original(lhs, rhs, rcond=rcond, skipna=skipna)
    if skipna:
        fit = functools.partial(_fit_lanes, lhs, rcond)
        return apply_gufunc(fit, "(n)->(k),()", rhs, axes=[0, 0, ()], output_dtypes=[float, float], output_sizes={"k": lhs.shape[1]})
    # The solution is linear in the data, so it takes one pass in any order.
    solver, rank = np.linalg.pinv(lhs, rtol=rcond), np.linalg.matrix_rank(lhs, rtol=rcond)  # type: ignore[arg-type]
    if rank < lhs.shape[1]:
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    spread = (..., *[None] * (rhs.ndim - 1))
    coefficients = [(row[spread] * rhs).sum(axis=0, keepdims=True) for row in solver]
    misfit = rhs - sum(column[spread] * each for column, each in zip(lhs.T, coefficients, strict=True))
    residuals = (abs(misfit) ** 2).sum(axis=0)
    return np.concatenate(coefficients), residuals if rank == lhs.shape[1] < len(lhs) else residuals * np.nan


def _fit_lanes(lhs: Any, rcond: float | None, lanes: Any) -> tuple[Any, Any]:
    from xarray.core.nputils import least_squares

    coefficients, residuals = least_squares(lhs, lanes.reshape(-1, len(lhs)).T, rcond=rcond, skipna=True)
    return coefficients.T.reshape(*lanes.shape[:-1], -1), residuals.reshape(lanes.shape[:-1])


def _fill_forward(original: Callable[..., Any], array: Any, n: int | None, axis: int, **options: Any) -> Any:
    if not isinstance(array, ChunkedArray):
        return original(array, n, axis, **options)
    return apply_gufunc(_filled, "(n)->(n)", array, axis=axis, output_dtypes=array.dtype, limit=n)


def _filled(lanes: Any, limit: int | None) -> Any:
    here = np.arange(lanes.shape[-1])
    last = np.maximum.accumulate(np.where(np.isnan(lanes), 0, here), axis=-1)
    return np.take_along_axis(lanes, last if limit is None else np.where(here - last <= limit, last, here), axis=-1)


def is_quantile(func: object) -> bool:
    """Without Dask, xarray hands its quantile over as a function on blocks, though it takes any array."""
    inner = getattr(func, "func", func)
    return (getattr(inner, "__module__", ""), getattr(inner, "__qualname__", "")) == ("xarray.core.variable", "Variable.quantile.<locals>._wrapper")


_HOOKS: list[tuple[str, str, Callable[..., Any]]] = [
    ("xarray.core._aggregations", "contains_only_chunked_or_numpy", _keep_from_flox),
    ("xarray.core.groupby", "contains_only_chunked_or_numpy", _keep_from_flox),
    ("xarray.core.accessor_dt", "is_duck_dask_array", _as_dask),
    ("xarray.computation.fit", "is_duck_dask_array", _as_dask),
    ("xarray.computation.weighted", "is_duck_dask_array", _as_dask),
    ("xarray.core.variable", "is_0d_dask_array", _as_dask_scalar),
    ("xarray.core.indexing", "ArrayApiIndexingAdapter._vindex_get", _pick_points),
    ("xarray.core.indexing", "ArrayApiIndexingAdapter._vindex_set", _set_points),
    ("xarray.computation.apply_ufunc", "apply_variable_ufunc", _allow_rechunk),
    ("xarray.computation.fit", "least_squares", _least_squares),
    ("xarray.core.duck_array_ops", "push", _fill_forward),
]


@functools.cache
def install() -> None:
    for module, path, hook in _HOOKS:
        *owners, name = path.split(".")
        try:
            owner = functools.reduce(getattr, owners, importlib.import_module(module))
            setattr(owner, name, _hooked(getattr(owner, name), hook))
        except (ImportError, AttributeError):
            warnings.warn(f"this xarray has no {module}.{path}, so some operations may load troupe's arrays whole", stacklevel=2)


def _hooked(original: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def hooked(*args: Any, **kwargs: Any) -> Any:
        return hook(original, *args, **kwargs)

    return hooked
