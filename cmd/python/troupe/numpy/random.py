"""numpy.random, whose large draws are made by the engine. A seed gives NumPy's numbers, and leaves NumPy's next state."""

from collections.abc import Callable
from typing import Any

import numpy.random as _real

from troupe import _engine, _routing, _session, _tables
from troupe._array import Array
from troupe._creation import count_of, is_large
from troupe._errors import UnsupportedError
from troupe._standins import stands_in_for

globals().update({name: v for name, v in vars(_real).items() if not name.startswith("_")})
__all__ = list(_real.__all__)

_AnyGenerator = _real.Generator | _real.RandomState


def _draw(generator: _AnyGenerator, real: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Lends the generator's state to the engine."""
    name, bits = real.__name__, generator._bit_generator  # type: ignore[union-attr]
    try:
        if type(bits) not in (_real.PCG64, _real.MT19937):
            raise UnsupportedError(f"the engine has no {type(bits).__name__}")
        with _engine.turn:
            if isinstance(generator, _real.RandomState):
                drawn, state = _engine.request("draw", name, (generator.get_state(legacy=False), *args), kwargs)
                generator.set_state(_plain(state))
            else:
                drawn, state = _engine.request("draw", name, (bits.state, *args), kwargs)
                bits.state = _plain(state)
        return drawn
    except (UnsupportedError, TypeError) as refusal:
        reason = str(refusal)
    return _routing.fall_back(f"numpy.random.{name}", real, (generator, *args), kwargs, reason)


def _plain(state: Any) -> Any:
    return {key: _plain(v) for key, v in state.items()} if isinstance(state, dict) else state.compute() if isinstance(state, Array) else state


def _method(real: Callable[..., Any], signature: str) -> Callable[..., Any]:
    parameters = [p.strip("?") for p in signature.strip("()").split(", ") if p != "self"]
    is_starred = "*size" in parameters
    position = parameters.index("size") if "size" in parameters else len(parameters)

    def method(self: _AnyGenerator, /, *args: Any, **kwargs: Any) -> Any:
        size = args or None if is_starred else args[position] if len(args) > position else kwargs.get("size") if kwargs else None
        if size is None:
            if not args or not issubclass(type(args[0]), Array):
                return real(self, *args, **kwargs) if kwargs else real(self, *args)
        elif type(size) is int and size * 8 < _session.lazy_from or _session.thread.nest or not is_large(count_of(size), kwargs.get("dtype")):
            return real(self, *args, **kwargs)
        return _draw(self, real, args, kwargs)

    method.__name__, method.__doc__ = real.__name__, real.__doc__
    return method


def _shuffle(real: Callable[..., Any]) -> Callable[..., Any]:
    # NumPy would take troupe's array for a list, and swap views of its rows.
    def shuffle(self: _AnyGenerator, x: Any, *args: Any, **kwargs: Any) -> None:
        if issubclass(type(x), Array):
            _draw(self, real, (x, *args), kwargs)
        else:
            real(self, x, *args, **kwargs)

    shuffle.__doc__ = real.__doc__
    return shuffle


class _AsReal(type):
    """Makes isinstance take NumPy's own generators for ours."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.__base__) if cls.__module__ == "numpy.random" and cls.__base__ else super().__instancecheck__(instance)


def _subclass(real: type, table: str) -> Any:
    members: dict[str, object] = {"__module__": "numpy.random", "__doc__": real.__doc__, "shuffle": _shuffle(vars(real)["shuffle"])}
    for name, signature in _tables.signatures()[table].items():
        if ("size" in signature or name == "permutation") and name in vars(real):
            members[name] = _method(vars(real)[name], signature)
    return _AsReal(real.__name__, (real,), members)


Generator = _subclass(_real.Generator, "numpy.random.Generator")
RandomState = _subclass(_real.RandomState, "numpy.random")


@stands_in_for(_real.default_rng, __name__)
def default_rng(seed: Any = None) -> Any:
    return seed if isinstance(seed, _real.Generator) else Generator(_real.default_rng(seed).bit_generator)


def _function(name: str) -> Callable[..., Any]:
    method, shared = vars(RandomState)[name], _real.mtrand._rand

    @stands_in_for(getattr(_real, name), __name__)
    def function(*args: Any, **kwargs: Any) -> Any:
        return method(shared, *args, **kwargs) if kwargs else method(shared, *args)

    return function


globals().update({name: _function(name) for name in vars(RandomState) if name in __all__})
