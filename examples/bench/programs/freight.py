"""Entropy-regularised transport of goods from depots to shops by log-domain Sinkhorn iterations."""

import numpy as np


def inputs():
    i, j = np.arange(150), np.arange(260)
    depots = np.c_[(0.7549 * i) % 1, (0.5698 * i) % 1]
    shops = 0.5 + 0.5 * np.sqrt(j / 260)[:, None] * np.c_[np.cos(2.4 * j), np.sin(2.4 * j)]
    supply, demand = 2 + np.sin(i), 1.5 + np.cos(0.3 * j)
    return [depots, shops, supply / supply.sum(), demand / demand.sum()]


def logsumexp(a, axis):
    top = a.max(axis=axis, keepdims=True)
    return np.log(np.exp(a - top).sum(axis=axis)) + top.squeeze(axis)


def work(depots, shops, supply, demand):
    cost = np.hypot(depots[:, [0]] - shops[:, 0], depots[:, [1]] - shops[:, 1])
    f, g = np.zeros_like(supply), np.zeros_like(demand)
    for eps in (0.2, 0.05, 0.02):
        for _ in range(110):
            f = eps * (np.log(supply) - logsumexp((g - cost) / eps, axis=1))
            g = eps * (np.log(demand) - logsumexp((f[:, None] - cost) / eps, axis=0))
    return np.exp((f[:, None] + g - cost) / eps)
