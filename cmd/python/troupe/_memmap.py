"""numpy.memmap. A large map that is only read is a lazy array, so that work on it stays within the budget."""

import contextlib
import os
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from troupe import _session
from troupe._array import Array
from troupe._files import _WRITING, _identity
from troupe._memory import Buffer, engine_name, is_basic


class _Reader:
    """A file's elements as they were when it was mapped, for all that is computed from them."""

    def __init__(self, real: "np.memmap[Any, Any]", identity: tuple[int, int]) -> None:
        self.real, self.identity, self.shape, self.dtype = real, identity, real.shape, real.dtype
        self.elements: NDArray[Any] = real
        self.array: Callable[[], _Mapped | None] = lambda: None

    def __getitem__(self, region: Any) -> NDArray[Any]:
        part: NDArray[Any] = self.elements[region]
        return part

    def detach(self) -> None:
        """Comes before the file changes. What has been derived keeps a copy, and the map itself is NumPy's from now on."""
        with tempfile.TemporaryFile(dir=os.environ.get("TMPDIR") or ("/var/tmp" if os.path.isdir("/var/tmp") else None)) as copy:
            self.real.tofile(copy)
            copy.flush()
            self.elements = np.memmap(copy, self.dtype, "r", shape=self.shape)
        if (array := self.array()) is not None:
            array._buffer, array._view = Buffer(self.dtype, self.shape), None
            array._buffer.settle(self.real)


class _Mapped(Array):
    """Its small parts, and its memory, are the map's own."""

    __slots__ = ("_map",)
    _map: "np.memmap[Any, Any]"
    mode = "r"

    @property
    def filename(self) -> str | None:
        return self._map.filename

    @property
    def offset(self) -> int:
        return self._map.offset

    def flush(self) -> None:
        pass

    def _bytes_to_take(self) -> int:
        return 0

    def _taken(self, taker: str) -> NDArray[Any]:
        return np.asarray(self._map)

    def __getitem__(self, key: Any) -> Any:
        items = key if isinstance(key, tuple) else (key,)
        if is_basic(items) and self._map[key].nbytes >= max(_session.lazy_from, 1) or any(isinstance(item, Array) for item in items):
            return super().__getitem__(key)
        return self._map[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._map)


_readers: "weakref.WeakSet[_Reader]" = weakref.WeakSet()
_writable: "weakref.WeakKeyDictionary[Any, tuple[int, int]]" = weakref.WeakKeyDictionary()
_is_watching = False


def _before_change(event: str, args: tuple[Any, ...]) -> None:
    if _readers and (event == "open" and args[2] & _WRITING or event == "os.truncate") and not isinstance(args[0], int):
        for reader in [each for each in _readers if each.identity == _identity(args[0])]:
            reader.detach()
            _readers.discard(reader)


def _lazily(real: "np.memmap[Any, Any]", identity: tuple[int, int]) -> Array:
    global _is_watching
    from troupe._chunked.sources import from_array

    reader = _Reader(real, identity)
    x = from_array(reader, name=str(real.filename))
    array = _Mapped._of(x._buffer, x._layout._replace(writeable=False))
    array._map, reader.array = real, weakref.ref(array)
    _readers.add(reader)
    if not _is_watching:
        _is_watching = True
        sys.addaudithook(_before_change)
    return array


class _Kind(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), (np.memmap, _Mapped)) if cls is memmap else super().__instancecheck__(instance)


class memmap(np.memmap, metaclass=_Kind):
    __doc__ = np.memmap.__doc__
    __module__ = "troupe.numpy"

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is not memmap:
            return super().__new__(cls, *args, **kwargs)
        real = np.memmap(*args, **kwargs)
        if (identity := _identity(real.filename)) is None:
            return real
        if real.mode in ("r+", "w+"):
            _writable[real.base] = identity
        is_large = real.nbytes >= _session.lazy_from and real.ndim and real.flags.c_contiguous and engine_name(real.dtype)
        if real.mode == "r" and is_large and identity not in _writable.values() and not _session.thread.nest:
            with contextlib.suppress(RuntimeError):  # a fork cannot give the engine a source
                return _lazily(real, identity)
        return real
