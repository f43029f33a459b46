"""Makes a lazy array of a body that computes its blocks."""

from __future__ import annotations

import base64
import functools
import pickle
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from troupe import _session
from troupe._array import Array
from troupe._chunked import pickling
from troupe._chunked.array import ChunkedArray, foreign
from troupe._chunked.host import IN_PROCESSES
from troupe._chunked.line import Body

# A job's program carries the code to every worker.
MOST_CODE = 256 << 20


class Read(NamedTuple):
    """What a block needs along one axis of an argument, as expr.BlockRead describes."""

    axis: int
    before: int = 0
    after: int = 0
    chunk: int = 0


WHOLE = Read(-1)


def apply(
    body: Body | None,
    name: str,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    cuts: Sequence[list[int] | None],
    operands: Sequence[tuple[Array, list[Read]]],
    processes: bool,
) -> ChunkedArray:
    """Without a body, the result has the bytes of its one operand."""
    if not is_supported(dtype):
        raise TypeError(f"a function on tiles must give numbers, booleans or times, not {dtype}")
    key, code = ("", b"") if body is None else _register(body, name, processes)
    result: ChunkedArray = foreign(
        "blockwise", key, base64.b64encode(code).decode(), name, dtype.newbyteorder("="), shape, list(cuts),
        [x for x, _ in operands], [[list(read) for read in reads] for _, reads in operands],
    )  # fmt: skip
    return result


def is_supported(dtype: object) -> bool:
    if not isinstance(dtype, np.dtype):
        return False
    if dtype.kind in "mM":
        return np.datetime_data(dtype) in [(unit, 1) for unit in "generic Y M W D h m s ms us ns".split()]
    return dtype.kind in "biufc" and dtype.char not in "gG"


def _register(body: Body, name: str, processes: bool) -> tuple[str, bytes]:
    """Gives a body to the host. It returns the key, which is part of the name of every stored tile, and what workers need."""
    engine = _session.engine()
    code, digest = b"", None
    if processes or engine.greeting["is_cluster"]:
        code, digest = _sendable(body, name)
    elif engine.greeting["has_checkpoint"]:
        with suppress(Exception):  # then it is not known to be the same, and runs again
            code, digest = pickling.pickled(body)
    if digest:
        # What the function closes over may change before it runs, and the digest is of what it is now.
        body = pickle.loads(code)
    key = (IN_PROCESSES if processes else "") + (digest or secrets.token_hex(20))
    engine.host().keep(key, body, code if processes else b"")
    return key, code if engine.greeting["is_cluster"] else b""


def _sendable(body: Body, name: str) -> tuple[bytes, str | None]:
    try:
        code, digest = pickling.pickled(body)
    except (pickle.PicklingError, TypeError) as error:
        raise TypeError(f"{name} cannot be sent to another process: {error}; open files and make locks inside it") from error
    if len(code) > MOST_CODE:
        raise ValueError(f"{name} closes over {len(code) >> 20} MiB, and at most {MOST_CODE >> 20} can be sent; pass arrays to it as blocks")
    return code, digest


def name_of(func: Callable[..., Any]) -> str:
    while isinstance(func, functools.partial):
        func = func.func
    return str(getattr(func, "__name__", type(func).__name__))


def infer_dtypes(func: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], keyword: str) -> list[np.dtype[Any]]:
    """The dtypes that a function gives for arrays of one element."""
    samples = [np.ones((1,) * x.ndim, x.dtype) if isinstance(x, Array) else x for x in args]
    try:
        with np.errstate(all="ignore"):
            results = func(*samples, **kwargs)
    except Exception as error:
        raise ValueError(f"cannot find the dtype of {name_of(func)}, which fails on a sample with {error!r}; give {keyword}=") from error
    return [np.asarray(each).dtype for each in (results if isinstance(results, tuple) else [results])]
