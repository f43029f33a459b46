"""Tells the user's own code from that of installed packages."""

import functools
import os
import sys
from types import FrameType
from typing import Literal

Author = Literal["user", "python", "library", "troupe"]

_OWN = os.path.dirname(__file__) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep


@functools.cache
def author_of(file: str) -> Author:
    if file.startswith(_OWN):
        return "troupe"
    if not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep)):
        return "library"
    return "python" if file.startswith((_STANDARD, "<frozen")) else "user"


def author_at(frame: FrameType) -> Author:
    """The main module is the user's wherever it is installed."""
    author = author_of(frame.f_code.co_filename)
    return "user" if author == "library" and frame.f_globals.get("__name__") == "__main__" else author


def is_library_calling() -> bool:
    """Whether the code that has called troupe is an installed package's."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if (author := author_at(frame)) != "troupe":
            return author == "library"
        frame = frame.f_back
    return False


def place() -> str:
    """The user's line that is running, in the engine's form."""
    frame: FrameType | None = sys._getframe(1)
    while frame and author_at(frame) != "user":
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}:1" if frame else "python:0:1"
