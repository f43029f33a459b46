"""Times troupe beside NumPy, Dask, PyTorch, JAX and Numba, and checks that their answers agree.

It needs troupe on the PATH, NumPy and SciPy. Peers that are not installed are left out.
The ratio is troupe's best time over the fastest peer's, so lower is better.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
PEERS = ["numpy", "dask", "torch", "jax", "numba"]
Random = Callable[..., np.ndarray]
Shape = tuple[int, ...]


class Workload(NamedTuple):
    job: str
    dtype: str
    shape: Shape
    odd_shape: Shape
    inputs: Callable[[Random, Shape], list[np.ndarray]]


def several(count: int) -> Callable[[Random, Shape], list[np.ndarray]]:
    return lambda random, shape: [random(*shape) for _ in range(count)]


def options(random: Random, shape: Shape) -> list[np.ndarray]:
    return [5 + 25 * random(*shape), 1 + 99 * random(*shape), 0.25 + 9 * random(*shape)]


def matrices(random: Random, shape: Shape) -> list[np.ndarray]:
    return [random(*shape[:2]), random(*shape[1:])]


def clusters(random: Random, shape: Shape) -> list[np.ndarray]:
    points = random(*shape[:2])
    return [points, points[: shape[2]]]


def samples(random: Random, shape: Shape) -> list[np.ndarray]:
    x = random(*shape) - 0.5
    return [x, (x[:, 0] > 0).astype(x.dtype), np.zeros_like(x[0])]


def images(random: Random, shape: Shape) -> list[np.ndarray]:
    return [random(*shape) - 0.5, random(shape[1], shape[1], 3, 3) - 0.5]


WORKLOADS = {
    "map": Workload("arithmetic", "f8", (1 << 25,), (25_000_013,), several(3)),
    "blackscholes": Workload("blackscholes", "f8", (1 << 24,), (10_000_019,), options),
    "distance": Workload("distance", "f8", (1 << 25,), (25_000_013,), several(2)),
    "standardise": Workload("standardise", "f8", (1 << 19, 64), (600_011, 47), several(1)),
    "sgemm": Workload("product", "f4", (4096, 4096, 4096), (3001, 3503, 2777), matrices),
    "dgemm": Workload("product", "f8", (3072, 3072, 3072), (2501, 2203, 2777), matrices),
    "kmeans": Workload("kmeans", "f4", (1_000_000, 32, 64), (777_001, 27, 45), clusters),
    "logistic": Workload("logistic", "f4", (2_000_000, 64), (1_500_007, 53), samples),
    "jacobi": Workload("jacobi", "f8", (4096, 4096), (3001, 5003), several(1)),
    "convnet": Workload("convnet", "f4", (32, 64, 56, 56), (21, 48, 61, 75), images),
}


def seconds(command: list[str], **variables: str) -> float | None:
    """The time that a command prints, or None if it prints nothing or lacks a module."""
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if done.returncode and "ModuleNotFoundError" not in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return float(done.stdout) if done.stdout else None


def compare(workload: Workload, args: argparse.Namespace, folder: Path) -> dict[str, float]:
    dtype = {"f4": "f8", "f8": "f4"}[workload.dtype] if args.other_dtype else workload.dtype
    generator = np.random.default_rng(0)
    arrays = workload.inputs(lambda *shape: generator.random(shape, dtype), workload.odd_shape if args.odd else workload.shape)
    paths = [str(folder / f"{i}.npy") for i in range(len(arrays))]
    for path in reversed(paths):
        np.save(path, arrays.pop())
    job = workload.job + "_again" * args.rewritten
    times = {"troupe": seconds([args.troupe, "run", str(HERE / "jobs.py"), job, str(folder / "troupe.npy"), *paths])}
    ours = np.load(folder / "troupe.npy")
    for peer in args.peers:
        python = args.torch_python if peer == "torch" else sys.executable
        # These two run the BLAS from threads of their own.
        limit = {"OPENBLAS_NUM_THREADS": "1"} if peer in ("dask", "numba") else {}
        times[peer] = seconds([python, "-B", str(HERE / "peers.py"), peer, workload.job, str(folder / "peer.npy"), *paths], **limit)
        tolerance = 1e-2 if dtype == "f4" or workload.job == "kmeans" else 1e-10
        if times[peer] and not np.linalg.norm(np.load(folder / "peer.npy") - ours) <= tolerance * np.linalg.norm(ours):
            sys.exit(f"{job}: {peer}'s answer differs from troupe's")
    return {name: best for name, best in times.items() if best}


def whole_run(command: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return min(times)


def startup(troupe: str) -> dict[str, float]:
    return {
        "troupe": whole_run([troupe, "eval", "np.arange(10).sum()"], 10),
        "numpy": whole_run([sys.executable, "-c", "import numpy as np; print(np.arange(10).sum())"], 10),
    }


def overhead(troupe: str) -> dict[str, float]:
    """A sum over 50,000 tiny tiles."""
    with_dask = "import dask.array as da; print((da.arange(500_000, chunks=10) + 1).sum().compute())"
    return {
        "troupe": whole_run([troupe, "eval", "--tile", "80B", "(np.arange(500_000) + 1).sum()"], 3),
        "dask": whole_run([sys.executable, "-c", with_dask], 1),
    }


PROCESSES = {"startup": startup, "overhead": overhead}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join([*WORKLOADS, *PROCESSES]))
    parser.add_argument("--peers", type=lambda text: text.split(","), default=PEERS, help="names between commas")
    parser.add_argument("--odd", action="store_true", help="use awkward sizes")
    parser.add_argument("--other-dtype", action="store_true", help="swap float32 and float64")
    parser.add_argument("--rewritten", action="store_true", help="give troupe each job's second spelling")
    parser.add_argument("--troupe", default="troupe", help="the binary")
    parser.add_argument("--torch-python", default=sys.executable, help="the interpreter that has PyTorch")
    args = parser.parse_args()
    if unknown := set(args.workloads) - {*WORKLOADS, *PROCESSES} | set(args.peers) - set(PEERS):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    for name in args.workloads or [*WORKLOADS, *PROCESSES]:
        with tempfile.TemporaryDirectory() as folder:
            times = PROCESSES[name](args.troupe) if name in PROCESSES else compare(WORKLOADS[name], args, Path(folder))
        fastest = min((best for peer, best in times.items() if peer != "troupe"), default=np.nan)
        print(f"{name:13}{times['troupe'] / fastest:6.2f} ", *(f" {peer} {best:.4f}" for peer, best in times.items()), flush=True)


if __name__ == "__main__":
    main()
