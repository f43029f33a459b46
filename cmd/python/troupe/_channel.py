"""One connection to the engine. The Go package cmd/internal/bridge describes its frames."""

import json
import socket
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Message = dict[str, Any]

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().decode


def _bytes_of(contiguous: NDArray[Any]) -> memoryview:
    return contiguous.reshape(-1).view(np.uint8).data  # the buffer protocol has no times


class Channel:
    def __init__(self, network: str, address: str, token: str) -> None:
        if network == "unix":
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 << 20)
            self._socket.connect(address)
        else:
            host, port = address.rsplit(":", 1)
            self._socket = socket.create_connection((host, int(port)))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(None)  # whatever default the program has set
        self._reader = self._socket.makefile("rb")
        self._socket.sendall(token.encode())

    def send(self, message: Message, arrays: Iterable[NDArray[Any]] = ()) -> None:
        text = _encode(message).encode()
        self._socket.sendall(len(text).to_bytes(4, "little") + text)
        for array in arrays:
            self._socket.sendall(_bytes_of(np.ascontiguousarray(array)))

    def receive(self) -> Message:
        length = int.from_bytes(self._reader.read(4), "little")
        text = self._reader.read(length)
        if not text or len(text) < length:
            raise ConnectionResetError
        message: Message = _decode(text.decode())
        return message

    def receive_into(self, array: NDArray[Any]) -> None:
        landing = array if array.flags.c_contiguous else np.empty(array.shape, array.dtype)
        if self._reader.readinto(_bytes_of(landing)) < array.nbytes:
            raise ConnectionResetError
        if landing is not array:
            array[...] = landing

    def shut_down(self) -> None:
        """Ends the connection under a thread that is reading it."""
        self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
