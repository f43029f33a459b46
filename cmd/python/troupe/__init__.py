"""NumPy's arrays on tiles: faster, inside a memory budget, and resumable.

Run a program unchanged with `python -m troupe analysis.py`, write `import troupe.numpy as np`, or begin a notebook with
`%load_ext troupe`. Arrays from a few megabytes up are then troupe's, and smaller ones stay NumPy's own.
"""

import importlib
import sys
from typing import TYPE_CHECKING

# The array comes first, since the modules behind it refer to each other.
from troupe._array import Array, compute  # isort: skip
from troupe import _imports, _members, _session, numpy
from troupe._errors import EngineError, UnsupportedError
from troupe._functions import checkpoint, dispatch, eager, load, maxpool, retile, save, spacing, stencil
from troupe._session import configure

if TYPE_CHECKING:
    from troupe._chunked.array import ChunkedArray
    from troupe._chunked.blocks import map_blocks, map_overlap
    from troupe._chunked.gufunc import apply_gufunc
    from troupe._chunked.sources import from_array
    from troupe._chunked.targets import store

__all__ = [
    "Array",
    "ChunkedArray",
    "EngineError",
    "UnsupportedError",
    "apply_gufunc",
    "checkpoint",
    "compute",
    "configure",
    "dispatch",
    "eager",
    "from_array",
    "load",
    "map_blocks",
    "map_overlap",
    "maxpool",
    "numpy",
    "retile",
    "save",
    "spacing",
    "stencil",
    "store",
]

# These are imported at their first use.
_CHUNKED = {
    "ChunkedArray": "array", "apply_gufunc": "gufunc", "from_array": "sources", "map_blocks": "blocks", "map_overlap": "blocks", "store": "targets",
}


def __getattr__(name: str) -> object:
    if name not in _CHUNKED:
        raise AttributeError(f"module 'troupe' has no attribute {name!r}")
    return getattr(importlib.import_module(f"troupe._chunked.{_CHUNKED[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_CHUNKED})


def load_ipython_extension(shell: object) -> None:
    """`%load_ext troupe`: from now on the cells get troupe.numpy for numpy, also under the names that they have already given it."""
    _imports.stand_in()
    names = getattr(shell, "user_ns", {})
    names.update({name: numpy for name, v in names.items() if v is sys.modules["numpy"]})


def unload_ipython_extension(shell: object) -> None:
    _imports.stand_down()


_members.complete()
if sys.argv[:1] != ["-m"] or "troupe" not in sys.orig_argv:  # python -m troupe starts the engine with its own flags
    _session.start_if_set_by_environment()
