"""The settings of this process, and the engine that they have started."""

import atexit
import os
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy

if TYPE_CHECKING:
    from troupe._chunked.nesting import Nest
    from troupe._process import Engine

# These are the engine's defaults until it has started, and then what it has said.
lazy_from = 4 << 20
no_fallback = False
# Set where troupe has taken NumPy's place in a program that was not written for it.
is_standing_in = False
# Why the program has ended early, if it has. A checkpoint then keeps what a rerun needs.
failure = ""

_engine: "Engine | None" = None
_starting = threading.RLock()
fallbacks: Counter[tuple[str, str]] = Counter()


class _Thread(threading.local):
    # Set in a thread that runs the engine's tasks. There troupe.numpy makes NumPy's arrays, and another engine serves any others.
    nest: "Nest | None" = None


thread = _Thread()


def engine() -> "Engine":
    """The engine, which starts when the first array needs it."""
    if thread.nest:
        return thread.nest.engine()
    with _starting:
        return _engine or start(())


def start(flags: Sequence[str]) -> "Engine":
    global _engine, lazy_from, no_fallback
    from troupe._process import Engine  # subprocess and socket take 10 ms to import

    with _starting:
        if _engine and _engine.has_arrays:
            raise RuntimeError("troupe.configure must come before the first large array")
        close()
        _engine = None
        _engine = Engine(flags)
        # glibc maps middling blocks anew each time until a large one has been freed, as the program's own would have been.
        numpy.empty(16 << 20, bool)
        lazy_from, no_fallback = _engine.greeting["lazy_from"], _engine.greeting["no_fallback"]
        return _engine


def configure(**settings: str | int | bool | os.PathLike[str] | Sequence[str]) -> None:
    """Sets the flags of `python -m troupe`, by their names with underscores. It must come before the first large array.

    For example: `troupe.configure(memory="512MiB", threads=2)`.
    """
    flags = []
    for name, value in settings.items():
        text = ",".join(value) if isinstance(value, list | tuple) else str(value)
        flags.append(f"--{name.replace('_', '-')}={text}")
    # Earlier settings stay, and the program's own arguments come last.
    earlier = _engine.flags if _engine else []
    end = len(earlier) - len(_engine.greeting["args"] or ()) if _engine else 0
    start([*earlier[:end], *flags, *earlier[end:]])


def close() -> int:
    """Ends the engine, if there is one, and returns its exit status."""
    return _engine.close(fallbacks, failure) if _engine else 0


def start_if_set_by_environment() -> None:
    """Two settings matter before there is any large array, and only the engine reads settings."""
    if os.environ.get("TROUPE_LAZY_FROM") or os.environ.get("TROUPE_NO_FALLBACK"):
        engine()


def _before_fork() -> None:
    _starting.acquire()
    if _engine and not thread.nest:
        _engine.before_fork()


def _after_fork(in_child: bool) -> None:
    global _starting
    if _engine and not thread.nest:
        _engine.after_fork(in_child)
    if in_child:
        thread.nest = thread.nest and type(thread.nest)()
        _starting = threading.RLock()
    else:
        _starting.release()


def _at_exit() -> None:
    """Figures that could not be written are a failure, which only the exit status can still tell of."""
    if (status := close()) and is_standing_in and not failure:
        sys.stdout.flush()
        os._exit(max(status, 1))


atexit.register(_at_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=lambda: _after_fork(False), after_in_child=lambda: _after_fork(True))
