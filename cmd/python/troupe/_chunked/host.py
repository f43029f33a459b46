"""Runs the bodies that an engine asks for: on threads of this process, or in helper processes."""

from __future__ import annotations

import base64
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from troupe import _session
from troupe._chunked import failures, line, nesting, pickling
from troupe._chunked.line import Block, Body, Line, Loan, Part, Reply, Request

# A key that begins so belongs to a function that runs in helper processes.
IN_PROCESSES = "process-"
# So many functions that came as code are remembered.
MOST_RECEIVED = 32


@dataclass
class _Entry:
    body: Body | None
    code: bytes
    uses: int = 0


class Host:
    """Answers the requests on one line."""

    def __init__(self, own: Line, memory: int | None, *, is_helper: bool = False) -> None:
        self._line, self._memory, self._nest, self._is_helper = own, memory, nesting.Nest(), is_helper
        self._reading, self._lock = threading.Lock(), threading.Lock()
        self._own: dict[str, _Entry] = {}
        self._received: OrderedDict[str, _Entry] = OrderedDict()
        self._helpers: list[_Helper] = []
        self._threads = self._idle = 0
        self._sources = 0

    def keep(self, key: str, body: Body, code: bytes = b"") -> None:
        """Holds a body until the engine, or `forget`, has let go of it as often."""
        with self._lock:
            self._own.setdefault(key, _Entry(body, code)).uses += 1
        self.start()

    def forget(self, key: str) -> None:
        with self._lock:
            if entry := self._own.get(key):
                entry.uses -= 1
                if not entry.uses:
                    del self._own[key]

    def count_source(self) -> int:
        """Numbers the sources, as a second run of the same program will."""
        with self._lock:
            self._sources += 1
            return self._sources

    def start(self) -> None:
        """Makes sure that a thread waits for the next request. The engine bounds how many are under way."""
        with self._lock:
            if not self._idle:
                self._idle, self._threads = 1, self._threads + 1
                threading.Thread(target=self.serve, name=f"troupe-task-{self._threads}", daemon=True).start()

    def serve(self) -> None:
        _session.thread.nest = self._nest
        with suppress(EOFError, OSError, ValueError):  # the line has been closed
            while True:
                self._serve_one()

    def _serve_one(self) -> None:
        with self._reading:
            request = self._line.read_request()
        if request.header.get("forget"):
            self.forget(request.header["key"])
            return
        if not self._is_helper:
            with self._lock:
                self._idle -= 1
            self.start()
        reply = self._answer(request)
        with self._lock:
            self._idle += 1
        self._line.write_reply(request, reply)

    def _find(self, request: Request) -> _Entry | None:
        key = request.header["key"]
        with self._lock:
            if request.code and key not in self._received:
                self._received[key] = _Entry(None, request.code)
                if len(self._received) > MOST_RECEIVED:
                    self._received.popitem(last=False)
            return self._own.get(key) or self._received.get(key)

    def _answer(self, request: Request) -> Reply:
        if (entry := self._find(request)) is None:
            return Reply({"unknown": True})
        loan = Loan(request, self._memory)
        try:
            if request.header["key"].startswith(IN_PROCESSES) and not self._is_helper:
                return self._relay(request, entry.code)
            if entry.body is None:
                entry.body = pickle.loads(entry.code)
            return _run(entry.body, request, loan)
        except BaseException as error:  # noqa: BLE001 - even SystemExit is the caller's to see
            return self._report(error)
        finally:
            loan.end()

    def _report(self, error: BaseException) -> Reply:
        if not self._is_helper:
            return Reply({"error": failures.remember(error)})
        reply = Reply({"error": failures.describe(error)})
        with suppress(Exception):
            reply.outcome["raised"] = base64.b64encode(pickling.dumps(error)).decode()
        return reply

    def _relay(self, request: Request, code: bytes) -> Reply:
        with self._lock:
            helper = self._helpers.pop() if self._helpers else None
        helper = helper or _Helper(self._memory)
        reply = helper.ask(request, code)
        with self._lock:
            self._helpers.append(helper)
        if raised := reply.outcome.pop("raised", None):
            with suppress(Exception):  # not every exception can be rebuilt, and its text will then do
                error = pickle.loads(base64.b64decode(raised))
                reply.outcome["error"] = failures.remember(error, reply.outcome["error"])
        return reply

    def close(self) -> None:
        """Ends the processes that have worked for it."""
        self._nest.close()
        while self._helpers:
            self._helpers.pop().end()


def _run(body: Body, request: Request, loan: Loan) -> Reply:
    regions, out = [line.region_of(arg) for arg in request.header.get("args", [])], request.header.get("out")
    result = body(loan.blocks(), regions, line.region_of(out) if out else ())
    return loan.give(_as_part(result, out)) if out else Reply({})


def _as_part(result: object, part: Part) -> Block:
    return conform(result, np.dtype(part["dtype"]), line.shape_of(part))


def conform(result: object, dtype: np.dtype[np.generic], shape: tuple[int, ...]) -> Block:
    """What a body gave, as an array of the dtype and shape that were promised for it."""
    if result is None:
        raise TypeError("the function returned None, and not an array")
    if isinstance(result, np.ma.MaskedArray) and np.ma.is_masked(result) and result.dtype.kind in "fc":
        result = result.filled(np.nan)
    block = np.asarray(result)
    if block.shape != shape:
        raise ValueError(
            f"the result has shape {block.shape} where {shape} is expected; "
            "say how a function changes its blocks with chunks, drop_axis, new_axis or output_sizes"
        )
    if np.can_cast(block.dtype, dtype, "safe") or block.dtype.kind in "fcO" and dtype.kind == "c" or block.dtype.kind in "fiuO" and dtype.kind == "f":
        return block.astype(dtype, copy=False)
    with np.errstate(invalid="ignore"):
        cast = block.astype(dtype)
    if not np.array_equal(cast, block, equal_nan=block.dtype.kind in "mM"):
        raise TypeError(f"the result has {block.dtype} values that the expected {dtype} cannot hold; give the right dtype")
    return cast


class _Helper:
    """A process that runs one function at a time. It ends when its line does."""

    def __init__(self, memory: int | None) -> None:
        self._line, ends = line.open_line()
        program = f"import sys; sys.path[:] = {sys.path!r}; from troupe._chunked.host import help_parent; help_parent()"
        self._process = line.spawn([sys.executable, "-c", program], ends, memory, stdin=subprocess.DEVNULL, env=nesting.environment())

    def ask(self, request: Request, code: bytes) -> Reply:
        try:
            reply = self._exchange(Request(request.header, b"", request.sent))
            return self._exchange(Request(request.header, code, request.sent)) if "unknown" in reply.outcome else reply
        except (EOFError, OSError):
            raise ChildProcessError(f"the process that ran the function ended with status {self.end()}") from None

    def _exchange(self, request: Request) -> Reply:
        self._line.write_request(request)
        return self._line.read_reply(request)

    def end(self) -> int:
        self._line.close()
        return self._process.wait()


def help_parent() -> None:
    """A helper's life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    own, memory = line.inherit()
    if sys.platform != "win32":
        threading.Thread(target=_end_with_parent, args=(own,), daemon=True).start()
    Host(own, memory, is_helper=True).serve()


def _end_with_parent(own: Line) -> None:
    """Does not wait for the function under way."""
    own.await_hang_up()
    sys.stdout.flush()
    os._exit(0)
