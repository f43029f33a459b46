"""The exceptions that are troupe's own, and the classes of NumPy's that the engine names."""

import builtins
import os
from typing import TypedDict

import numpy as np


class EngineError(RuntimeError):
    """The engine's process could not be started, or has ended."""


class UnsupportedError(NotImplementedError):
    """The engine lacks a function, or cannot take one of its arguments. A user sees it only under --no-fallback."""


class Failure(TypedDict):
    message: str
    origin: str
    refusal: bool
    errno: int
    path: str


def _raised_by_task(message: str) -> BaseException | None:
    from troupe._chunked.failures import recover

    return recover(message)


def exception_of(class_name: str, failure: Failure, place: str) -> BaseException:
    """What to raise for a request that was made at a place."""
    error: BaseException
    if "<python " in failure["message"] and (raised := _raised_by_task(failure["message"])):
        error = raised
    elif failure["refusal"]:
        error = UnsupportedError(failure["message"])
    elif failure["errno"]:
        error = OSError(failure["errno"], os.strerror(failure["errno"]), failure["path"])
    else:
        homes = (builtins, np.exceptions, np.linalg)
        error = next((getattr(home, class_name) for home in homes if hasattr(home, class_name)), RuntimeError)(failure["message"])
    if failure["origin"] not in ("", place):
        file, line, _ = failure["origin"].rsplit(":", 2)
        error.add_note(f'It arose in computing the array from File "{file}", line {line}.')
    return error
