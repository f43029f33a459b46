"""Times ordinary NumPy programs, unchanged, under troupe and under NumPy, and checks that their answers agree.

A program defines inputs() and work(*inputs). The ratio is troupe's best time over NumPy's, so lower is better.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TIMER = """
import sys
import time

try:
    from troupe import eager
except ImportError:
    eager = np.asarray

for turn in range(3):
    given = [eager(x) for x in inputs()]
    began = time.perf_counter()
    result = eager(work(*given))
    print(time.perf_counter() - began)
np.save(sys.argv[1], result)
"""


def best_time(command: list[str], job: Path, result: Path) -> float:
    printed = subprocess.run([*command, str(job), str(result)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return min(float(line) for line in printed.split())


def compare(program: Path, troupe: str, folder: Path) -> tuple[float, float]:
    job, got, want = folder / "job.py", folder / "troupe.npy", folder / "numpy.npy"
    job.write_text(program.read_text() + TIMER)
    rounds = [(best_time([troupe, "run"], job, got), best_time([sys.executable], job, want)) for _ in range(2)]
    ours, theirs = np.load(got), np.load(want)
    tolerance = 1e-4 if theirs.dtype == np.float32 else 1e-8
    if ours.shape != theirs.shape or not np.linalg.norm(ours - theirs) <= tolerance * np.linalg.norm(theirs):
        sys.exit(f"{program.stem}: troupe's answer differs from NumPy's")
    return min(times[0] for times in rounds), min(times[1] for times in rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="by default, those in programs/")
    parser.add_argument("--troupe", default="troupe", help="the binary")
    args = parser.parse_args()
    ratios = []
    for program in args.programs or sorted((Path(__file__).parent / "programs").glob("*.py")):
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = compare(program, args.troupe, Path(folder))
        ratios.append(ours / theirs)
        print(f"{program.stem:13}{ratios[-1]:6.2f}  troupe {ours:.4f}  numpy {theirs:.4f}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
