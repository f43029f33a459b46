"""The engine's process: starting it, talking to it, and ending it."""

import json
import os
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from troupe._channel import Channel, Message, frame_of
from troupe._chunked import line
from troupe._errors import EngineError, exception_of
from troupe._progress import Progress

if TYPE_CHECKING:
    from troupe._chunked.host import Host
    from troupe._memory import Layout

T = TypeVar("T")
_MOST_AHEAD = 32

_BINARY = os.path.join(os.path.dirname(__file__), "bin", "troupe.exe" if sys.platform == "win32" else "troupe")


def binary() -> str:
    return os.environ.get("TROUPE_BINARY", _BINARY)


class FlagsError(ValueError):
    """The engine has not accepted its flags, or has only shown its help."""

    def __init__(self, status: int) -> None:
        super().__init__("troupe has not accepted its settings, for the reason that it has printed")
        self.status = status


class Engine:
    """A running engine. It ends when its standard input does, and so with this process, however that ends."""

    def __init__(self, flags: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        (self._line, ends), self._memory = line.open_line(), line.open_memory()
        self._host: Host | None = None
        try:
            # In a group of its own it does not get the terminal's Ctrl-C, which is for Python to handle.
            self.process = line.spawn(
                [binary(), "bridge", *flags], ends, self._memory, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment,
                start_new_session=True, creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise EngineError(f"cannot start troupe's engine, {binary()}: {error.strerror}; install the package again") from None
        assert self.process.stdin and self.process.stdout
        self._lifeline = self.process.stdin
        with self.process.stdout as output:
            first = output.readline()
            if not first.startswith(b"{"):
                sys.stdout.write((first + output.read()).decode())
                self._lifeline.close()
                raise FlagsError(self.process.wait())
        self.greeting: Message = json.loads(first)
        self.flags = list(flags)
        self.has_arrays = False
        self._client = 0
        self._channel: Channel | None = None
        self._turn = threading.RLock()
        self._is_busy = False
        self._released: deque[int] = deque()
        # The result of each kind of call that need not be waited for.
        self.foreseen: dict[Hashable, Layout] = {}
        # The frames of such calls since the last reply, which a new connection needs again, and the last one's handle.
        self._ahead: list[bytes] = []
        self._ahead_handle = 0
        self._is_own = True
        # A fork's arrays last as long as the connection that asked for them.
        self._own_arrays: Channel | None = None
        self._forked: tuple[Channel, int] | None = None

    def host(self) -> "Host":
        """What runs Python's functions and reads for the engine's tasks."""
        from troupe._chunked.host import Host

        if not self._is_own:
            raise RuntimeError("a fork cannot give troupe's engine functions or sources; use multiprocessing's start method 'spawn'")
        with self._turn:
            self._host = self._host or Host(self._line, self._memory)
            return self._host

    def exchange(
        self, request: Message, arrays: Iterable[NDArray[Any]], read: Callable[[Message, Channel], T], into: Sequence[NDArray[Any]] = (),
    ) -> T:
        """Sends a request, fills `into` with the regions that come, and has `read` take the reply."""
        with self._turn:
            if self._is_busy:
                raise RuntimeError("troupe was called from a signal handler or a finalizer while it was waiting for the engine")
            self._is_busy, progress = True, None
            try:
                channel = self._send(request, arrays)
                while "regions" in (reply := channel.receive()) or "progress" in reply:
                    if regions := reply.get("regions"):
                        channel.receive_into(*(into[r["array"]][*map(slice, r["lo"] or (), r["hi"] or ()), ...] for r in regions))
                    else:
                        (progress := progress or Progress()).show(*reply["progress"])
                self._ahead.clear()
                if "error" not in reply:
                    return read(reply, channel)
            except BaseException as error:
                self._give_up(error)
                raise
            finally:
                self._is_busy = False
                if progress:
                    progress.close()
        raise exception_of(reply["error"]["class"], reply["error"], request.get("place", ""))

    def can_go_ahead(self) -> bool:
        return len(self._ahead) < _MOST_AHEAD and not self._is_busy

    def go_ahead(self, request: Message, arrays: Iterable[NDArray[Any]], result: Message) -> int:
        """Sends a call that gets no reply, and returns the handle that its result will have."""
        with self._turn:
            self._is_busy = True
            try:
                channel = self._channel or self._reconnect()
                self._ahead_handle -= 1
                request["foreseen"] = result | {"handle": self._ahead_handle}
                self._ahead.append(b"".join([self._frame_of(request), *(array.tobytes() for array in arrays)]))
                channel.send(self._ahead[-1])
                return self._ahead_handle
            except BaseException as error:
                self._give_up(error)
                raise
            finally:
                self._is_busy = False

    def release(self, handle: int, at_once: bool) -> None:
        """Drops a buffer, with the next request or at once. It may be called by the collector, in the middle of anything."""
        self._released.append(handle)
        if at_once and self._channel and self._turn.acquire(blocking=False):
            was_busy, self._is_busy = self._is_busy, True
            try:
                if not was_busy:
                    self._send({"op": "release"})
            except BaseException as error:
                self._hang_up()
                if not isinstance(error, OSError):  # the next request will report that
                    raise
            finally:
                self._is_busy = was_busy
                self._turn.release()

    def close(self, counts: Counter[tuple[str, str]], failure: str) -> int:
        """Has the engine write its figures and end, and returns its exit status."""
        if not self._is_own or self._lifeline.closed or self.process.poll() is not None:
            return 0
        fallbacks = [{"function": name, "place": place, "calls": calls} for (name, place), calls in counts.most_common()]
        channel = None
        self._line.close()  # or the engine would wait for the functions under way
        if self._host:
            self._host.close()
        try:
            # A daemon thread may be waiting for a job, which this cancels.
            if self._channel:
                self._channel.shut_down()
            channel = self._connect()
            channel.send(frame_of({"op": "close", "fallbacks": fallbacks, "failure": failure}))
            channel.receive()
        except OSError:
            pass  # it has ended, as it should
        finally:
            self._lifeline.close()
            if channel:
                channel.close()
        if self._turn.acquire(blocking=False):
            self._hang_up()
            self._turn.release()
        return self.process.wait()

    def before_fork(self) -> None:
        """Has the engine set aside the arrays as they are now, for the child."""
        self._turn.acquire()
        try:
            channel = self._connect()
            channel.send(b"".join([*self._ahead, self._frame_of({"op": "fork"})]))
            while "progress" in (reply := channel.receive()):
                pass
            self._forked = channel, reply["value"].get("int", -1)
        except OSError:
            self._forked = None  # the child hears of it if it uses an array

    def after_fork(self, in_child: bool) -> None:
        forked, self._forked = self._forked, None
        if in_child:
            self._hang_up()
            self._lifeline.close()
            self._line.close()
            self._is_own, self._turn, self._ahead = False, threading.RLock(), []
            self._own_arrays, self._client = forked or (None, -1)
            return
        if forked:
            forked[0].close()
        self._turn.release()

    def _connect(self) -> Channel:
        return Channel(self.greeting["network"], self.greeting["address"], self.greeting["token"], self._memory)

    def _frame_of(self, request: Message) -> bytes:
        request["client"], request["released"] = self._client, [self._released.popleft() for _ in range(len(self._released))]
        return frame_of(request)

    def _send(self, request: Message, arrays: Iterable[NDArray[Any]] = ()) -> Channel:
        channel = self._channel or self._reconnect()
        channel.send(self._frame_of(request), arrays)
        return channel

    def _reconnect(self) -> Channel:
        self._channel = self._connect()
        self._channel.send(b"".join(self._ahead))
        return self._channel

    def _give_up(self, error: BaseException) -> None:
        self._hang_up()  # which cancels the job
        if isinstance(error, ConnectionError | FileNotFoundError):
            raise self._death() from None

    def _hang_up(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.close()

    def _death(self) -> EngineError:
        try:
            status = self.process.wait(1) if self._is_own else 0
        except subprocess.TimeoutExpired:
            return EngineError("troupe's engine has dropped the connection, perhaps for want of memory or of disk for an operand")
        how = f"was killed by signal {-status}" if status < 0 else f"has ended with status {status}" if status else "has ended"
        return EngineError(f"troupe's engine {how}, and its arrays are lost")
