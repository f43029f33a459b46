"""The steady temperature of a square plate with one hot edge, by Jacobi's method.

usage: jacobi.py [SIDE]
"""

import sys

import numpy as np

TOLERANCE, SWEEPS_PER_CHECK = 0.05, 50


def sweep(u: np.ndarray) -> None:
    """Sets each inner point to the mean of its neighbours."""
    u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4


side = int(sys.argv[1]) if len(sys.argv) > 1 else 1024
u = np.zeros((side, side))
u[0] = 100

sweeps, change = 0, np.inf
while change > TOLERANCE:
    for _ in range(SWEEPS_PER_CHECK):
        before = u.copy()
        sweep(u)
    sweeps += SWEEPS_PER_CHECK
    change = np.abs(u - before).max()
    print(f"{sweeps} sweeps: largest change {change:.4f}")

print("below the middle of the hot edge:", np.round(u[:8, side // 2], 2))
