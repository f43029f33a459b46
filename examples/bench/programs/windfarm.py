"""Annual energy of each turbine in a wind farm with Gaussian wakes and a tabulated power curve."""

import numpy as np

ROTOR = 120.0
THRUST = 0.75


def inputs():
    row, col = np.divmod(np.arange(100), 10)
    layout = np.column_stack([700 * col + 90 * np.sin(1.3 * row + col), 600 * row + 70 * np.cos(2.1 * col + row)])
    rose = 1 + 0.6 * np.cos(np.radians(np.arange(360) - 240))
    speeds = np.arange(0.0, 31.0)
    return [layout, rose / rose.sum(), speeds, np.clip(3.2 * (speeds**3 - 27), 0, 4000)]


def wake_deficit(layout, direction):
    c, s = np.cos(direction), np.sin(direction)
    x, y = (layout @ np.array([[c, -s], [s, c]])).T / ROTOR
    downwind, across = x[:, None] - x, y[:, None] - y
    sigma = 0.35 + 0.035 * np.abs(downwind)
    loss = (1 - np.sqrt(1 - THRUST / (8 * sigma**2))) * np.exp(-0.5 * (across / sigma) ** 2)
    return np.sqrt(np.sum(np.where(downwind > 0.1, loss, 0.0) ** 2, axis=1))


def work(layout, rose, speeds, power):
    edges = np.linspace(3, 25, 45)
    probability = np.diff(1 - np.exp(-((edges / 9.5) ** 2.1)))
    free = (edges[:-1] + edges[1:]) / 2
    energy = np.zeros(len(layout))
    for degrees, share in enumerate(rose):
        local = np.outer(1 - wake_deficit(layout, np.deg2rad(degrees)), free)
        energy += share * np.interp(local, speeds, power) @ probability
    return energy * 8760 / 1e6
