"""python -m troupe worker: the engine's worker, with this process to run the Python functions of its drivers."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence

from troupe import _process
from troupe._chunked import host, line
from troupe._chunked.extras import require


def serve(flags: Sequence[str]) -> int:
    """Returns the worker's exit status."""
    try:
        require("cloudpickle", "cluster", "to receive functions")
    except ImportError as error:
        print(error, file=sys.stderr)
        return 1
    own, ends = line.open_line()
    memory = line.open_memory()
    # In a session of its own it gets each signal once, from here.
    worker = line.spawn([_process.binary(), "worker", *flags], ends, memory, start_new_session=True)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda number, _: worker.send_signal(number))
    functions = host.Host(own, memory)
    functions.start()
    status = worker.wait()
    functions.close()
    return status if status >= 0 else 128 - status
