"""A plane truss by the stiffness method, and its natural frequencies."""

import math

import numpy as np

nodes = np.array([[0, 0], [3, 0], [6, 0], [9, 0], [3, 2.5], [6, 2.5]], dtype=float)
bars = np.array([(0, 1), (1, 2), (2, 3), (0, 4), (4, 5), (5, 3), (1, 4), (2, 5), (1, 5)])
E, AREA, DENSITY = 210e9, 12e-4, 7850
ndof = nodes.size

K = np.zeros((ndof, ndof))
lumped = np.zeros(ndof)
for i, j in bars:
    axis = nodes[j] - nodes[i]
    length = math.sqrt(axis @ axis)
    k = E * AREA / length * np.outer(axis, axis) / length**2
    dofs = [2 * i, 2 * i + 1, 2 * j, 2 * j + 1]
    K[np.ix_(dofs, dofs)] += np.block([[k, -k], [-k, k]])
    lumped[dofs] += DENSITY * AREA * length / 2
print("symmetric:", np.array_equal(K, K.T), "rank:", np.linalg.matrix_rank(K))

load = np.zeros(ndof)
load[[3, 5]] = -40e3, -25e3
free = np.setdiff1d(np.arange(ndof), [0, 1, 7])
u = np.zeros(ndof)
u[free] = np.linalg.solve(K[free][:, free], load[free])
with np.printoptions(precision=3, suppress=True):
    print(u.reshape(-1, 2) * 1e3)
print("reactions (kN):", np.round((K @ u - load)[[1, 7]] / 1e3, 2).tolist())

span = np.diff(nodes[bars], axis=1).squeeze()
stretch = np.diff(u.reshape(-1, 2)[bars], axis=1)[:, 0]
stress = E * np.sum(span * stretch, axis=1) / np.sum(span**2, axis=1) / 1e6
for (i, j), s in sorted(zip(bars.tolist(), stress), key=lambda pair: -round(abs(pair[1]), 6))[:4]:
    print(f"bar {i}-{j}: {s:8.2f} MPa {'tension' if s > 0 else 'compression'}")

scale = np.diag(lumped[free] ** -0.5)
omega2 = np.linalg.eigvalsh(scale @ np.delete(np.delete(K, [0, 1, 7], 0), [0, 1, 7], 1) @ scale)
print("frequencies (Hz):", *[f"{f:.1f}" for f in np.sqrt(omega2[:3]) / (2 * np.pi)])
