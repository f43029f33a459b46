"""Gives troupe's array an operator, a method or an attribute for each of NumPy's."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from troupe import _routing, _tables
from troupe._array import Array, overrides_ufuncs


def _operator(ufunc: np.ufunc, real: Callable[..., Any], form: str) -> Callable[..., Any]:
    name = f"numpy.{ufunc.__name__}"

    def in_place(x: Any, y: Any, out: Any) -> Any:
        return real(x, y)

    def method(self: Array, other: Any) -> Any:
        inputs = (other, self) if form == "r" else (self, other)
        # An operand that the engine does not take meets NumPy's array, which knows when to give way to it.
        if self._is_deferred and form != "i" and overrides_ufuncs(other):
            return NotImplemented
        return _routing.run(name, in_place, inputs, {"out": self}) if form == "i" else _routing.run(name, real, inputs, {})

    return method


def _unary(ufunc: np.ufunc) -> Callable[..., Any]:
    return lambda self: _routing.run(f"numpy.{ufunc.__name__}", ufunc, (self,), {})


def _method(name: str) -> Callable[..., Any]:
    real = getattr(np.ndarray, name)

    def method(self: Array, /, *args: Any, **kwargs: Any) -> Any:
        return _routing.run(f".{name}", real, (self, *args), kwargs, known=_tables.has(f".{name}"))

    method.__name__, method.__qualname__, method.__doc__ = name, f"Array.{name}", real.__doc__
    return method


def _attribute(name: str) -> property:
    def get(self: Array) -> Any:
        return _routing.run(name, operator.attrgetter(name), (self,), {}, "attribute", known=name in ("T", "mT", "real", "imag"))

    def assign(self: Array, value: Any) -> None:
        if name in ("real", "imag"):
            get(self)[...] = value
        else:
            _routing.on_numpy(name, lambda a, v: setattr(a, name, v), (self, value), {})

    return property(get, assign, doc=getattr(np.ndarray, name).__doc__)


def complete() -> None:
    arithmetic = {
        "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "floordiv": np.floor_divide, "mod": np.remainder,
        "pow": np.power, "matmul": np.matmul, "lshift": np.left_shift, "rshift": np.right_shift,
        "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    }
    for word, ufunc in arithmetic.items():
        for form in ("", "r", "i"):
            setattr(Array, f"__{form}{word}__", _operator(ufunc, getattr(operator, f"__{form.strip('r')}{word}__"), form))
    for form in ("", "r"):
        setattr(Array, f"__{form}divmod__", _operator(np.divmod, divmod, form))
    for word, ufunc in {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}.items():
        setattr(Array, f"__{word}__", _operator(ufunc, getattr(operator, word), ""))
    for word, ufunc in {"neg": np.negative, "pos": np.positive, "invert": np.invert, "abs": np.absolute}.items():
        setattr(Array, f"__{word}__", _unary(ufunc))
    for name, member in vars(np.ndarray).items():
        if not name.startswith("_") and name not in vars(Array):
            setattr(Array, name, _method(name) if callable(member) else _attribute(name))
