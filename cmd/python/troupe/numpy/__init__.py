"""NumPy's namespace, in which large arrays are troupe's. It is also a namespace of the Array API standard.

Nearly every name is NumPy's own object, which hands troupe's arrays over by NumPy's protocols. So small arrays cost
what they always did. Only the functions that make an array from nothing are replaced.
"""

import importlib as _importlib
import sys as _sys
import typing as _typing

import numpy as _numpy

from troupe import _creation, _files

if _typing.TYPE_CHECKING:  # the signatures are NumPy's
    from numpy import *

globals().update({name: v for name, v in vars(_numpy).items() if not name.startswith("_") and name not in ("random", "memmap")})
globals().update({f.__name__: f for f in vars(_creation).values() if getattr(f, "__module__", "") == __name__}, load=_files.load)
__all__ = list(_numpy.__all__)


def __getattr__(name: str) -> _typing.Any:
    home = _importlib.import_module("troupe._memmap") if name == "memmap" else _numpy
    member = _importlib.import_module("troupe.numpy.random") if name == "random" else getattr(home, name)
    globals()[name] = member
    return member


def __dir__() -> list[str]:
    return dir(_numpy)


_sys.modules[f"{__name__}.linalg"] = _numpy.linalg
_sys.modules[f"{__name__}.fft"] = _numpy.fft
