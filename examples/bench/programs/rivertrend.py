"""Mann-Kendall trend test and Sen's slope for monthly flows at several river gauges."""

import math

import numpy as np


def inputs():
    month = np.arange(600)
    gauge = np.arange(14)[:, None]
    flow = 900 + 200 * np.sin(month * np.pi / 6 + gauge) + 0.04 * (gauge - 6) * month
    flow += 120 * np.sin(0.13 * month**2 + 3 * gauge)
    return [month / 12, np.rint(flow).astype(int)]


def mann_kendall(years, x):
    n = len(x)
    s = 0
    slopes = []
    for i in range(n - 1):
        rise = x[i + 1 :] - x[i]
        s += np.sign(rise).sum()
        slopes.append(rise / (years[i + 1 :] - years[i]))
    _, ties = np.unique(x, return_counts=True)
    variance = (n * (n - 1) * (2 * n + 5) - np.sum(ties * (ties - 1) * (2 * ties + 5))) / 18
    z = (s - np.sign(s)) / math.sqrt(variance)
    return z, math.erfc(abs(z) / math.sqrt(2)), np.median(np.concatenate(slopes))


def work(years, flows):
    return np.array([mann_kendall(years, series) for series in flows])
