"""A loop that tests for convergence, and then a long save. Arguments: output, rows, steps."""

import sys

import numpy as np

path, rows, steps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rng = np.random.default_rng(1)
weights = rng.standard_normal((256, 256)) / 16
state = rng.standard_normal((rows, 256))
for step in range(steps):
    state = np.tanh(state @ weights) + state / 2
    size = np.abs(state).mean()
    print(step, size)
    if size < 1e-9:
        break
for _ in range(steps):
    state = np.tanh(state @ weights)
np.save(path, state)
