"""Times Fourier transforms under troupe, numpy.fft and scipy.fft with two workers, and compares their errors."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
from beside import Side, lines, numbers, parse

Shape = tuple[int, ...]

GROUPS: dict[str, list[Shape]] = {
    "powers": [(2**k,) for k in (6, 10, 14, 18, 22, 24)],
    "smooth": [(100,), (1000,), (30030,), (10**6,), (6 * 10**6,), (15 * 10**6,)],
    "primes": [(67,), (1009,), (65537,), (1000003,), (4194301,), (16777213,)],
    "arrays": [(240, 240), (1024, 1024), (128, 128, 128)],
}

OPERANDS = """
from {module} import fft
x = eager(np.random.default_rng(0).random({shape}) - 0.5)
cases = [(fft.fft{n}, eager(x + 1j * x[::-1] ** 3)), (fft.rfft{n}, x)]
"""
TIMES = """
for transform, operand in cases:
    print(best_time(lambda z: transform(z{more}), [operand, eager(operand + 1)], runs=10, patience=1))
"""
SAVES = """
for i, (transform, operand) in enumerate(cases):
    np.savez({folder!r} + f"/{{i}}.npz", operand, transform(operand))
"""


def operands(module: str, shape: Shape) -> str:
    return OPERANDS.format(module=module, shape=shape, n="n" * (len(shape) > 1))


def time_ratios(troupe: Side, peer: Side, shape: Shape) -> dict[str, list[float]]:
    """troupe's best times over each peer's, for a complex transform and a real one."""
    ours = np.array(numbers(troupe, operands("numpy", shape) + TIMES.format(more="")))
    modules = {"numpy": "", "scipy": ", workers=2"}
    return {
        f"time over {name}'s": list(ours / numbers(peer, operands(name, shape) + TIMES.format(more=more))) for name, more in modules.items()
    }


def error_ratios(troupe: Side, shape: Shape) -> dict[str, list[float]]:
    """The norm of troupe's error over that of NumPy's, against a transform in extended precision."""
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        lines(troupe, operands("numpy", shape) + SAVES.format(folder=folder))
        for i, transform in enumerate((np.fft.fftn, np.fft.rfftn)):
            operand, ours = np.load(Path(folder, f"{i}.npz")).values()
            exact = transform(operand.astype(np.result_type(operand, np.longdouble)))
            ratios.append(float(np.linalg.norm(ours - exact) / np.linalg.norm(transform(operand) - exact)))
    return {"error over numpy's": ratios}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}, or lengths")
    parser.add_argument("--errors", action="store_true", help="compare errors and not times")
    args, troupe, peer = parse(parser)
    for group in args.groups or GROUPS:
        found: dict[str, list[float]] = {}
        for shape in GROUPS.get(group) or [(int(group),)]:
            for what, ratios in (error_ratios(troupe, shape) if args.errors else time_ratios(troupe, peer, shape)).items():
                found.setdefault(what, []).extend(ratios)
        for what, ratios in found.items():
            print(f"{group}, {what}: {statistics.geometric_mean(ratios):.2f} from", *(f"{ratio:.2f}" for ratio in ratios), flush=True)


if __name__ == "__main__":
    main()
