"""Where an array's elements are: in the engine, or in a NumPy array."""

import functools
import math
import sys
import weakref
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from troupe import _session

if TYPE_CHECKING:
    from troupe._array import Array
    from troupe._process import Engine

# From this size, a buffer that is dropped is released at once and not with the next call.
_PROMPT_RELEASE = 32 << 20
_PLAIN_INDICES = frozenset({slice, int, np.int64, np.int32})
# An address that is not null, and is aligned.
_FAR = 1 << 20


class Layout(NamedTuple):
    """Which elements of a buffer an array shows. The offset and strides are in bytes."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0
    writeable: bool = True

    def reach(self) -> range:
        """From the first byte that it shows to the last."""
        steps = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        return range(self.offset + sum(min(step, 0) for step in steps), self.offset + sum(max(step, 0) for step in steps) + self.dtype.itemsize)

    def sliced(self, key: object) -> "Layout | None":
        """That of a subscript's view, if it gives one. NumPy works it out, on an array whose elements are never read."""
        items = key if type(key) is tuple else (key,)
        if 0 in self.shape or not all(item is None or item is ... or type(item) in _PLAIN_INDICES for item in items):
            return None
        if len(items) == len(self.shape) and not any(item is None or item is ... or type(item) is slice for item in items):
            return None
        nowhere = SimpleNamespace(__array_interface__={
            "version": 3, "typestr": self.dtype.str, "shape": self.shape, "strides": self.strides, "data": (_FAR + self.offset, True),
        })
        view = np.asarray(nowhere)[items]
        return self._replace(shape=view.shape, strides=view.strides, offset=address_of(view) - _FAR) if view.size else None

    def over(self, memory: NDArray[Any]) -> NDArray[Any]:
        if memory.size:
            view: NDArray[Any] = np.ndarray(self.shape, self.dtype, memory, 0 if 0 in self.shape else self.offset, self.strides)
        else:
            view = np.empty(self.shape, self.dtype)
        if not self.writeable:
            view.flags.writeable = False
        return view


def is_basic(items: tuple[object, ...]) -> bool:
    """Whether a subscript has no arrays or lists."""
    return all(item is None or item is ... or isinstance(item, int | np.integer | slice) for item in items)


@functools.cache
def engine_name(dtype: np.dtype[Any]) -> str:
    """What the engine calls a dtype. It is empty if there is no such dtype there."""
    if dtype.kind in "mM":
        unit, multiple = np.datetime_data(dtype)
        return dtype.name if dtype.isnative and multiple == 1 and unit not in ("ps", "fs", "as") else ""
    return dtype.name if dtype.isnative and dtype.char in "?bhilqBHILQefdFD" else ""


def in_memory_order(array: NDArray[Any]) -> tuple[NDArray[Any], list[int]]:
    """The array with its longest strides first, and the axes in that order."""
    axes = list(range(array.ndim))
    if not array.flags.c_contiguous:
        axes.sort(key=lambda axis: -abs(array.strides[axis]))
    return array.transpose(axes), axes


def owner_of(array: NDArray[Any]) -> NDArray[Any]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def address_of(array: NDArray[Any]) -> int:
    address: int = array.__array_interface__["data"][0]
    return address


class Buffer:
    """The elements that an array and its views share. They are in one place at a time, so nothing is kept coherent.

    They move to Python when something needs real memory, or a loop keeps using small parts of them. They move back
    for large work, once nothing outside troupe has that memory.
    """

    __slots__ = (
        "__weakref__", "balance", "dtype", "engine", "handle", "is_annotated", "moves", "nbytes", "owner", "pieces", "pinned", "place",
        "shape", "small_uses", "version", "viewers",
    )
    # The bytes that have moved to Python.
    moved = 0
    # The lines whose last array did better in Python. Their next one goes at its first chance.
    looped_places: ClassVar[set[str]] = set()
    by_owner: "weakref.WeakValueDictionary[int, Buffer]" = weakref.WeakValueDictionary()

    def __init__(self, dtype: np.dtype[Any], shape: tuple[int, ...], engine: "Engine | None" = None, handle: int = 0, place: str = "") -> None:
        self.dtype, self.shape, self.nbytes = dtype, shape, math.prod(shape) * dtype.itemsize
        self.engine, self.handle, self.place = engine, handle, place
        # The engine knows more of it than its elements, such as a volume's geometry, and keeps the handle for that.
        self.is_annotated = False
        self.owner: NDArray[Any] | None = None
        # The views of which something has the bare address.
        self.pinned: dict[Layout, NDArray[Any]] = {}
        # What the recent uses would have saved, had it been in the other place.
        self.balance = self.nbytes + 1.0 if place in self.looped_places else 0.0
        if self.nbytes < _session.lazy_from:  # it waits to be an operand, which is likely to be its last use
            self.balance = -math.inf
        self.small_uses = self.moves = self.version = 0
        self.viewers: weakref.WeakValueDictionary[int, Array] | None = None
        self.pieces: list[Piece] = []

    def __del__(self) -> None:
        if self.moves and self.owner is not None:
            type(self).moved -= self.nbytes
        if self.engine and self.handle:
            self.engine.release(self.handle, self.nbytes >= _PROMPT_RELEASE)

    @classmethod
    def around(cls, array: NDArray[Any]) -> "tuple[Buffer, Layout] | None":
        """The buffer that a NumPy array shows, unless the engine could never take it."""
        owner = owner_of(array)
        memory, _ = in_memory_order(owner)
        offset = address_of(array) - address_of(owner)
        dtypes = (owner.dtype, owner.real.dtype) if owner.dtype.kind == "c" else (owner.dtype,)
        if not (owner.flags.owndata and memory.flags.c_contiguous and engine_name(owner.dtype) and array.dtype in dtypes):
            return None
        if offset % array.itemsize or any(stride % owner.itemsize for stride in array.strides):
            return None
        buffer = cls.by_owner.get(id(owner))
        if buffer is None:
            buffer = cls(owner.dtype, memory.shape)
            buffer.settle(owner)
        return buffer, Layout(array.dtype, array.shape, array.strides, offset, array.flags.writeable)

    def whole(self) -> Layout:
        strides = tuple(math.prod(self.shape[axis + 1:]) * self.dtype.itemsize for axis in range(len(self.shape)))
        return Layout(self.dtype, self.shape, strides)

    def memory(self) -> NDArray[Any]:
        """The elements, which are in Python, in row-major order."""
        assert self.owner is not None
        return in_memory_order(self.owner)[0].reshape(self.shape)

    def settle(self, owner: NDArray[Any]) -> None:
        self.owner, self.viewers = owner, weakref.WeakValueDictionary()
        self.balance = self.small_uses = 0
        self.by_owner[id(owner)] = self

    def arrive(self, owner: NDArray[Any]) -> None:
        """Takes the elements that the engine has sent."""
        self.settle(owner)
        self.moves += 1
        Buffer.moved += self.nbytes
        if self.engine and not self.is_annotated:
            self.engine.release(self.handle, self.nbytes >= _PROMPT_RELEASE)
            self.handle = 0

    def leave(self, engine: "Engine", handle: int) -> None:
        """Drops the elements, which the engine now has under a handle."""
        if self.engine and self.handle:
            self.engine.release(self.handle, False)
        if self.moves:
            Buffer.moved -= self.nbytes
        self.by_owner.pop(id(self.owner), None)
        self.looped_places.discard(self.place)
        self.engine, self.handle, self.owner, self.viewers, self.balance = engine, handle, None, None, 0

    def is_unshared(self) -> bool:
        """Whether nothing outside troupe can reach the memory. Every NumPy view of it holds its owner."""
        assert self.viewers is not None
        for array in list(self.viewers.values()):
            array._view = None
        self.viewers.clear()
        return _references(self) == _LONE_REFERENCES

    def count_use(self, gain: float) -> None:
        """Notes what a call gains, or would gain, by running in the engine."""
        if self.owner is None:
            self.balance = max(self.balance - gain, 0)
        else:
            self.balance, self.small_uses = max(self.balance - self.small_uses * wait_cost() + gain, 0), 0

    def is_due_in_python(self) -> bool:
        """Whether calls have lost as much in the engine as a move would cost."""
        if self.owner is not None or not self.engine or self.pieces or self.balance <= self.nbytes:
            return False
        return bool(Buffer.moved + self.nbytes <= self.engine.greeting["allowance"])

    def is_due_in_engine(self, gain: float) -> bool:
        """The converse, with a call that is about to be made. Each return makes it wait twice as long."""
        self.count_use(0)
        return (self.balance + gain >= self.nbytes * 2.0 ** (min(self.moves, 30) - 1) or not _session.lazy_from) and self.is_unshared()


def wait_cost() -> int:
    """That of a job. Costs are in bytes that could be moved between the processes in the same time."""
    return min(_session.lazy_from, 4 << 20)


def gain_of(touched: int, returned: int | None) -> float:
    """What the engine saves on a call that goes over some bytes. One that returns elements has had to wait for a job."""
    return touched / 4 - (wait_cost() / 8 if returned is None else wait_cost() + returned)


class Piece:
    """A small part of a large buffer in the engine, which something in Python may read and write."""

    def __init__(self, layout: Layout, owner: NDArray[Any]) -> None:
        self.layout, self.reach, self.owner = layout, layout.reach(), owner
        self.agreed = owner.tobytes()

    def meets(self, reach: range) -> bool:
        return self.reach.start < reach.stop and reach.start < self.reach.stop

    def changes(self) -> NDArray[np.bool]:
        """Which elements have other bits than the engine's."""
        bits = np.dtype((np.void, self.owner.itemsize))
        return np.asarray(self.owner.view(bits) != np.frombuffer(self.agreed, bits).reshape(self.owner.shape))

    def is_dropped(self) -> bool:
        return _references(self) == _LONE_REFERENCES


def _references(holder: Buffer | Piece) -> int:
    return sys.getrefcount(holder.owner)


_LONE_REFERENCES = _references(Piece(Layout(np.dtype(bool), (), ()), np.empty(0)))
