"""One connection to the engine. The Go package cmd/internal/bridge describes its frames."""

import json
import mmap
import socket
import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Message = dict[str, Any]

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().decode


def frame_of(message: Message) -> bytes:
    text = _encode(message).encode()
    return len(text).to_bytes(4, "little") + text


def _bytes_of(contiguous: NDArray[Any]) -> NDArray[np.uint8]:
    return contiguous.reshape(-1).view(np.uint8)


def _scatter(data: NDArray[np.uint8], arrays: Iterable[NDArray[Any]]) -> None:
    for array in arrays:
        array[...], data = np.ndarray(array.shape, array.dtype, data), data[array.nbytes :]


class Channel:
    def __init__(self, network: str, address: str, token: str, memory: int | None) -> None:
        if network == "unix":
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
            self._socket.connect(address)
        else:
            host, port = address.rsplit(":", 1)
            self._socket = socket.create_connection((host, int(port)))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(None)  # whatever default the program has set
        self._reader = self._socket.makefile("rb")
        self._socket.sendall(token.encode())
        offset, count, self._slot_bytes, self._window_from = struct.unpack("<4q", self._read(32))
        self._slots, self._emptied = None, 0
        if offset >= 0 and memory is not None:
            self._slots = np.frombuffer(mmap.mmap(memory, count * self._slot_bytes, offset=offset), np.uint8).reshape(count, -1)

    def send(self, frames: bytes, arrays: Iterable[NDArray[Any]] = ()) -> None:
        self._socket.sendall(frames)
        for array in arrays:
            self._send_bytes(_bytes_of(np.ascontiguousarray(array)))

    def _send_bytes(self, data: NDArray[np.uint8]) -> None:
        if self._slots is None or len(data) < self._window_from:
            self._socket.sendall(data.data)
            return
        starts = range(0, len(data), self._slot_bytes)
        for turn, start in enumerate(starts):
            if turn >= len(self._slots):
                self._await_slots(1)
            part = data[start : start + self._slot_bytes]
            self._slots[turn % len(self._slots), : len(part)] = part
            self._socket.sendall(b"\0")
        self._await_slots(min(len(starts), len(self._slots)))

    def _await_slots(self, count: int) -> None:
        if any(self._read(count)):  # the engine has given up, and that is its last frame
            raise ConnectionResetError

    def _read(self, length: int) -> bytes:
        if len(text := self._reader.read(length)) < length:
            raise ConnectionResetError
        return text

    def receive(self) -> Message:
        message: Message = _decode(self._read(int.from_bytes(self._read(4), "little")).decode())
        return message

    def receive_into(self, *arrays: NDArray[Any]) -> None:
        """Several arrays come as one, and fit in a slot."""
        size = sum(array.nbytes for array in arrays)
        if len(arrays) == 1 and arrays[0].flags.c_contiguous:
            self._receive_bytes(_bytes_of(arrays[0]))
        elif self._slots is not None and self._window_from <= size <= self._slot_bytes:
            for slot in self._filled_slots(self._slots, 1):
                _scatter(slot, arrays)
        else:
            self._receive_bytes(data := np.empty(size, np.uint8))
            _scatter(data, arrays)

    def _receive_bytes(self, data: NDArray[np.uint8]) -> None:
        if self._slots is None or len(data) < self._window_from:
            if self._reader.readinto(data.data) < len(data):
                raise ConnectionResetError
            return
        for turn, slot in enumerate(self._filled_slots(self._slots, -(-len(data) // self._slot_bytes))):
            part = data[turn * self._slot_bytes :][:self._slot_bytes]
            part[:] = slot[: len(part)]

    def _filled_slots(self, slots: NDArray[np.uint8], count: int) -> Iterator[NDArray[np.uint8]]:
        for _ in range(count):
            self._await_slots(1)
            yield slots[self._emptied % len(slots)]
            self._emptied += 1
            self._socket.sendall(b"\0")

    def shut_down(self) -> None:
        """Ends the connection under a thread that is reading it."""
        self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
