"""Chooses who computes a call: the engine, or NumPy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from troupe import _array, _callers, _engine, _session
from troupe._errors import UnsupportedError
from troupe._memory import Buffer, gain_of, is_basic

# These give views, or change their first operand, so a copy of it would not do.
_IN_PLACE = frozenset("""
    getitem setitem T mT real imag transpose permute_dims matrix_transpose reshape ravel squeeze swapaxes moveaxis expand_dims flip fliplr flipud
    rot90 diagonal broadcast_to broadcast_arrays atleast_1d atleast_2d atleast_3d split array_split hsplit vsplit dsplit unstack
    sliding_window_view as_strided asarray ascontiguousarray asfortranarray einsum shares_memory may_share_memory real_if_close trim_zeros
""".split())
# These gain more in the engine than a copy of their operands costs.
_HEAVY = ("scipy.", "numpy.fft.", "troupe.")
_PRODUCTS = frozenset({"numpy.matmul", "numpy.dot", ".dot", "numpy.inner", "numpy.matvec", "numpy.vecmat"})
# These read or write only as many elements of a table as their operand at some position asks for.
_LOOKUPS = {"interp": 0} | dict.fromkeys("take take_along_axis searchsorted trace diag item put put_along_axis fill_diagonal at".split(), 1)
_QUIET = frozenset({"ignore", "warn"})


def _is_in_place(name: str) -> bool:
    return name.rpartition(".")[2] in _IN_PLACE


def arrays_in(values: Iterable[object]) -> "list[_array.Array]":
    found = []
    for v in values:
        if isinstance(v, _array.Array):
            found.append(v)
        elif isinstance(v, list | tuple):
            found += arrays_in(v)
    return found


def _mapped(v: Any, convert: Callable[[Any], Any]) -> Any:
    """Converts what is in lists and tuples. One in which nothing changes stays the same object."""
    if not isinstance(v, list | tuple):
        return convert(v)
    items = [_mapped(item, convert) for item in v]
    if all(new is old for new, old in zip(items, v, strict=True)) or not (type(v) in (list, tuple) or hasattr(v, "_make")):
        return v
    return getattr(v, "_make", type(v))(items)


def run(name: str, real: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], op: str = "call", known: bool = True) -> Any:
    """Calls the engine's function of that name if there is one and the operands are there, and otherwise the real one."""
    operands = (*args, *kwargs.values())
    arrays = arrays_in(operands)
    if not arrays and _session.thread.nest:
        return real(*args, **kwargs)
    is_deferred = any(a._is_deferred for a in arrays)
    # A package that was not written for troupe may pass its results to compiled code.
    for_library = _session.is_standing_in and not is_deferred and _callers.is_library_calling()
    if arrays and not is_deferred and _stays_in_python(name or op, operands, arrays, for_library):
        result = on_numpy(name or op, real, args, kwargs, not for_library)
        if not for_library:
            _count_use(name or op, operands, arrays, result)
        return result
    try:
        if not known:
            raise UnsupportedError("the engine lacks it")
        if op == "call" and not is_deferred and arrays and not _QUIET.issuperset(np.geterr().values()) and not _is_in_place(name):
            raise UnsupportedError("np.errstate asks about floating-point errors, and the engine does not watch for them")
        given = {key: v for key, v in kwargs.items() if v is not np._NoValue and (key != "device" or v not in (None, "cpu"))}
        result = _engine.request(op, name, args, given, may_wait=op == "call" and not is_deferred and _may_wait(arrays))
    except (UnsupportedError, TypeError) as refusal:
        # A TypeError may be about a keyword or a type that NumPy does take. If not, NumPy raises its own.
        if _session.no_fallback and isinstance(refusal, TypeError):
            raise
        reason = str(refusal)
    else:
        if not is_deferred:
            _count_use(name or op, operands, arrays, result)
        return _mapped(result, lambda v: v._taken(name) if isinstance(v, _array.Array) and not any(v is a for a in arrays) else v) if for_library else result
    return fall_back(name or op, real, args, kwargs, reason)


def _stays_in_python(name: str, args: Sequence[Any], arrays: "list[_array.Array]", for_library: bool) -> bool:
    """Moves to the engine what has earned it, and tells whether NumPy should do the work."""
    is_in_place = _is_in_place(name)
    if is_in_place and name not in ("numpy.einsum", "setitem"):
        return arrays[0]._buffer.owner is not None and (name == "getitem" or all(a._buffer.owner is not None for a in arrays))
    for a in arrays[name == "setitem":]:
        is_large = a._buffer.owner is not None and a.nbytes >= _session.lazy_from
        if is_large and not for_library and a._buffer.is_due_in_engine(gain_of(_bytes_passed(name, a, args), 0) + _pull(name, a._buffer, args)):
            _engine.move_to_engine(a._buffer)
        elif a._buffer.is_due_in_python() and _pull(name, a._buffer, args) < 0:  # moving it after the call would copy both ways
            _engine.move_if_due_in_python(a._buffer)
    if name == "setitem":
        return arrays[0]._buffer.owner is not None
    if any(a._buffer.owner is None for a in arrays):
        return False
    if is_in_place or for_library or max(a.nbytes for a in arrays) < _session.lazy_from:
        return True
    return bool(_session.lazy_from) and not name.startswith(_HEAVY)


def _bytes_asked(name: str, args: Sequence[Any]) -> int | None:
    """The size of what a lookup is asked, or None for any other call."""
    if (position := _LOOKUPS.get(name.rpartition(".")[2])) is None:
        return None
    asked = args[position] if position < len(args) else ()
    return sum(getattr(item, "nbytes", 0) for item in (asked if type(asked) is tuple else (asked,)))


def _bytes_passed(name: str, array: "_array.Array", args: Sequence[Any]) -> int:
    """What a pass over an operand counts for. NumPy's product of a matrix already uses every core, and is slow only on short rows."""
    if (asked := _bytes_asked(name, args)) is not None:
        return asked
    if name not in _PRODUCTS or array.ndim != 2:
        return array.nbytes
    return array.nbytes // (3 if min(array.shape) < 128 else 16)


def _pull(name: str, buffer: Buffer, args: Sequence[Any]) -> int:
    """The bytes of the other operands that are in the engine, less those of NumPy's own. What is on the wrong side is copied at each call."""
    theirs = sum(v.nbytes for v in args if type(v) is np.ndarray)
    others = [v for v in args if isinstance(v, _array.Array) and v._buffer is not buffer]
    if _bytes_asked(name, args) is not None:  # tables would otherwise hold each other in the engine
        return -theirs - sum(v.nbytes for v in others if v._buffer.owner is not None)
    return sum(v.nbytes for v in others if v._buffer.owner is None) - theirs


def _may_wait(arrays: "list[_array.Array]") -> bool:
    """Whether a small result may stay lazy, and share a pass with the rest of its expression."""
    # A mask that has waited stands for a pass over wider elements.
    if not any(gain_of(a.size * (8 if a.dtype == bool else a.itemsize), 0) > 0 for a in arrays):
        return False
    from troupe._temporaries import is_temporary

    return is_temporary()


def _count_use(name: str, args: Sequence[Any], arrays: "list[_array.Array]", result: object) -> None:
    """Keeps each operand's account, and moves to Python those that have cost more in the engine than that does."""
    made = getattr(result, "nbytes", 0)
    if name == "getitem":
        touched = max([made, *(a.nbytes for a in (arrays if len(arrays) > 1 else ()))])
    elif name == "setitem":
        touched = _bytes_assigned(args[0], args[1])
    elif (asked := _bytes_asked(name, args)) is not None:
        touched = max(made, asked)
    else:
        touched = max([made if isinstance(result, _array.Array) else 0, *(a.nbytes for a in arrays)])
    is_view = isinstance(result, _array.Array) and _is_in_place(name) and any(result._buffer is a._buffer for a in arrays)
    if touched >= _session.lazy_from and is_view:
        return
    is_lazy = touched >= _session.lazy_from and (result is None or isinstance(result, _array.Array))
    if name in _PRODUCTS and made < _session.lazy_from:  # what follows is small, so nothing shares the pass
        touched, is_lazy = max((_bytes_passed(name, a, args) for a in arrays), default=0), False
    gain = gain_of(touched, None if is_lazy else made)
    for buffer in {id(a._buffer): a._buffer for a in arrays}.values():
        buffer.count_use(gain if name in ("getitem", "setitem") else gain + _pull(name, buffer, args))
        _engine.move_if_due_in_python(buffer)


def _bytes_assigned(array: "_array.Array", key: object) -> int:
    items = key if isinstance(key, tuple) else (key,)
    if is_basic(items):
        return int(np.broadcast_to(np.empty((), array.dtype), array.shape)[items].nbytes)
    return max(getattr(item, "size", 0) for item in items) * array.itemsize


def fall_back(name: str, real: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], reason: str) -> Any:
    """Leaves a call to the real library, and counts that."""
    name = f"numpy.ndarray{name}" if name.startswith(".") else name
    if _session.no_fallback:
        raise UnsupportedError(f"{name} would be left to NumPy, which --no-fallback forbids: {reason}")
    result = on_numpy(name, real, args, kwargs, not (_session.is_standing_in and _callers.is_library_calling()))
    _session.fallbacks[name, _callers.place()] += 1
    return result


def on_numpy(name: str, real: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], adopts: bool = True) -> Any:
    """Calls a function with NumPy's arrays for troupe's."""
    originals: dict[int, _array.Array] = {}
    taken: dict[int, Any] = {}
    check_room(name, sum({id(a._buffer): a._bytes_to_take() for a in arrays_in((*args, *kwargs.values()))}.values()))

    def take(v: object) -> object:
        if not isinstance(v, _array.Array):
            return v
        if id(v) not in taken:
            taken[id(v)] = v._taken(name)
            originals[id(taken[id(v)])] = v
        return taken[id(v)]

    def give(v: object) -> object:
        if id(v) in originals:
            return originals[id(v)]
        return _array.adopt(v, is_fresh=False) if adopts and type(v) is np.ndarray else v

    return _mapped(real(*_mapped(tuple(args), take), **{key: _mapped(v, take) for key, v in kwargs.items()}), give)


def check_room(name: str, nbytes: int) -> None:
    """Refuses to take more memory than there is, for which the system would kill the process."""
    if nbytes >= 64 << 20 and nbytes > (room := _free_memory()):
        raise MemoryError(
            f"{name} needs {nbytes / 2**20:,.0f} MiB of troupe's arrays in memory, and {room / 2**20:,.0f} MiB are free. "
            "Give it a part of the array at a time, as troupe.map_blocks does."
        )


def _free_memory() -> int:
    """What is left after troupe's arrays on both sides, less a tenth for all else."""
    return int(0.9 * _engine.request("room", "", ())) - Buffer.moved
