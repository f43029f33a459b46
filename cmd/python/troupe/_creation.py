"""NumPy's functions that make arrays from no array. Each asks first, and cheaply, whether the result is large."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from troupe import _routing, _session
from troupe._array import Array, adopt
from troupe._standins import stands_in_for

_WIDEST = 16


def is_large(count: Any, dtype: Any = None) -> bool:
    """Whether so many elements are for the engine. What is wrong is left for NumPy to refuse."""
    try:
        return bool(count * np.dtype(dtype).itemsize >= _session.lazy_from) and np.dtype(dtype).kind in "biufcmM"
    except (TypeError, ValueError):
        return False


def count_of(shape: Any) -> int:
    """The size of a shape, or -1 if it is none."""
    try:
        return math.prod(map(int, shape)) if isinstance(shape, tuple | list) or np.ndim(shape) else int(shape)
    except (TypeError, ValueError):
        return -1


def _filled(real: Callable[..., Any]) -> Callable[..., Any]:
    name = f"numpy.{real.__name__}"

    @stands_in_for(real)
    def create(shape: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
        kind = type(shape)
        try:
            if (shape if kind is int else math.prod(shape) if kind is tuple else math.inf) * _WIDEST < _session.lazy_from:
                return real(shape, dtype, *args, **kwargs) if args or kwargs else real(shape, dtype)
        except TypeError:
            pass  # NumPy says what is wrong
        if is_large(count_of(shape), dtype):
            return _routing.run(name, real, (shape, dtype, *args), kwargs)
        return real(shape, dtype, *args, **kwargs)

    return create


def _sized(real: Callable[..., Any], count: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose result has `count` of its arguments elements."""
    name = f"numpy.{real.__name__}"

    @stands_in_for(real)
    def create(*args: Any, **kwargs: Any) -> Any:
        try:
            elements = count(*args, **kwargs)
            is_for_engine = elements * _WIDEST >= _session.lazy_from and is_large(elements, kwargs.get("dtype"))
        except (TypeError, ValueError, ArithmeticError):
            return _adopted(real(*args, **kwargs))
        return _routing.run(name, real, args, kwargs) if is_for_engine else real(*args, **kwargs)

    return create


def _adopted(made: Any) -> Any:
    return adopt(made) if type(made) is np.ndarray else made


def _adopting(real: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that NumPy should run, since its operands or its file are in Python."""

    @stands_in_for(real)
    def create(*args: Any, **kwargs: Any) -> Any:
        return _adopted(real(*args, **kwargs))

    return create


def _converting(real: Callable[..., Any]) -> Callable[..., Any]:
    name = f"numpy.{real.__name__}"
    ndarray = np.ndarray

    @stands_in_for(real)
    def convert(*args: Any, **kwargs: Any) -> Any:
        first = given = args[0] if args else None
        while type(first) in (list, tuple) and first:
            first = first[0]
        if type(first) is not ndarray and issubclass(type(first), Array):
            if first is given and len(args) == 1 and not kwargs and real in (np.asarray, np.asanyarray):
                return given
            return _routing.run(name, real, args, kwargs)
        made = real(*args, **kwargs) if kwargs else real(*args)
        return made if made.nbytes < _session.lazy_from else _adopted(made)

    return convert


def _range_length(start: Any = 0, stop: Any = None, step: Any = None, *_: Any, **__: Any) -> Any:
    return max((start if stop is None else stop - start) / (1 if step is None else step), 0)


def _sample_count(start: Any, stop: Any, num: Any = 50, *_: Any, **__: Any) -> Any:
    return num


zeros, ones, empty = map(_filled, (np.zeros, np.ones, np.empty))
array, asarray, asanyarray = _converting(np.array), _converting(np.asarray), _converting(np.asanyarray)
ascontiguousarray, asfortranarray = _converting(np.ascontiguousarray), _converting(np.asfortranarray)
linspace, logspace, geomspace = (_sized(real, _sample_count) for real in (np.linspace, np.logspace, np.geomspace))
eye, tri = (_sized(real, lambda N, M=None, *_, **__: N * (N if M is None else M)) for real in (np.eye, np.tri))
identity = _sized(np.identity, lambda n, *_, **__: n * n)
arange = _sized(np.arange, _range_length)
full = _sized(np.full, lambda shape, *_, **__: count_of(shape))
indices = _sized(np.indices, lambda dimensions, *_, **__: count_of(dimensions))
meshgrid = _sized(np.meshgrid, lambda *xi, sparse=False, **_: (sum if sparse else math.prod)(map(np.size, xi)))
outer = _sized(np.outer, lambda a, b, out=None: np.size(a) * np.size(b))
tile = _sized(np.tile, lambda A, reps: np.size(A) * count_of(reps))
fromfile, fromiter, from_dlpack = _adopting(np.fromfile), _adopting(np.fromiter), _adopting(np.from_dlpack)
loadtxt, genfromtxt = _adopting(np.loadtxt), _adopting(np.genfromtxt)


@stands_in_for(np.fromfunction)
def fromfunction(function: Callable[..., Any], shape: Any, *, dtype: Any = float, like: None = None, **kwargs: Any) -> Any:
    return function(*indices(shape, dtype=dtype), **kwargs)
