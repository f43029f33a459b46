"""Steady oxygen concentration in a block of tissue with saturating uptake, by Jacobi sweeps."""

import numpy as np


def inputs():
    z, y, x = np.indices((36, 40, 44))
    vessels = ((y - 12) ** 2 + (x - 14) ** 2 <= 4) | ((z - 22) ** 2 + (x - 31) ** 2 <= 5)
    uptake = 0.004 + 0.02 * np.exp(-((x - 22) ** 2 + (y - 26) ** 2 + (z - 14) ** 2) / 60)
    return [vessels, uptake]


def apply_boundaries(c, vessels):
    c[0], c[-1] = c[-2], c[1]
    c[:, 0], c[:, -1] = c[:, 1], c[:, -2]
    c[:, :, 0] = 0.6
    c[:, :, -1] = c[:, :, -2]
    c[vessels] = 1.0


def work(vessels, uptake):
    c = np.full(uptake.shape, 0.5)
    new = c.copy()
    inner = (slice(1, -1),) * 3
    for _ in range(180):
        total = c[2:, 1:-1, 1:-1] + c[:-2, 1:-1, 1:-1]
        total += c[1:-1, 2:, 1:-1] + c[1:-1, :-2, 1:-1]
        total += c[1:-1, 1:-1, 2:] + c[1:-1, 1:-1, :-2]
        np.divide(total, 6 + uptake[inner] / (0.1 + c[inner]), out=new[inner])
        apply_boundaries(new, vessels)
        c, new = new, c
    return c
