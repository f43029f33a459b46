"""What serves a function on tiles that calls troupe itself, while the engine that runs it is busy with its job."""

from __future__ import annotations

import os
import threading
from collections import Counter

from troupe._process import Engine

# Of troupe's variables only these reach a process that works for another. The rest name its checkpoint, its cluster and so on.
_INHERITED = ("TROUPE_BINARY", "TROUPE_ISA")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("TROUPE_") or name in _INHERITED}


class Nest:
    """The engine of one host's threads. It starts when a function first needs it, and has a budget of its own."""

    def __init__(self) -> None:
        self.turn = threading.RLock()
        self._engine: Engine | None = None

    def engine(self) -> Engine:
        with self.turn:
            self._engine = self._engine or Engine(["--memory=256MiB", "--quiet"], environment())
            return self._engine

    def close(self) -> None:
        if self._engine:
            self._engine.close(Counter(), "")
