"""Modules and functions that take the place of NumPy's, and of those that insist on its arrays."""

import functools
import importlib
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeVar

from troupe import _routing, _tables

F = TypeVar("F", bound=Callable[..., Any])

# The engine has some of SciPy. The others pass their arguments to compiled code as they are.
ROUTED = ("scipy", "skimage", "cv2")
# Each function that stands in for one of NumPy's, with that one.
REPLACED: dict[Callable[..., Any], Callable[..., Any]] = {}


def stands_in_for(real: Callable[..., Any], module: str = "troupe.numpy") -> Callable[[F], F]:
    def name_after(function: F) -> F:
        functools.update_wrapper(function, real, ("__name__", "__doc__"), ())
        function.__module__, function.__qualname__ = module, real.__name__  # where pickle finds it
        REPLACED[function] = real
        return function

    return name_after


class RoutedFunction:
    """A package's, which gives troupe's arrays to the engine if that has the function, and converts them if not."""

    def __init__(self, name: str, real: Callable[..., Any]) -> None:
        functools.update_wrapper(self, real)
        self._name, self._real = name, real

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not _routing.arrays_in((*args, *kwargs.values())):
            return self._real(*args, **kwargs)
        if not self._name.startswith("scipy."):
            return _routing.on_numpy(self._name, self._real, args, kwargs, adopts=False)
        return _routing.run(self._name, self._real, args, kwargs, known=_tables.has(self._name))

    def __reduce__(self) -> tuple[Any, ...]:
        return RoutedFunction, (self._name, self._real)

    def __repr__(self) -> str:
        return repr(self._real)


class RoutedModule(ModuleType):
    """One of a routed package's, as the user's code sees it."""

    __slots__ = ("_real",)
    _real: ModuleType

    def __init__(self, real: ModuleType) -> None:
        super().__init__(real.__name__, real.__doc__)
        object.__setattr__(self, "_real", real)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._real, name)
        is_function = isinstance(member, FunctionType | BuiltinFunctionType) or _tables.has(f"{self.__name__}.{name}") and not hasattr(member, "nin")
        if isinstance(member, ModuleType):
            member = routed(member)
        elif is_function and not name.startswith("_"):
            member = RoutedFunction(f"{self.__name__}.{name}", member)
        vars(self)[name] = member
        return member

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._real, name, value)
        vars(self).pop(name, None)

    def __dir__(self) -> list[str]:
        return dir(self._real)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__name__,)


@functools.cache
def routed(real: ModuleType) -> ModuleType:
    return RoutedModule(real) if real.__name__.partition(".")[0] in ROUTED else real
