"""Shortest paths, PageRank and communities in a small graph; and primes by a sieve."""

import numpy as np

N = 24
sieve = np.ones(5000, dtype=bool)
sieve[:2] = False
for p in range(2, int(len(sieve) ** 0.5) + 1):
    if sieve[p]:
        sieve[p * p :: p] = False
primes = np.nonzero(sieve)[0]
print(len(primes), "primes, the last", primes[-1], "largest gap", np.diff(primes).max())

edges = np.unique(np.sort(np.column_stack([primes[:90] // 2 % N, primes[90:180] // 6 % N]), axis=1), axis=0)
edges = edges[edges[:, 0] != edges[:, 1]]
A = np.zeros((N, N))
A[edges[:, 0], edges[:, 1]] = 1
A += A.T
degree = A.sum(1).astype(int)
print(dict(zip(*[x.tolist() for x in np.unique(degree, return_counts=True)])))
print("triangles:", int(np.trace(np.linalg.matrix_power(A, 3))) // 6)

dist = np.where(A > 0, 1, np.inf)
dist[np.diag_indices_from(dist)] = 0
for k in range(N):
    dist = np.minimum(dist, dist[:, k, None] + dist[None, k, :])
print("diameter", dist[np.isfinite(dist)].max(), "isolated", np.where(degree == 0)[0])

P = np.divide(A, degree[:, None], out=np.full_like(A, 1 / N), where=degree[:, None] > 0)
rank = np.full(N, 1 / N)
for iteration in range(200):
    new = 0.15 / N + 0.85 * rank @ P
    if np.abs(new - rank).sum() < 1e-8:
        break
    rank = new
print(f"converged after {iteration} iterations")
for node in rank.argsort()[::-1][:3]:
    print(f"node {node:2}: {rank[node]:.4f}, neighbours {A[node].nonzero()[0]}")
