"""Shows how far a long job has come."""

import sys
import time

_LINE_DELAY = 10


class Progress:
    """A bar in a notebook or on a terminal, and elsewhere a line at intervals that double."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._next_line = _LINE_DELAY
        self._display = None
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            self._display = ipython.display.display({}, raw=True, display_id=True)
        self._on_terminal = self._display is None and sys.stderr is not None and sys.stderr.isatty()

    def show(self, done: int, total: int) -> None:
        text = f"troupe: {done:,} of {total:,} tiles"
        if self._display:
            self._display.update({"text/plain": text, "text/html": f'<progress value="{done}" max="{total}"></progress> {text}'}, raw=True)
        elif self._on_terminal:
            print(f"\r{text} [{'=' * (30 * done // total):30}]\x1b[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._started > self._next_line:
            self._next_line *= 2
            print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._display:
            self._display.update({"text/plain": "", "text/html": ""}, raw=True)
        elif self._on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
