"""Gives the user's own modules troupe.numpy for numpy. Installed packages keep the real one."""

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from types import BuiltinFunctionType, ModuleType

from troupe import _callers, _session, _standins

_real_import = builtins.__import__
_WATCHED = ("numpy", "torch", *_standins.ROUTED)


def _import(
    name: str, globals: Mapping[str, object] | None = None, locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] | None = (), level: int = 0,
) -> ModuleType:
    module = _real_import(name, globals, locals, fromlist or (), level)
    if level or not name.startswith(_WATCHED):
        return module
    # Compiled code imports under its caller's frame, with other globals or with a list for the names.
    frame = sys._getframe(1)
    if globals is not frame.f_globals or isinstance(fromlist, list) or _callers.author_at(frame) != "user":
        return module
    if module.__name__ in ("numpy", "numpy.random"):
        return importlib.import_module(f"troupe.{module.__name__}")
    # PyTorch's compilers must see its real module, and only this function insists on NumPy's arrays.
    if module.__name__ == "torch" and isinstance(real := vars(module).get("from_numpy"), BuiltinFunctionType):
        vars(module)["from_numpy"] = _standins.RoutedFunction("torch.from_numpy", real)
    return _standins.routed(module)


def stand_in() -> None:
    builtins.__import__, _session.is_standing_in = _import, True


def stand_down() -> None:
    builtins.__import__, _session.is_standing_in = _real_import, False
