"""Dynamic time warping distances between a recorded gesture and a few templates."""

import numpy as np

BAND = 50


def inputs():
    t = np.linspace(0, 1, 220)
    query = np.column_stack([np.sin(7 * t**1.2), np.cos(11 * t), t * (1 - t)])
    templates = [np.column_stack([np.sin((5 + k) * t), np.cos((9 + k) * t**0.9), 0.1 * k * t]) for k in range(7)]
    return [query, np.array(templates)]


def dtw(a, b):
    n, m = len(a), len(b)
    cost = np.linalg.norm(a[:, None] - b[None, :], axis=2)
    total = np.full((n + 1, m + 1), np.inf)
    total[0, 0] = 0.0
    for i in range(1, n + 1):
        for j in range(max(1, i - BAND), min(m, i + BAND) + 1):
            total[i, j] = cost[i - 1, j - 1] + min(total[i - 1, j], total[i, j - 1], total[i - 1, j - 1])
    return total[n, m] / (n + m)


def work(query, templates):
    return np.array([dtw(query, template) for template in templates])
