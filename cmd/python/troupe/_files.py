"""Loads large files lazily, and keeps such arrays whole when the program then changes their files."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from troupe import _array, _engine, _routing, _session
from troupe._errors import UnsupportedError
from troupe._standins import stands_in_for

_NPY_MAGIC = b"\x93NUMPY"
_WRITING = os.O_WRONLY | os.O_RDWR

# The files that arrays were loaded from, and the folders above them, by device and inode.
_loaded: set[tuple[int, int]] = set()


def _identity(path: Any) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, TypeError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _before_change(event: str, args: tuple[Any, ...]) -> None:
    if event == "open" and args[2] & _WRITING or event == "os.truncate":
        op, paths = "detach", args[:1]
    elif event in ("os.remove", "os.rename", "shutil.rmtree"):
        op, paths = "retain", args[: 2 if event == "os.rename" else 1]
    else:
        return
    for path in paths:
        if not isinstance(path, int) and _identity(path) in _loaded:
            _engine.request(op, os.path.abspath(os.fsdecode(path)), ())


def watch(path: str) -> None:
    """Has the engine told before Python overwrites or removes a file."""
    if not _loaded:
        sys.addaudithook(_before_change)
        _loaded.add((0, 0))
    while (identity := _identity(path)) and identity not in _loaded:
        _loaded.add(identity)
        path = os.path.dirname(path)


def located(path: Any) -> Any:
    """A path that does not depend on the working directory, which the engine does not share."""
    if not isinstance(path, str | os.PathLike) or "://" in os.fspath(path):
        return path
    return os.path.abspath(path)


def _is_large_npy(file: object) -> bool:
    if not isinstance(file, str | os.PathLike) or not os.path.isfile(file) or os.path.getsize(file) < _session.lazy_from:
        return False
    with open(file, "rb") as opened:
        return opened.read(len(_NPY_MAGIC)) == _NPY_MAGIC


def _load_lazily(path: str, name: str, *args: object) -> Any:
    """None if the engine cannot read the array as NumPy would."""
    try:
        array = _engine.call(name, path, *args)
    except (UnsupportedError, TypeError, ValueError, RuntimeError):
        return None
    watch(path)
    return array


class NpzFile(np.lib.npyio.NpzFile):
    """An archive whose large members are read as they are needed."""

    _path: str
    _identity: tuple[int, int] | None

    def __getitem__(self, key: str) -> Any:
        member = self.zip and self.zip.NameToInfo.get(f"{key}.npy")
        is_lazy = member and member.file_size >= _session.lazy_from and _identity(self._path) == self._identity
        array = _load_lazily(self._path, "troupe.load", key) if is_lazy else None
        return super().__getitem__(key) if array is None else array


@stands_in_for(np.load)
def load(file: Any, mmap_mode: Any = None, *args: Any, **kwargs: Any) -> Any:
    if "://" in str(file) and isinstance(file, str):
        return _engine.call("numpy.load", file, mmap_mode)
    if mmap_mode in (None, "r", "c") and _is_large_npy(file) and (array := _load_lazily(located(file), "numpy.load", mmap_mode)) is not None:
        return array
    loaded = np.load(file, mmap_mode, *args, **kwargs)
    if type(loaded) is np.lib.npyio.NpzFile and isinstance(file, str | os.PathLike):
        loaded.__class__, loaded._path, loaded._identity = NpzFile, located(file), _identity(file)  # type: ignore[attr-defined]
    return _array.adopt(loaded) if type(loaded) is np.ndarray else loaded


def _save(real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    name = f"numpy.{real.__name__}"
    file, *rest = args or [kwargs.pop("fname" if real is np.savetxt else "file")]
    if isinstance(file, str | os.PathLike) and not os.fspath(file).startswith("/dev/"):
        return _routing.run(name, real, (located(file), *rest), kwargs)
    # Only Python can write to its open files.
    read = [v._read() if isinstance(v, _array.Array) else v for v in (*rest, *kwargs.values())]
    return real(file, *read[: len(rest)], **dict(zip(kwargs, read[len(rest):], strict=True)))


for _real in (np.save, np.savez, np.savez_compressed, np.savetxt):
    _array.OVERRIDES[f"numpy.{_real.__name__}"] = functools.partial(_save, _real)
