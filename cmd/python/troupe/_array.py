"""troupe's array. It holds no array logic: each operation goes to the engine, or to NumPy."""

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from troupe import _callers, _display, _engine, _pieces, _routing, _session, _tables
from troupe._flags import Flags
from troupe._memory import Buffer, Layout

# A view of at most this share of a buffer above this size is lent alone, and the rest stays in the engine.
_PIECE_SHARE, _PIECE_FROM = 1 / 4, 64 << 20
_PAGE_LENGTH = 1 << 16


class Array:
    """An array that the engine computes lazily, with NumPy's methods, views and mutation.

    The functions of `troupe.numpy` make one where the result is large, and NumPy's own functions take it.

    >>> x = troupe.numpy.arange(3_000_000.0)
    >>> (x * 2).sum()
    np.float64(8999997000000.0)
    >>> type(x[:3].compute())
    <class 'numpy.ndarray'>
    """

    __slots__ = ("__weakref__", "_buffer", "_layout", "_view")
    __module__ = "troupe"
    __hash__ = None  # type: ignore[assignment]
    # In a subclass that sets it, all results stay in the engine however small they are, and have that class.
    _is_deferred: ClassVar[bool] = False

    _buffer: Buffer
    _layout: Layout
    # What it shows of a buffer that is in Python, once that has been asked for.
    _view: NDArray[Any] | None

    def __init__(self) -> None:
        raise TypeError("arrays are made by the functions of troupe.numpy, such as asarray")

    @classmethod
    def _of(cls, buffer: Buffer, layout: Layout) -> Self:
        self = object.__new__(cls)
        self._buffer, self._layout, self._view = buffer, layout, None
        return self

    @classmethod
    def _made_by(cls, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], result: object) -> None:
        """Tells a deferred class of a call whose results are of that class."""

    def _real(self) -> NDArray[Any]:
        """What it shows of a buffer that is in Python."""
        view = self._view
        if view is None:
            with _engine.turn:
                _engine.move_to_python(self._buffer)
                view = self._view = self._layout.over(self._buffer.memory())
                assert self._buffer.viewers is not None
                self._buffer.viewers[id(self)] = self
        return view

    def _is_piece(self) -> bool:
        buffer = self._buffer
        if buffer.owner is not None or buffer.nbytes < _PIECE_FROM:
            return False
        return bool(buffer.pieces) or self.nbytes <= buffer.nbytes * _PIECE_SHARE

    def _bytes_to_take(self) -> int:
        return 0 if self._buffer.owner is not None else self.nbytes if self._is_deferred or self._is_piece() else self._buffer.nbytes

    def _taken(self, taker: str) -> NDArray[Any]:
        """Real memory with these elements. From now on, a write on either side is seen by the other."""
        if self._is_deferred:
            return self.compute()
        _routing.check_room(taker, self._bytes_to_take())
        return _pieces.lend(self) if self._is_piece() else self._real().view()

    def compute(self) -> NDArray[Any]:
        """The elements, in a NumPy array of their own."""
        return compute(self)[0]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # The user's isinstance(x, np.ndarray) holds. A library must see that it has to convert the array.
        is_user = _callers.author_at(sys._getframe(1)) in ("user", "python")
        return np.ndarray if is_user and not self._is_deferred else type(self)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @shape.setter
    def shape(self, shape: int | Sequence[int]) -> None:
        view = _routing.run(".reshape", np.ndarray.reshape, (self, shape), {})
        found = (view._buffer, view._layout) if isinstance(view, Array) else Buffer.around(view)
        if not found or found[0] is not self._buffer:
            raise AttributeError("Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape.")
        self._layout, self._view = found[1], None

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._layout.dtype

    @property
    def strides(self) -> tuple[int, ...]:
        return self._layout.strides

    @property
    def ndim(self) -> int:
        return len(self._layout.shape)

    @property
    def size(self) -> int:
        return math.prod(self._layout.shape)

    @property
    def itemsize(self) -> int:
        return self._layout.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return math.prod(self._layout.shape) * self._layout.dtype.itemsize

    @property
    def device(self) -> str:
        return "cpu"

    @property
    def flags(self) -> Flags:
        return Flags(self)

    @property
    def base(self) -> "Array | None":
        return None if self.flags.owndata else type(self)._of(self._buffer, self._buffer.whole())

    def to_device(self, device: str, /, *, stream: None = None) -> Self:
        np.empty(0).to_device(device, stream=stream)  # type: ignore[arg-type]
        return self

    def setflags(self, write: bool | None = None, align: None = None, uic: None = None) -> None:
        if write is not None:
            self._layout, self._view = self._layout._replace(writeable=bool(write)), None

    def view(self, *args: Any, **kwargs: Any) -> Any:
        if not args and not kwargs:
            return type(self)._of(self._buffer, self._layout)
        return _routing.on_numpy(".view", np.ndarray.view, (self, *args), kwargs)

    def resize(self, *shape: Any, refcheck: bool = True) -> None:
        resized = self.compute().copy(order="A")
        resized.resize(*shape, refcheck=False)
        found = Buffer.around(resized)
        assert found
        (self._buffer, self._layout), self._view = found, None

    def item(self, *args: Any) -> Any:
        index: Any = args[0] if len(args) == 1 else args
        if not args and self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        if not isinstance(index, tuple) or not args:
            index = np.unravel_index(range(self.size)[operator.index(args[0]) if args else 0], self.shape)
        return np.asarray(self[index]).item()

    def tolist(self) -> Any:
        return self._read().tolist()

    def tobytes(self, order: Any = "C") -> bytes:
        return self._read().tobytes("F" if order == "A" and self.flags.f_contiguous else order)

    def _read(self) -> NDArray[Any]:
        """The elements, which must not be changed."""
        return self.compute() if self._buffer.owner is None else self._real()

    def __len__(self) -> int:
        if not self._layout.shape:
            raise TypeError("len() of unsized object")
        return self._layout.shape[0]

    def __getitem__(self, key: Any) -> Any:
        view = self._view
        if view is None:
            if self._buffer.owner is None:
                if not (self._is_deferred or _session.is_standing_in and _callers.is_library_calling()) and (layout := self._layout.sliced(key)):
                    return Array._of(self._buffer, layout)
                return _routing.run("", operator.getitem, (self, key), {}, "getitem")
            view = self._real()
        part = view[key]
        if type(part) is np.ndarray and part.nbytes >= _session.lazy_from:
            return part if _session.is_standing_in and _callers.is_library_calling() else adopt(part, is_fresh=False)
        self._buffer.small_uses += 1
        return part

    def __setitem__(self, key: Any, value: Any) -> None:
        view = self._view
        if view is None or isinstance(value, Array):
            _routing.run("", operator.setitem, (self, key, value), {}, "setitem")
        else:
            view[key] = value
            self._buffer.small_uses += 1

    def __delitem__(self, key: Any) -> None:
        raise ValueError("cannot delete array elements")

    def __iter__(self) -> Iterator[Any]:
        if not self._layout.shape:
            raise TypeError("iteration over a 0-d array")
        if self.ndim > 1 or self._is_deferred:
            return map(self.__getitem__, range(len(self)))
        return self._elements() if self._buffer.owner is None else iter(self._real())

    def _elements(self) -> Iterator[Any]:
        """Reads a page at a time, and again if the loop writes ahead."""
        buffer, index, length = self._buffer, 0, _PAGE_LENGTH
        while index < len(self) and buffer.owner is None:
            version, start = buffer.version, index
            for element in _engine.fetch([_engine.request("getitem", "", (self, slice(index, index + length)))])[0]:
                yield element
                index += 1
                if buffer.version != version or buffer.owner is not None:
                    break
            length = min(2 * (index - start), _PAGE_LENGTH)
        if index < len(self):
            yield from self._real()[index:]

    def __contains__(self, item: object) -> bool:
        return bool(np.any(self == item))

    def _number(self) -> Any:
        """An array for NumPy to convert, or to refuse in its own words."""
        return self._read() if self.size <= 1 else np.broadcast_to(np.zeros((), self.dtype), self.shape)

    def __bool__(self) -> bool:
        return bool(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        return operator.index(self._number())

    def __repr__(self) -> str:
        return _display.text(self, np.array_repr)

    def __str__(self) -> str:
        return _display.text(self, np.array_str)

    def __format__(self, spec: str) -> str:
        return format(self._number(), spec) if spec or not self.shape else str(self)

    def _repr_html_(self) -> str:
        return _display.html(self)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.nbytes * self.flags.owndata

    def __copy__(self) -> Any:
        return _routing.run(".copy", np.ndarray.copy, (self, "K"), {})

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # It is read back as NumPy's, so the file needs no troupe.
        elements = np.asfortranarray(self._read()) if self.flags.f_contiguous and self.ndim > 1 else self._read()
        return np.asarray, (elements,)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.compute(), dtype) if copy else np.asarray(self._taken("numpy.asarray"), dtype, copy=copy)

    def __buffer__(self, flags: int, /) -> memoryview:
        return self._taken("memoryview").data

    @property
    def __array_struct__(self) -> object:
        # NumPy prefers this to __array_interface__, and it keeps the memory alive. It has no units of time.
        if self._is_deferred or self.dtype.kind in "mM":
            raise AttributeError("__array_struct__")
        return self._taken("numpy.asarray").__array_struct__

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self._is_deferred or self.dtype.kind in "mM":
            raise AttributeError("__array_interface__")
        view = self._buffer.pinned[self._layout] = self._taken("__array_interface__")
        return view.__array_interface__

    def __dlpack__(
        self, /, *, stream: None = None, max_version: tuple[int, int] | None = None, dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return self._taken("__dlpack__").__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        np.empty(0).__array_namespace__(api_version=api_version)  # type: ignore[arg-type]
        return sys.modules["troupe.numpy"]

    def __array_function__(self, function: Callable[..., Any], types: Sequence[type], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if self._is_deferred and not all(issubclass(t, (Array, np.ndarray)) for t in types):
            return NotImplemented
        name = f"{function.__module__}.{function.__name__}"
        if function in _BY_SHAPE_ALONE:
            return function(*(np.broadcast_to(np.empty((), a.dtype), a.shape) if isinstance(a, Array) else a for a in args), **kwargs)
        if special := OVERRIDES.get(name):
            return special(*args, **kwargs)
        return _routing.run(name, function, args, kwargs, known=_tables.has(name))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if self._is_deferred and any(overrides_ufuncs(v) for v in (*inputs, *kwargs.get("out", ()))):
            return NotImplemented
        if "out" in kwargs and len(kwargs["out"]) == 1:
            (kwargs["out"],) = kwargs["out"]
        module = next((m for m in ("numpy", "scipy.special") if getattr(sys.modules.get(m), ufunc.__name__, None) is ufunc), "ufunc")
        name = f"{module}.{ufunc.__name__}"
        known = _tables.has(name) and (method == "__call__" or _tables.has(f"numpy.ufunc.{method}"))
        return _routing.run(name if method == "__call__" else f"{name}.{method}", getattr(ufunc, method), inputs, kwargs, known=known)

    if TYPE_CHECKING:  # which cannot see what _members adds

        def __getattr__(self, name: str) -> Any: ...
        def _binary(self, other: object, /) -> Any: ...
        def _unary(self, /) -> Any: ...

        __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = __matmul__ = __divmod__ = _binary
        __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = __rmatmul__ = __rdivmod__ = _binary
        __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __rand__ = __ror__ = __rxor__ = __rlshift__ = __rrshift__ = _binary
        __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _binary
        __neg__ = __pos__ = __invert__ = __abs__ = _unary


_BY_SHAPE_ALONE = frozenset({np.shape, np.ndim, np.size, np.result_type, np.can_cast, np.iscomplexobj, np.isrealobj, np.common_type})
# NumPy's functions, by name, that need more than a call of the engine's.
OVERRIDES: dict[str, Callable[..., Any]] = {}


def overrides_ufuncs(v: object) -> bool:
    return getattr(type(v), "__array_ufunc__", np.ndarray.__array_ufunc__) not in (np.ndarray.__array_ufunc__, Array.__array_ufunc__)


def adopt(array: NDArray[Any], is_fresh: bool = True) -> Any:
    """A NumPy array as troupe's, with the same memory, if it is large. A fresh one goes to the engine for its first large work."""
    found = Buffer.around(array) if array.nbytes >= _session.lazy_from and not _session.thread.nest else None
    if found is None:
        return array
    if is_fresh and not found[0].moves:
        found[0].balance = math.inf
    return Array._of(*found)


def compute(*arrays: Array) -> tuple[NDArray[Any], ...]:
    """The elements of each array, in a NumPy array of their own. They are computed together, in one job."""
    with _engine.turn:
        lazy = [a for a in arrays if a._buffer.owner is None]
        _routing.check_room("compute", sum(a.nbytes for a in lazy))
        copies = iter(_engine.fetch(lazy) if lazy else ())
        return tuple(next(copies) if a._buffer.owner is None else a._real().copy("K") for a in arrays)
