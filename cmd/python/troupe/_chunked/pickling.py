"""Turns a function into code for another process, and into a name under which a checkpoint may keep its tiles."""

from __future__ import annotations

import dis
import hashlib
import io
import sys
import threading
import types
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from troupe._callers import author_of
from troupe._chunked.extras import require

# What these packages compute depends only on their arguments and their versions, but for the names below.
_PURE = frozenset(
    "_frozen_importlib _frozen_importlib_external builtins abc bisect cloudpickle cmath collections copy copyreg dataclasses decimal enum fractions functools heapq itertools "
    "math numbers numpy operator _operator scipy skimage statistics troupe types typing".split()
)
# These reach files, entropy, or code that cannot be seen.
_IMPURE = frozenset(
    "open input eval exec compile globals vars getattr attrgetter methodcaller hash id __import__ __dict__ __globals__ __builtins__ "
    "load loadtxt genfromtxt fromfile fromregex memmap open_memmap DataSource datasets io imread ctypeslib "
    "random rvs random_noise datetime64".split()
)
_IMPURE_MODULES = frozenset({"io", "data", "datasets", "random"})
_pickling = threading.RLock()


def dumps(value: object) -> bytes:
    return pickled(value)[0]


def pickled(value: object) -> tuple[bytes, str | None]:
    """The code of a value, and a digest of all that it depends on, if that can be known."""
    cloudpickle = require("cloudpickle", "cluster", "to send a function to another process")
    own, packages, doubts = _own_modules(), set[str](), list[str]()
    own_names = {"__main__", *(module.__name__ for module in own)}

    def inspect(module: str | None, *names: str) -> None:
        doubts.extend(_IMPURE.intersection(names))
        if module and module not in own_names:
            package, *parts = module.split(".")
            packages.add(package)
            doubts.extend({package} - _PURE | _IMPURE_MODULES.intersection(parts))

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc,name-defined]
        def reducer_override(self, obj: Any) -> Any:
            if isinstance(obj, types.CodeType):
                inspect(None, *obj.co_names)
                # A module that is imported in the body is not pickled, so its code is not seen.
                imported = [step.argval for step in dis.get_instructions(obj) if step.opname == "IMPORT_NAME"]
                doubts.extend(name for name in imported if not name or name in own_names)
                for name in imported:
                    inspect(name)
            elif isinstance(obj, types.ModuleType):
                inspect(obj.__name__)
            elif callable(obj) and isinstance(name := getattr(obj, "__name__", None), str):
                inspect(getattr(obj, "__module__", None), name)
            else:
                inspect(type(obj).__module__, type(obj).__name__)
            return super().reducer_override(obj)

    file = io.BytesIO()
    with _pickling, _by_value(cloudpickle, own):
        Pickler(file).dump(value)
    code = file.getvalue()
    if doubts:
        return code, None
    versions = [sys.version, *(f"{name} {_version(name)}" for name in sorted(packages | {"numpy"}) if name not in sys.stdlib_module_names)]
    return code, hashlib.blake2b(code + "\n".join(versions).encode(), digest_size=20).hexdigest()


def _version(package: str) -> str:
    return str(getattr(__import__(package), "__version__", ""))


def _own_modules() -> list[types.ModuleType]:
    """The modules that are not installed: a worker lacks them, and an edit changes no version."""

    def is_own(name: str, module: object) -> bool:
        fields = vars(module) if isinstance(module, types.ModuleType) else {}
        file = fields.get("__file__")
        return fields.get("__name__") == name != "__main__" and isinstance(file, str) and file.endswith(".py") and author_of(file) == "user"

    return [module for name, module in list(sys.modules.items()) if is_own(name, module)]


@contextmanager
def _by_value(cloudpickle: Any, modules: list[types.ModuleType]) -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in modules if module.__name__ not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
