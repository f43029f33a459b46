"""Runs one script under troupe and under Python, for the benchmarks that time single calls. It needs troupe on the PATH."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple


class Side(NamedTuple):
    command: list[str]
    # This defines clock, and eager, which computes its arguments now.
    prelude: str


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Side, Side]:
    """Adds the options that choose how to run, and gives the arguments, troupe's side and the peer's."""
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--go", action="store_true", help="make the calls that a Go program would; it needs Go")
    how.add_argument("--python", action="store_true", help="go through python -m troupe")
    how.add_argument("--cpu", action="store_true", help="give each side one thread and count its CPU time, which suits a busy machine")
    args = parser.parse_args()
    command = [sys.executable, "-m", "troupe"] if args.python else ["troupe", "run", "-q"]
    if args.go:
        command = ["go", "run", "-C", str(Path(__file__).parents[2]), "./cmd/internal/likego"]
    if args.cpu:
        command, os.environ["OPENBLAS_NUM_THREADS"] = [*command, "--threads", "1"], "1"
    clock = f"from time import {'process_time' if args.cpu else 'perf_counter'} as clock\n"
    return (
        args,
        Side(command, clock + "from troupe import eager"),
        Side([sys.executable, "-W", "ignore"], clock + "eager = lambda *arrays: arrays[0]"),
    )


# The operand alternates, so that no result can be reused.
TIMER = """
import numpy as np

ARRAYS = (np.ndarray, np.generic)

def finish(result):
    if isinstance(result, ARRAYS):
        eager(result)
    elif isinstance(result, (tuple, list)):
        arrays = [part for part in result if isinstance(part, ARRAYS)]
        if arrays:
            eager(*arrays)

def best_time(call, operands, runs=4, patience=2.0, least=0.0005):
    turns, times = 1, []
    while len(times) < runs and (len(times) < 3 or sum(times) * turns < patience):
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
