"""Calls of the engine: Python's values as requests, and replies as values."""

import binascii
import functools
import math
import os
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from troupe import _array, _callers, _foresight, _pieces, _routing, _session
from troupe._errors import UnsupportedError
from troupe._memory import Buffer, Layout, engine_name, in_memory_order

if TYPE_CHECKING:
    from troupe._channel import Channel, Message

_dtype_named = functools.cache(np.dtype)
_MOST_FORESEEN = 4096


class _Turn:
    """Held while a buffer's place is relied on. An engine answers one request at a time anyway."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        (nest.turn if (nest := _session.thread.nest) else self._lock).acquire()

    def __exit__(self, *_: object) -> None:
        (nest.turn if (nest := _session.thread.nest) else self._lock).release()


turn = _Turn()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=turn.__enter__, after_in_parent=turn.__exit__, after_in_child=lambda: _Turn.__init__(turn))


class _Needed(BaseException):
    """A function on tiles has used an array of the engine that is waiting for it. The job starts again once Python has that array."""

    def __init__(self, buffer: Buffer) -> None:
        super().__init__("a function on tiles needs the array that it is computing")
        self.buffer = buffer


def call(name: str, /, *args: object, **kwargs: object) -> Any:
    """Calls a function such as "numpy.linalg.svd" or, after a dot, a method of the first argument."""
    return request("call", name, args, kwargs)


def request(
    op: str, name: str, args: Sequence[object], kwargs: Mapping[str, object] | None = None,
    *, into: Sequence[NDArray[Any]] = (), result_class: "type[_array.Array] | None" = None, may_wait: bool = False,
) -> Any:
    """Has the engine do something. A class of result leaves even small results there, as arrays of that class, and `may_wait` leaves small arrays."""
    with turn:
        while True:
            try:
                result = (exchange := _Exchange(result_class, may_wait=may_wait)).run(op, name, args, kwargs or {}, into)
            except _Needed as needed:
                if needed.buffer.engine is not _session.engine():
                    raise
                _supply(needed)
            else:
                if exchange.result_class:
                    exchange.result_class._made_by(name or op, args, kwargs or {}, result)
                return result


_supplying: set[Buffer] = set()


def _supply(needed: _Needed) -> None:
    if needed.buffer in _supplying:
        raise ValueError(str(needed)) from None
    _supplying.add(needed.buffer)
    try:
        _routing.check_room("a function on tiles that closes over an array", needed.buffer.nbytes)
        move_to_python(needed.buffer)
    finally:
        _supplying.discard(needed.buffer)


def fetch(arrays: "Sequence[_array.Array]") -> list[NDArray[Any]]:
    """Copies of arrays that are in the engine, computed in one job."""
    copies = [np.empty(a.shape, a.dtype) for a in arrays]
    request("fetch", "", arrays, into=copies)
    return copies


def move_to_python(buffer: Buffer) -> None:
    with turn:
        if buffer.owner is None:
            (owner,) = fetch([_array.Array._of(buffer, buffer.whole())])
            buffer.arrive(owner)


def move_if_due_in_python(buffer: Buffer) -> None:
    if _session.lazy_from and buffer.is_due_in_python():
        move_to_python(buffer)
        Buffer.looped_places.add(buffer.place)


def move_to_engine(buffer: Buffer) -> None:
    with turn:
        if buffer.owner is not None and not _session.thread.nest and buffer.is_unshared():
            handle = _Exchange(None, sends_whole=True).run("adopt", "", [_array.Array._of(buffer, buffer.whole())], {}, ())
            if buffer.is_unshared():
                buffer.leave(_session.engine(), handle)
            else:  # another thread has taken the memory meanwhile
                _session.engine().release(handle, True)


@functools.cache
def _result_tuple(name: str) -> Any:
    """NumPy's class of that name, of which it exports none."""
    for function in (np.linalg.svd, np.unique_all):
        if found := function.__wrapped__.__globals__.get(name):  # type: ignore[union-attr]
            return found
    raise UnsupportedError(f"the engine's {name} is not the library's")


def _name_of(dtype: np.dtype[Any]) -> str:
    if name := engine_name(dtype):
        return name
    raise UnsupportedError(f"the engine has no dtype {dtype}")


class _Exchange:
    """One request and its reply."""

    def __init__(self, result_class: "type[_array.Array] | None", sends_whole: bool = False, may_wait: bool = False) -> None:
        self.engine = _session.engine()
        self.result_class = result_class
        self.sends_whole, self.may_wait = sends_whole, may_wait
        self.reads, self.place = True, _callers.place()
        self.operands: list[object] = []
        self.described: list[Message] = []
        # For each of those and then for each of the reply's, the buffer or else the elements that cross.
        self.buffers: list[Buffer | NDArray[Any]] = []
        self.indices: dict[int, int] = {}

    def run(self, op: str, name: str, args: Sequence[object], kwargs: Mapping[str, object], into: Sequence[NDArray[Any]]) -> Any:
        self.reads = not (op == "getitem" and _pieces.gives_view(*args))
        message: Message = {"op": op, "name": name, "place": self.place, "args": [self.encode(v) for v in args]}
        if kwargs:
            message["keywords"] = [{"name": key, "value": self.encode(v)} for key, v in kwargs.items()]
        message["buffers"], message["deferred"] = self.described, self.result_class is not None
        if self.may_wait:
            message["may_wait"] = True
        self.engine.has_arrays = True
        sent = [b for b in self.buffers if not isinstance(b, Buffer)]
        signature = op == "call" and not self.result_class and _foresight.signature_of(name, args, kwargs)
        if signature and (layout := self.engine.foreseen.get((signature, self.may_wait))) and self.engine.can_go_ahead():
            handle = self.engine.go_ahead(message, sent, {"dtype": engine_name(layout.dtype), "shape": layout.shape})
            return _array.Array._of(Buffer(layout.dtype, layout.shape, self.engine, handle, self.place), layout)
        reply = self.engine.exchange(message, sent, self.read, into)
        for index in reply.get("written", ()):
            if isinstance(buffer := self.buffers[index], Buffer):
                buffer.version += 1
                if buffer.pieces:
                    _pieces.refresh(buffer)
        result = self.decode(reply["value"])
        if signature and "written" not in reply and self.is_new_in_engine(result) and not _foresight.may_refuse_elements(name, result):
            if len(self.engine.foreseen) >= _MOST_FORESEEN:
                self.engine.foreseen.clear()
            self.engine.foreseen[signature, self.may_wait] = result._layout
        return result

    def is_new_in_engine(self, result: object) -> bool:
        """Whether a result is the whole of a buffer that the call has made and left there."""
        if type(result) is not _array.Array or len(self.buffers) != len(self.described) + 1:
            return False
        return result._buffer is self.buffers[-1] and not result._buffer.is_annotated and result._layout == result._buffer.whole()

    def encode(self, v: object) -> "Message":
        if isinstance(v, _array.Array) or type(v) is np.ndarray or type(v) is np.memmap:
            return {"array": self.encode_array(v)}
        if isinstance(v, np.generic) and not isinstance(v, str):
            return {"scalar": {"dtype": _name_of(v.dtype), "bytes": binascii.b2a_base64(v.tobytes(), newline=False).decode()}}
        match v:
            case None:
                return {}
            case bool():
                return {"bool": v}
            case int():
                return {"int": int(v)}
            case float():
                return {"float": float.__repr__(v)}
            case slice():
                return {"slice": [self.encode(v.start), self.encode(v.stop), self.encode(v.step)]}
            case tuple() | range():
                return {"tuple" if isinstance(v, tuple) else "list": [self.encode(item) for item in v]}
            case list():
                return {"list": [self.encode(item) for item in v]}
            case str():
                return {"str": v}
            case complex():
                return {"complex": [repr(v.real), repr(v.imag)]}
            case dict():
                return {"dict": [[self.encode(key), self.encode(item)] for key, item in v.items()]}
            case os.PathLike():
                return {"str": os.path.abspath(v)}
            case np.dtype() | type():
                if isinstance(v, np.dtype) or v in (bool, int, float, complex) or v in np.ScalarType:
                    return {"dtype": _name_of(np.dtype(v))}
                raise UnsupportedError(f"the engine has no dtype {v}")
        if v is ...:
            return {"ellipsis": True}
        raise UnsupportedError(f"the engine takes no {type(v).__name__}")

    def encode_array(self, array: "_array.Array | NDArray[Any]") -> "Message":
        if isinstance(array, _array.Array) and array._is_deferred:
            self.result_class = self.result_class or type(array)
        if not isinstance(array, _array.Array):
            index, layout = self.borrow(array)
        elif array._buffer.owner is None or array._buffer.is_annotated and array._buffer.engine is self.engine or self.sends_whole:
            index, layout = self.name(array._buffer), array._layout
        else:
            index, layout = self.borrow(array._real())
        self.operands.append(array)
        if isinstance(array, _array.Array) and array._buffer.pieces and self.reads:
            _pieces.collect(array)
        return {
            "buffer": index, "dtype": engine_name(layout.dtype), "offset": layout.offset, "shape": layout.shape, "strides": layout.strides,
            "read_only": not layout.writeable,
        }

    def name(self, buffer: Buffer) -> int:
        if id(buffer) not in self.indices:
            if buffer.handle and buffer.engine is not self.engine:
                raise _Needed(buffer) if _session.thread.nest else ValueError("the array belongs to another engine")
            self.indices[id(buffer)] = self.add(buffer if buffer.owner is None else buffer.memory(), buffer.handle)
        return self.indices[id(buffer)]

    def add(self, buffer: Buffer | NDArray[Any], handle: int = 0) -> int:
        is_sent = not isinstance(buffer, Buffer)
        self.described.append({"handle": handle, "sent": is_sent, "dtype": _name_of(buffer.dtype), "shape": buffer.shape})
        self.buffers.append(buffer)
        return len(self.buffers) - 1

    def borrow(self, array: NDArray[Any]) -> tuple[int, Layout]:
        """Sends a copy of what an array shows, once however often it repeats."""
        distinct = array[*(slice(1) if stride == 0 else slice(None) for stride in array.strides), ...] if 0 in array.strides else array
        memory, axes = in_memory_order(distinct)
        strides = [0] * array.ndim
        for position, axis in enumerate(axes):
            if distinct.shape[axis] == array.shape[axis]:
                strides[axis] = math.prod(memory.shape[position + 1:]) * array.itemsize
        if id(array) not in self.indices:
            self.indices[id(array)] = self.add(memory)
        return self.indices[id(array)], Layout(array.dtype, array.shape, tuple(strides), 0, array.flags.writeable)

    def read(self, reply: "Message", channel: "Channel") -> "Message":
        for index in reply.get("written", ()):
            if not isinstance(sent := self.buffers[index], Buffer):
                channel.receive_into(sent)
        for b in reply.get("buffers", ()):
            dtype, shape = _dtype_named(b["dtype"]), tuple(b["shape"] or ())
            if b.get("sent"):
                self.buffers.append(elements := np.empty(shape, dtype))
                channel.receive_into(elements)
            else:
                self.buffers.append(buffer := Buffer(dtype, shape, self.engine, b["handle"], self.place))
                buffer.is_annotated = b.get("annotated", False)
        return reply

    def decode(self, v: "Message") -> Any:
        match v:
            case {"array": view}:
                return self.decode_array(view)
            case {"operand": index}:
                return self.operands[index]
            case {"scalar": {"dtype": dtype, "bytes": text}}:
                scalar = np.frombuffer(binascii.a2b_base64(text), _dtype_named(dtype))[0]
                return request("call", "numpy.array", (scalar,), result_class=self.result_class) if self.result_class else scalar
            case {"tuple": items, "class": name}:
                return _result_tuple(name)(*map(self.decode, items))
            case {"tuple": items}:
                return tuple(map(self.decode, items))
            case {"list": items}:
                return list(map(self.decode, items))
            case {"dict": entries}:
                return {self.decode(key): self.decode(item) for key, item in entries}
            case {"slice": parts}:
                return slice(*map(self.decode, parts))
            case {"float": text}:
                return float(text)
            case {"complex": [real, imag]}:
                return complex(float(real), float(imag))
            case {"dtype": name}:
                return _dtype_named(name)
        return next(iter(v.values()), None)

    def decode_array(self, view: "Message") -> Any:
        layout = Layout(_dtype_named(view["dtype"]), tuple(view["shape"] or ()), tuple(view["strides"]), view["offset"], "read_only" not in view)
        buffer = self.buffers[view["buffer"]]
        if isinstance(buffer, Buffer):
            return (self.result_class or _array.Array)._of(buffer, layout)
        is_whole = layout == (buffer.dtype, buffer.shape, buffer.strides, 0, True)
        elements = buffer if is_whole else layout.over(buffer)
        return elements[()] if "scalar" in view else _array.adopt(elements)
