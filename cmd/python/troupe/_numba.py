"""Lets Numba compile functions that use troupe.numpy, and lets those take troupe's arrays."""

from types import FunctionType
from typing import Any

from troupe import _routing, _standins


def adapt() -> None:
    """Numba calls this through an entry point, before it first compiles."""
    from numba.core.registry import CPUDispatcher, cpu_target
    from numba.extending import typeof_impl

    type_function = typeof_impl.dispatch(FunctionType)

    def type_stand_in(function: FunctionType, context: object) -> Any:
        real = _standins.REPLACED.get(function)
        return cpu_target.typing_context.resolve_value_type(real) if real else type_function(function, context)

    typeof_impl.register(FunctionType, type_stand_in)
    call = CPUDispatcher.__call__

    def call_with_memory(dispatcher: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _routing.arrays_in((*args, *kwargs.values())):
            return _routing.on_numpy(dispatcher.__name__, call, (dispatcher, *args), kwargs)
        return call(dispatcher, *args, **kwargs)

    CPUDispatcher.__call__ = call_with_memory
