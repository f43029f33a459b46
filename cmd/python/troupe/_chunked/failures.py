"""Carries an exception from a task, through the engine's error, to the call that waited for the job."""

from __future__ import annotations

import builtins
import re
import secrets
import traceback
from collections import deque

_MARK = re.compile(r"(?:[oO]n tile (?P<tile>\[[^\n]*?\]): )?<python (?P<token>\w*)>\n(?P<kind>\w+): ?(?P<message>.*?)\n<traceback>\n(?P<trace>.*)", re.DOTALL)
# Several tasks may fail at once, and the engine reports one.
_raised: deque[tuple[str, BaseException, bool]] = deque(maxlen=32)


def describe(error: BaseException, token: str = "") -> str:
    """An exception as text, under the nearest class that every process has."""
    kind = next(cls for cls in type(error).__mro__ if getattr(builtins, cls.__name__, None) is cls)
    return f"<python {token}>\n{kind.__name__}: {error}\n<traceback>\n{''.join(traceback.format_exception(error))}".encode(errors="replace").decode()


def remember(error: BaseException, described: str = "") -> str:
    """Keeps an exception for `recover`. One from another process comes with its description."""
    token = secrets.token_hex(8)
    _raised.append((token, error, not described))
    return described.replace("<python >", f"<python {token}>", 1) if described else describe(error, token)


def recover(message: str) -> BaseException | None:
    """The exception behind an engine's error, if a task raised one."""
    if not (found := _MARK.search(message)):
        return None
    error, has_traceback = next(((error, local) for token, error, local in list(_raised) if token == found["token"]), (None, False))
    _raised.clear()
    if error is None:
        error = _rebuild(found["kind"], found["message"])
    if found["tile"]:
        error.add_note(f"It was raised on tile {found['tile']}.")
    if not has_traceback:
        error.add_note(f"In the process that ran it:\n{found['trace'].rstrip()}")
    return error


def _rebuild(name: str, message: str) -> BaseException:
    kind = getattr(builtins, name, None)
    try:
        return kind(message) if isinstance(kind, type) and issubclass(kind, Exception) else RuntimeError(message)
    except TypeError:  # a few classes need more arguments
        return RuntimeError(message)
