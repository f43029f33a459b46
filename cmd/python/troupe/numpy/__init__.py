"""NumPy's namespace, in which large arrays are troupe's. It is also a namespace of the Array API standard.

Nearly every name is NumPy's own object, which hands troupe's arrays over by NumPy's protocols. So small arrays cost
what they always did. Only the functions that make an array from nothing are replaced.
"""

import importlib as _importlib
import sys as _sys
from typing import Any as _Any

import numpy as _numpy

globals().update({name: v for name, v in vars(_numpy).items() if not name.startswith("_") and name != "random"})

from troupe._creation import (
    arange,
    array,
    asanyarray,
    asarray,
    ascontiguousarray,
    asfortranarray,
    empty,
    eye,
    from_dlpack,
    fromfile,
    fromfunction,
    fromiter,
    full,
    genfromtxt,
    geomspace,
    identity,
    indices,
    linspace,
    loadtxt,
    logspace,
    meshgrid,
    ones,
    outer,
    tile,
    tri,
    zeros,
)
from troupe._files import load

__all__ = list(_numpy.__all__)


def __getattr__(name: str) -> _Any:
    member = _importlib.import_module("troupe.numpy.random") if name == "random" else getattr(_numpy, name)
    globals()[name] = member
    return member


def __dir__() -> list[str]:
    return dir(_numpy)


_sys.modules[f"{__name__}.linalg"] = _numpy.linalg
_sys.modules[f"{__name__}.fft"] = _numpy.fft
