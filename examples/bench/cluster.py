"""Times a troupe cluster beside dask.distributed, and checks that their answers agree.

Both get the same number of worker processes and threads, on loopback. The inputs are
in the workers' memory before the clock starts, and the result stays there. Dask gets its
best time over several chunk sizes. It needs troupe on the PATH, NumPy and distributed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

from jobs import KMEANS_STEPS, symmetrise

CHUNK_SIZES = ["8MiB", "32MiB", "128MiB"]
RUNS = 3


def nearest_sums(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each cluster's sum of one chunk's points, with their count in a last column."""
    label = np.argmin((centres**2).sum(1) - x @ (centres.T * 2), 1)
    belongs = (label[:, None] == np.arange(len(centres))).astype(x.dtype)
    return np.column_stack([belongs.T @ x, belongs.sum(0)])[None]


def kmeans(x: da.Array, start: da.Array) -> da.Array:
    """One task a chunk and step, which Dask runs faster than the same step as array expressions."""
    centres = start.compute()
    for _ in range(KMEANS_STEPS):
        shape = (1, len(centres), x.shape[1] + 1)
        sums = x.map_blocks(nearest_sums, centres, new_axis=2, chunks=shape, dtype=x.dtype).sum(0).compute()
        centres = sums[:, :-1] / sums[:, -1:]
    return da.from_array(centres)


def points(scale: float) -> list[np.ndarray]:
    x = np.random.default_rng(0).random((int(2_000_000 * scale), 32), "f4")
    return [x, x[:64]]


def square(scale: float) -> list[np.ndarray]:
    return [np.random.default_rng(0).random((int(8192 * scale**0.5),) * 2)]


WORKLOADS: dict[str, tuple[Callable[[float], list[np.ndarray]], Callable[..., da.Array]]] = {
    "kmeans": (points, kmeans),
    "symmetrise": (square, symmetrise),
}


@contextmanager
def troupe_worker(args: argparse.Namespace, folder: Path) -> Iterator[str]:
    command = [args.troupe, "worker", "--listen", "127.0.0.1:0", "--threads", str(args.threads), "--data-root", str(folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker:
        try:
            yield json.loads(worker.stderr.readline())["address"]
        finally:
            worker.terminate()


def time_troupe(job: str, paths: list[Path], args: argparse.Namespace) -> tuple[float, np.ndarray]:
    folder = paths[0].parent
    with ExitStack() as workers:
        addresses = ",".join(workers.enter_context(troupe_worker(args, folder)) for _ in range(args.workers))
        script, result = Path(__file__).with_name("jobs.py"), folder / "result.npy"
        best = subprocess.check_output([args.troupe, "run", "--cluster", addresses, script, job, result, *paths])
    return float(best), np.load(result)


def load(path: Path, chunk_size: str) -> da.Array:
    x = np.load(path, mmap_mode="r")
    sizes = "auto" if x.shape[0] == x.shape[1] else ("auto", -1)
    chunks = da.core.normalize_chunks(sizes, x.shape, limit=chunk_size, dtype=x.dtype)

    def read(block_info: dict) -> np.ndarray:
        return np.array(np.load(path, mmap_mode="r")[tuple(slice(*span) for span in block_info[None]["array-location"])])

    return da.map_blocks(read, chunks=chunks, dtype=x.dtype, meta=x[:0, :0].copy().view(np.ndarray)).persist()


def time_dask(job: Callable[..., da.Array], paths: list[Path], args: argparse.Namespace) -> tuple[float, np.ndarray]:
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"  # Dask has threads of its own
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    times = []
    with LocalCluster(n_workers=args.workers, threads_per_worker=args.threads, **options) as cluster, Client(cluster) as client:
        for chunk_size in CHUNK_SIZES:
            for _ in range(RUNS):
                # Workers keep the copies that they have fetched, so each run loads afresh.
                inputs = [load(path, chunk_size) for path in paths]
                wait(inputs)
                began = time.perf_counter()
                result = job(*inputs).persist()
                wait(result)
                times.append(time.perf_counter() - began)
                answer = result.compute()
                del inputs, result
                while any(client.has_what().values()):
                    time.sleep(0.05)
    return min(times), answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--workers", type=int, default=2, help="processes")
    parser.add_argument("--threads", type=int, default=1, help="threads of each")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the inputs' size, which is 244 and 512 MiB")
    parser.add_argument("--troupe", default="troupe", help="the binary")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    for name in args.workloads or WORKLOADS:
        make_inputs, job = WORKLOADS[name]
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for i, array in enumerate(make_inputs(args.scale)):
                paths.append(Path(folder, f"{i}.npy"))
                np.save(paths[i], array)
            ours, our_answer = time_troupe(name, paths, args)
            theirs, their_answer = time_dask(job, paths, args)
        if not np.linalg.norm(our_answer - their_answer) <= 1e-2 * np.linalg.norm(their_answer):
            sys.exit(f"{name}: the answers differ")
        print(f"{name:11} troupe {ours:.3f} s, dask.distributed {theirs:.3f} s: {theirs / ours:.1f} times as fast", flush=True)


if __name__ == "__main__":
    main()
