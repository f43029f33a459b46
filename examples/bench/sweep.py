"""Times every array function in the manual's tables beside NumPy's or SciPy's, and lists the worst ratios of troupe's time to theirs."""

import argparse
import itertools
import math
import re
import statistics
from typing import NamedTuple

from beside import Side, numbers, parse
from sweep_calls import OPERANDS, PARAMETERS, calls

SIDES = {"small": 10, "middling": 200, "large": 2000}
DTYPES = ["float64", "float32", "int64", "uint8", "complex128"]
LAYOUTS = ["packed", "transposed", "strided"]

TIMING = """
def call(given):
    {parameters} = given
    return {call}
try:
    print(best_time(call, both, runs=6, patience=0.05))
except Exception:
    print("nan")
"""


class Timing(NamedTuple):
    ratio: float
    ours: float
    theirs: float
    case: str

    def __str__(self) -> str:
        return f"{self.ratio:8.2f} {self.ours * 1e6:11.1f} µs {self.theirs * 1e6:11.1f} µs  {self.case}"


def seconds(side: Side, setting: str, chosen: list[str]) -> list[float]:
    """The best time of each call, or NaN if it raises."""
    return numbers(side, setting + OPERANDS + "".join(TIMING.format(parameters=PARAMETERS, call=call) for call in chosen))


def sweep(troupe: Side, peer: Side, size: str, dtype: str, layout: str, chosen: list[str]) -> list[Timing]:
    setting, timings = f"n, dtype, layout = {SIDES[size]}, np.dtype('{dtype}'), '{layout}'", []
    refused = 0
    # Few calls share a process, so that both sides meet the same state of the machine.
    for batch in itertools.batched(chosen, 60):
        for call, ours, theirs in zip(batch, seconds(troupe, setting, list(batch)), seconds(peer, setting, list(batch)), strict=True):
            case = f"{call}, {size} {layout} {dtype}"
            if math.isnan(ours) and not math.isnan(theirs):
                print("troupe refuses", case)
            elif not math.isnan(theirs):
                timings.append(Timing(ours / theirs, ours, theirs, case))
            else:
                refused += 1
    if refused:
        print(f"the peer refuses {refused} calls of {dtype}")
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the functions' names, such as linalg")
    parser.add_argument("--sizes", nargs="+", default=list(SIDES), choices=SIDES)
    parser.add_argument("--dtypes", nargs="+", default=DTYPES[:1], choices=DTYPES)
    parser.add_argument("--layouts", nargs="+", default=LAYOUTS[:1], choices=LAYOUTS)
    parser.add_argument("--worst", type=int, default=30, help="how many to list")
    args, troupe, peer = parse(parser)
    found = {function: call for function, call in calls() if re.search(args.only, function)}
    if unknown := [function for function, call in found.items() if not call]:
        print("sweep_calls.py has no arguments for", ", ".join(unknown))
    for size, dtype, layout in itertools.product(args.sizes, args.dtypes, args.layouts):
        if timings := sorted(sweep(troupe, peer, size, dtype, layout, [call for call in found.values() if call]), reverse=True):
            mean, slow = statistics.geometric_mean(t.ratio for t in timings), sum(t.ratio > 2 for t in timings)
            print(f"{size} {layout} {dtype}: {len(timings)} functions, geometric mean {mean:.2f}, {slow} over 2")
            print(*timings[: args.worst], sep="\n", flush=True)


if __name__ == "__main__":
    main()
