"""The channel on which an engine asks this process to run bodies: functions on tiles, and reads and writes of regions.

Package cmd/internal/foreign describes the messages.
"""

from __future__ import annotations

import ctypes
import json
import math
import mmap
import os
import select
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

VARIABLE = "TROUPE_TASK_CHANNEL"
PIPE_BYTES = 1 << 20
_CLOSE_ON_EXEC = 1

Block = NDArray[Any]
Region = tuple[slice, ...]
# A body is given its arguments' blocks, where those lie, and the region of its result, which a write has not.
Body = Callable[[list[Block], list[Region], Region], Any]


class Part(TypedDict):
    dtype: str
    lo: list[int]
    hi: list[int]
    offset: NotRequired[int]


class Header(TypedDict):
    id: int
    key: str
    forget: NotRequired[bool]
    code: NotRequired[int]
    args: NotRequired[list[Part]]
    out: NotRequired[Part]


class Outcome(TypedDict, total=False):
    id: int
    error: str
    unknown: bool
    # The pickled exception, from a helper to the process that started it.
    raised: str


@dataclass
class Request:
    header: Header
    code: bytes
    # The bytes of each argument that is not in shared memory.
    sent: list[NDArray[np.uint8]]


@dataclass
class Reply:
    outcome: Outcome
    result: NDArray[np.uint8] | None = None


def shape_of(part: Part) -> tuple[int, ...]:
    return tuple(hi - lo for lo, hi in zip(part["lo"], part["hi"], strict=True))


def region_of(part: Part) -> Region:
    return tuple(map(slice, part["lo"], part["hi"]))


def size_of(part: Part) -> int:
    return math.prod(shape_of(part)) * np.dtype(part["dtype"]).itemsize


class Line:
    """One end of a pair of pipes. Reading raises EOFError once the other end has closed."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        # Unbuffered files have no lock that a thread could hold at a fork or at exit.
        self._incoming: BinaryIO = open(incoming, "rb", 0)  # noqa: SIM115
        self._outgoing: BinaryIO = open(outgoing, "wb", 0)  # noqa: SIM115
        self._writing = threading.Lock()

    def _read(self, size: int) -> NDArray[np.uint8]:
        data = np.empty(size, np.uint8)
        rest = data.data
        while len(rest):
            if not (count := self._incoming.readinto(rest)):  # type: ignore[attr-defined]
                raise EOFError
            rest = rest[count:]
        return data

    def _read_header(self) -> Any:
        (length,) = struct.unpack("<I", self._read(4).data)
        return json.loads(self._read(length).tobytes())

    def _write(self, header: Header | Outcome, pieces: Sequence[bytes | memoryview]) -> None:
        text = json.dumps(header).encode()
        with self._writing:
            for piece in (struct.pack("<I", len(text)) + text, *pieces):
                rest = memoryview(piece)
                while len(rest):
                    rest = rest[self._outgoing.write(rest) :]

    def read_request(self) -> Request:
        header: Header = self._read_header()
        code = self._read(header.get("code", 0)).tobytes()
        return Request(header, code, [self._read(size_of(arg)) for arg in header.get("args", []) if "offset" not in arg])

    def write_request(self, request: Request) -> None:
        self._write({**request.header, "code": len(request.code)}, [request.code, *(data.data for data in request.sent)])

    def read_reply(self, request: Request) -> Reply:
        outcome: Outcome = self._read_header()
        out = request.header.get("out")
        if out is None or "offset" in out or "error" in outcome or "unknown" in outcome:
            return Reply(outcome)
        return Reply(outcome, self._read(size_of(out)))

    def write_reply(self, request: Request, reply: Reply) -> None:
        self._write({**reply.outcome, "id": request.header["id"]}, [] if reply.result is None else [reply.result.data])

    def await_hang_up(self) -> None:
        """Returns once the other end has closed, whatever is still to be read. Windows cannot tell."""
        watch = select.poll()
        watch.register(self._incoming, 0)
        watch.poll()

    def close(self) -> None:
        self._outgoing.close()
        self._incoming.close()


def open_line() -> tuple[Line, tuple[int, int]]:
    """A new line, and the descriptors of its other end: where that writes, and where it reads."""
    (incoming, written), (read, outgoing) = os.pipe(), os.pipe()
    if sys.platform == "linux":
        import fcntl

        for descriptor in incoming, outgoing:
            with suppress(OSError):  # a user's pipes have a limit in all
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return Line(incoming, outgoing), (written, read)


def open_memory() -> int | None:
    """The file in which an engine keeps the tiles that it shares. It has no name, and takes nothing of /dev/shm."""
    # A Python that was built for an old C library, as conda's is, lacks os.memfd_create.
    create = getattr(ctypes.CDLL(None), "memfd_create", None) if sys.platform == "linux" else None
    descriptor: int = create(b"troupe tiles", _CLOSE_ON_EXEC) if create else -1
    return descriptor if descriptor >= 0 else None


def spawn(command: Sequence[str], ends: tuple[int, int], memory: int | None, **options: Any) -> subprocess.Popen[bytes]:
    """Starts a process that has the other end of a line, and finds its descriptors in the environment."""
    inherited = [*ends] if memory is None else [*ends, memory]
    if sys.platform == "win32":
        import msvcrt

        inherited = [msvcrt.get_osfhandle(descriptor) for descriptor in inherited]
        for handle in inherited:
            os.set_handle_inheritable(handle, True)
        options["startupinfo"] = subprocess.STARTUPINFO(lpAttributeList={"handle_list": inherited})
    else:
        options["pass_fds"] = inherited
    described = " ".join(["{}.{}".format(*sys.version_info), *map(str, inherited)])
    options["env"] = {**(options.get("env") or os.environ), VARIABLE: described}
    try:
        return subprocess.Popen(command, **options)
    finally:
        for descriptor in ends:
            os.close(descriptor)


def inherit() -> tuple[Line, int | None]:
    """The line and the memory that `spawn` has left this process."""
    inherited = [int(field) for field in os.environ.pop(VARIABLE).split()[1:]]
    if sys.platform == "win32":
        import msvcrt

        inherited = [msvcrt.open_osfhandle(handle, 0) for handle in inherited]
    outgoing, incoming, *memory = inherited
    return Line(incoming, outgoing), memory[0] if memory else None


class Loan:
    """The arguments of one request, as arrays that a body may write to or keep."""

    def __init__(self, request: Request, memory: int | None) -> None:
        self._maps: list[mmap.mmap] = []
        self._request, self._memory = request, memory

    def blocks(self) -> list[Block]:
        sent = iter(self._request.sent)
        return [
            (self._map(arg) if "offset" in arg else next(sent)).view(arg["dtype"]).reshape(shape_of(arg))
            for arg in self._request.header.get("args", [])
        ]

    def _map(self, part: Part) -> NDArray[np.uint8]:
        assert self._memory is not None
        skipped = part["offset"] % mmap.ALLOCATIONGRANULARITY
        # The system copies a page that is written to, so the engine's tile stays as it was.
        self._maps.append(mmap.mmap(self._memory, skipped + size_of(part), access=mmap.ACCESS_COPY, offset=part["offset"] - skipped))
        return np.frombuffer(self._maps[-1], np.uint8, offset=skipped)

    def give(self, result: Block) -> Reply:
        """Puts a result of the right dtype and shape where the engine wants it."""
        data = np.ascontiguousarray(result).reshape(-1).view(np.uint8)
        if (offset := self._request.header["out"].get("offset")) is None:
            return Reply({}, data)
        assert self._memory is not None
        written = 0
        while written < data.size:
            written += os.pwrite(self._memory, data[written:].data, offset + written)
        return Reply({})

    def end(self) -> None:
        for mapped in self._maps:
            try:
                mapped.close()
            except BufferError:
                # An array has outlived the call, and the engine will use the memory again: make each page its own.
                np.frombuffer(mapped, np.uint8)[:: mmap.PAGESIZE] |= 0
