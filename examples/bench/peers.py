"""Times one job in another library. It prints the best time, or nothing if the library cannot say the job.

usage: python peers.py PEER JOB RESULT.npy INPUT.npy...
"""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

try:
    import scipy.special  # noqa: F401
except ImportError:  # PyTorch has these functions, and often an environment without SciPy
    import torch

    sys.modules["scipy"] = sys.modules["scipy.special"] = torch.special

import jobs

Job = Callable[..., object]


class Setup(NamedTuple):
    job: Job | None
    convert: Callable[[np.ndarray], object] = np.asarray


def with_numpy(name: str) -> Setup:
    def stencil(images: np.ndarray, filters: np.ndarray) -> np.ndarray:
        edges = [(0, 0), (0, 0), *[((side - 1) // 2, side // 2) for side in filters.shape[2:]]]
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(images, edges), filters.shape[2:], (2, 3))
        return np.moveaxis(np.tensordot(windows, filters, ((1, 4, 5), (1, 2, 3))), 3, 1)

    def maxpool(x: np.ndarray) -> np.ndarray:
        x = np.pad(x, [(0, 0), (0, 0), (0, x.shape[2] % 2), (0, x.shape[3] % 2)], "edge")
        rows = np.maximum(x[:, :, ::2], x[:, :, 1::2])
        return np.maximum(rows[..., ::2], rows[..., 1::2])

    vars(jobs).update(stencil=stencil, maxpool=maxpool)
    return Setup(jobs.JOBS[name])


def with_dask(name: str) -> Setup:
    import dask.array as da

    def chunked(x: np.ndarray) -> da.Array:
        rows = (len(x) + 1) // 2 if name == "product" else max((8 << 20) // x[0].nbytes, 1)
        return da.from_array(x, chunks=(1 << 15 if name == "logistic" else rows, *x.shape[1:]), name=False).persist()

    vars(jobs).update(np=da)
    return Setup(None if name in ("jacobi", "convnet") else lambda *inputs: jobs.JOBS[name](*inputs).persist(), chunked)


def with_torch(name: str) -> Setup:
    import torch
    from torch.nn import functional

    torch.set_grad_enabled(False)
    torch.Tensor.copy, torch.Tensor.astype = torch.Tensor.clone, torch.Tensor.to
    vars(jobs).update(np=torch, erf=torch.erf)
    special: dict[str, Job] = {
        "standardise": lambda x: (x - x.mean(0)) / x.std(0, unbiased=False),
        "convnet": lambda x, f: functional.max_pool2d(functional.conv2d(x, f, padding="same").relu_(), 2, ceil_mode=True),
    }
    return Setup(special.get(name, jobs.JOBS[name]), torch.from_numpy)


def with_jax(name: str) -> Setup:
    import jax
    from jax import lax

    jax.config.update("jax_enable_x64", True)

    def maxpool(x: jax.Array) -> jax.Array:
        return lax.reduce_window(x, x.dtype.type(-np.inf), lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "SAME")

    def jacobi(u: jax.Array) -> jax.Array:
        return lax.fori_loop(0, jobs.JACOBI_STEPS, lambda _, u: u.at[1:-1, 1:-1].set(jobs.smoothed(u)), u)

    vars(jobs).update(np=jax.numpy, erf=lax.erf, maxpool=maxpool, stencil=lambda x, f: lax.conv(x, f, (1, 1), "SAME"))
    job = jax.jit(jacobi if name == "jacobi" else jobs.JOBS[name])
    return Setup(lambda *inputs: jax.block_until_ready(job(*inputs)), jax.numpy.asarray)


def with_numba(name: str) -> Setup:
    import by_hand

    return Setup(by_hand.JOBS.get(name))


PEERS = {"numpy": with_numpy, "dask": with_dask, "torch": with_torch, "jax": with_jax, "numba": with_numba}


def main(peer: str, name: str, result_path: str, *paths: str) -> None:
    job, convert = PEERS[peer](name)
    if job is None:
        return
    inputs = [convert(np.load(path)) for path in paths]
    times: list[float] = []
    # The first run may compile. Slow peers get fewer runs.
    while len(times) < 8 and sum(times[1:]) < 1:
        result = None
        began = time.perf_counter()
        result = job(*inputs)
        times.append(time.perf_counter() - began)
    np.save(result_path, np.asarray(result))
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
