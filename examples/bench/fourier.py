"""Times Fourier transforms under troupe, numpy.fft and scipy.fft with two workers. It needs troupe on the PATH."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = {
    "powers of two": [(2**k,) for k in (6, 10, 14, 18, 22, 24)],
    "smooth lengths": [(100,), (1000,), (30030,), (10**6,), (6 * 10**6,)],
    "primes": [(67,), (1009,), (65537,), (1000003,)],
    "2-D and 3-D": [(240, 240), (1024, 1024), (128, 128, 128)],
}

# The operand alternates, so that no result can be reused.
JOB = """
import time
import numpy as np
{setup}
for shape in {shapes}:
    x = eager(np.random.default_rng(0).random(shape))
    turns, suffix = 1 + 20000 // x.size, "n" if len(shape) > 1 else ""
    for name, operand in (("fft", eager(x + 1j)), ("rfft", x)):
        transform, operands, times = getattr(fft, name + suffix), [operand, eager(operand + 1)], []
        for run in range(min(3 + 3_000_000 // x.size, 20)):
            start = time.perf_counter()
            for turn in range(turns):
                eager(transform(operands[(run + turn) % 2]{more}))
            times.append((time.perf_counter() - start) / turns)
        print(min(times))
"""


def seconds(command: list[str], setup: str, shapes: list[tuple[int, ...]], more: str = "") -> list[float]:
    """The best times of a complex transform and of a real one, for each shape."""
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.py")
        job.write_text(JOB.format(setup=setup, shapes=shapes, more=more))
        return [float(line) for line in subprocess.check_output([*command, job], text=True).split()]


def main() -> None:
    for group, shapes in GROUPS.items():
        ours = seconds(["troupe", "run", "-q"], "from numpy import fft\nfrom troupe import eager", shapes)
        print(group)
        for peer, more in (("numpy", ""), ("scipy", ", workers=2")):
            theirs = seconds([sys.executable], f"from {peer} import fft\neager = lambda x: x", shapes, more)
            ratios = [mine / other for mine, other in zip(ours, theirs, strict=True)]
            print(f"  over {peer}: {statistics.geometric_mean(ratios):.2f} from", *(f"{ratio:.2f}" for ratio in ratios), flush=True)


if __name__ == "__main__":
    main()
