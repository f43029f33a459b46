"""Logistic regression by gradient descent, which recovers the weights that labelled the samples.

usage: logistic.py [SAMPLES]
"""

import sys

import numpy as np
from scipy.special import expit

samples = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
truth = np.array([2.0, -1.0, 0.5, 0.0, -1.5], dtype=np.float32)

rng = np.random.default_rng(1)
x = rng.standard_normal((samples, len(truth)), dtype=np.float32)
y = rng.random(samples, dtype=np.float32) < expit(x @ truth)

weights = np.zeros_like(truth)
for step in range(1, 61):
    weights -= 4 * ((expit(x @ weights) - y) @ x) / samples
    if step % 20 == 0:
        scores = x @ weights
        print(f"step {step}: loss {np.mean(np.logaddexp(0, scores) - y * scores):.4f}")

print(f"accuracy {np.mean((x @ weights > 0) == y):.1%}")
print("weights", np.round(weights, 1) + 0.0)
print("truth  ", truth)
