"""Everyday jobs on inputs beyond the budget, for python and for troupe. They read the working directory.

usage: large_jobs.py JOB | names | inputs SCALE

At scale 1 each input has 500 to 800 MiB. Only an input's longest axis, or the number of its files, follows the scale.
"""

import glob
import os
import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

from troupe import load, save


def inputs(scale):
    rng = np.random.default_rng(1)
    days, samples, frames, rows = (int(n * scale) // unit * unit for n, unit in ((2190, 1), (2**26, 64), (1500, 5), (2**23, 1)))
    season = np.sin(np.arange(days, dtype="f4") / 58)[:, None, None]
    np.save("days.npy", rng.random((days, 180, 360), "f4") + season + 1)
    np.save("trace.npy", rng.random(samples) + np.sin(np.arange(samples) / 5e4))
    np.save("table.npy", rng.random((rows, 16), "f4"))
    os.makedirs("frames", exist_ok=True)
    for i in range(frames):
        np.save(f"frames/{i:06}.npy", (rng.random((512, 512), "f4") * (900 + i)).astype("u2"))
    save("planes.zarr", (rng.random((1000, 1000, days // 6), "f4") * 9).astype("u2"), chunks=(1000, 1000, 1))
    for name in ("u.zarr", "v.zarr"):
        save(name, np.floor(rng.random((days // 2, 180, 360), "f4") * 64) - 32, chunks=(10, 180, 360))


def frame_files():
    return sorted(glob.glob("frames/*.npy"))


def anomalies(x, group):
    usual = np.stack([x[group == g].mean(0) for g in range(group.max() + 1)])
    return x - usual[group]


def by_day():
    x = np.load("days.npy")
    return [anomalies(x, np.arange(len(x)) % 365).max()]


def by_month():
    x = np.load("days.npy")
    return [anomalies(x, np.arange(len(x)) % 365 // 31).std(dtype=float)]


def by_label():
    x = np.load("table.npy")
    label = (x[:, 0] * 40).astype(int)
    return [np.stack([x[label == k].mean(0, dtype=float) for k in range(40)]).std()]


def in_place():
    x = np.load("days.npy")
    day = np.arange(len(x)) % 365
    for d in range(365):
        x[day == d] -= x[day == d].mean(0)
    return [x.std(dtype=float)]


def each_slice():
    x = np.load("days.npy")
    for t in range(len(x)):
        x[t] /= x[t].max()
    return [x.mean(dtype=float)]


def mosaic():
    x = np.load("days.npy")
    rows = len(x) // 73
    canvas = np.zeros((rows * 170 + 10, 10510), np.float32)
    for k in range(rows * 30):
        i, j = k // 30 * 170, k % 30 * 350
        canvas[i : i + 180, j : j + 360] += x[k]
    return [canvas.mean(dtype=float)]


def modes():
    a = np.load("days.npy").reshape(-1, 360).astype(float)
    a = a[: len(a) // 3].T
    _, s, vt = np.linalg.svd(a - a.mean(0), full_matrices=False)
    return [s[0], s[1], np.abs(vt[0]).max()]


def stack():
    x = np.stack([np.load(name) for name in frame_files()])
    return [x.mean(0).max(), x.max((1, 2)).sum(), sum(int(x[i].sum()) for i in range(0, len(x), 20))]


def running_sum():
    total = np.zeros((512, 512))
    for name in frame_files():
        total += np.load(name)
    return [total.max()]


def planes_last():
    x = load("planes.zarr")
    return [x.sum(), x.max(axis=2).mean()]


def few_values():
    values, counts = np.unique((np.load("trace.npy") * 90).astype(np.int32), return_counts=True)
    return [len(values), counts.max()]


def members():
    ids = (np.load("trace.npy") * 1e7).astype(np.int64)
    return [np.isin(ids[: len(ids) // 2], ids[-len(ids) // 22 :]).sum()]


def resample():
    x = np.load("trace.npy")
    return [np.interp(np.linspace(0, len(x) - 1, len(x) // 64), np.arange(len(x)) * 1.0, x).std()]


def long_window():
    return [ndimage.uniform_filter1d(np.load("trace.npy"), 300_001).max()]


def long_kernel():
    return [signal.fftconvolve(np.load("trace.npy"), np.hanning(50_001), "same").max()]


def spectrum():
    x = np.load("trace.npy")
    return [np.abs(np.fft.rfft(x[: len(x) // 2]))[1:].argmax()]


# The rest are of kinds that users of Dask and xarray have reported as too large for memory, or too slow.


def eddy_fluxes():
    u, v = load("u.zarr"), load("v.zarr")
    return [(u**2).mean(0).max(), (v**2).mean(0).max(), (u * v).mean(0).max()]


def rolling():
    x = np.load("days.npy")[:, :90]
    return [sliding_window_view(x, 30, axis=0).mean(-1).std(dtype=float)]


def quantiles():
    return np.quantile(np.load("days.npy"), [0.1, 0.5, 0.99], axis=0).mean((1, 2))


def hot_days():
    x = np.load("days.npy")[:, :90]
    week = np.arange(len(x)) % 365 // 7
    limit = np.stack([np.percentile(x[np.abs(week - w) <= 1], 90, axis=0) for w in range(53)])
    return [(x > limit[week]).mean()]


def detrend():
    x = np.load("days.npy")
    t = np.arange(len(x)) / 365
    slope, offset = np.polyfit(t, x.reshape(len(x), -1), 1).reshape(2, 180, 360)
    return [(x - slope * t[:, None, None] - offset).std()]


def shuffle():
    x = np.load("days.npy").reshape(-1, 360)
    mixed = x[np.random.default_rng(2).permutation(len(x))]
    return [(mixed[1:] * mixed[:-1]).mean(dtype=float)]


def outer_index():
    x = np.load("days.npy").reshape(-1, 180 * 360)
    rng = np.random.default_rng(3)
    rows, columns = (np.sort(rng.integers(0, n, n // 2)) for n in x.shape)
    return [x[np.ix_(rows, columns)].std(dtype=float)]


def covariance():
    x = np.load("days.npy").reshape(-1, 720)
    return [np.tensordot(x[:, :360], x[:, 360:], (0, 0)).mean(dtype=float)]


def padded_spectra():
    x = np.load("days.npy")
    return [np.abs(np.fft.rfft(x, 2 * x.shape[2] + 1, axis=2)).mean(dtype=float)]


def dead_pixels():
    x = np.stack([np.load(name) for name in frame_files()]).reshape(-1, 5, 512, 512)
    return [np.where(x == 0, np.roll(x, 1, axis=-2), x).mean((0, 1)).std()]


def phase_space():
    x = np.load("trace.npy").reshape(2, -1)
    counts, _, _ = np.histogram2d(x[0], x[1], bins=512, range=[(-1, 2), (-1, 2)])
    return [counts.max(), counts.std()]


def to_series():
    u = load("u.zarr")
    save("series.zarr", u.transpose(1, 2, 0).reshape(-1, len(u)), chunks=(360, len(u)))
    return [load("series.zarr")[::7].std(dtype=float)]


def joined_stores():
    u, v = load("u.zarr"), load("v.zarr")
    save("joined.zarr", np.concatenate([u[:-3], v[:-7]]), chunks=(25, 180, 360))
    return [load("joined.zarr")[::25].std(dtype=float)]


def gappy_windows():
    x = np.load("days.npy")[:, :8]
    return [np.nansum(sliding_window_view(np.where(x < 0.5, np.nan, x), 60, axis=0), axis=-1).mean(dtype=float)]


def along_track():
    x = np.load("days.npy")
    rng = np.random.default_rng(4)
    t, y, z = (rng.integers(0, n, 1000 * len(x)) for n in x.shape)
    return [x[t, y, z].std(dtype=float)]


def lag_table():
    x = np.load("trace.npy").reshape(64, -1)
    lags = np.abs(np.arange(16)[:, None] * 4 - np.arange(16))
    return [x[lags].std(-1).mean()]


JOBS = {
    job.__name__: job
    for job in (
        *(by_day, by_month, by_label, in_place, each_slice, mosaic, modes, stack, running_sum, planes_last, few_values, members),
        *(resample, long_window, long_kernel, spectrum, eddy_fluxes, rolling, quantiles, hot_days, detrend, shuffle),
        *(outer_index, covariance, padded_spectra, dead_pixels, phase_space, to_series),
        *(joined_stores, gappy_windows, along_track, lag_table),
    )
}

if sys.argv[1] == "names":
    print(*JOBS)
elif sys.argv[1] == "inputs":
    inputs(float(sys.argv[2]))
else:
    print(*(float(value) for value in JOBS[sys.argv[1]]()))
