"""Runs one script under troupe and under Python, for the benchmarks that time single calls. It needs troupe on the PATH."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple


class Side(NamedTuple):
    command: list[str]
    # This defines eager, which computes its arguments now.
    prelude: str


SCRIPT = Side(["troupe", "run", "-q"], "from troupe import eager")
PACKAGE = Side([sys.executable, "-m", "troupe"], "from troupe import eager")
PEER = Side([sys.executable], "eager = lambda *arrays: arrays[0]")

# The operand alternates, so that no result can be reused.
TIMER = """
import time
import numpy as np

ARRAYS, clock = (np.ndarray, np.generic), time.perf_counter

def finish(result):
    if isinstance(result, ARRAYS):
        eager(result)
    elif isinstance(result, (tuple, list)):
        arrays = [part for part in result if isinstance(part, ARRAYS)]
        if arrays:
            eager(*arrays)

def best_time(call, operands, runs=4, patience=2.0, least=0.0005):
    turns, times = 1, []
    while len(times) < runs and (len(times) < 2 or sum(times) * turns < patience):
        start = clock()
        for turn in range(turns):
            finish(call(operands[(len(times) + turn) % 2]))
        seconds = clock() - start
        if seconds < least:
            turns, times = 4 * turns, []
        else:
            times.append(seconds / turns)
    return min(times)
"""


def lines(side: Side, script: str) -> list[str]:
    """What a script prints. It may use np, eager and best_time."""
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.py")
        job.write_text(side.prelude + TIMER + script)
        return subprocess.check_output([*side.command, job], text=True).splitlines()


def numbers(side: Side, script: str) -> list[float]:
    return [float(line) for line in lines(side, script)]
