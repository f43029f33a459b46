"""Exact nearest neighbours, and the recall of an inverted-file index."""
import numpy as np


def embeddings(n, dim, seed):
    h = np.arange(n * dim, dtype=np.uint64) + np.uint64(seed)
    for _ in range(2):
        h *= np.uint64(0x9E3779B97F4A7C15)
        h ^= h >> np.uint64(31)
    x = (h % 10007).astype(np.float64).reshape(n, dim) / 10007 - 0.5
    return x / np.linalg.norm(x, axis=1, keepdims=True)


base, queries, k = embeddings(5000, 32, 1), embeddings(50, 32, 10**7), 5
scores = queries @ base.T
top = np.argpartition(-scores, k, axis=1)[:, :k]
order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1)
truth = np.take_along_axis(top, order, axis=1)
print(truth[:3])
print("best scores", scores[np.arange(3), truth[:3, 0]].round(4))

centroids = base[:16].copy()
for _ in range(5):
    cell = (base @ centroids.T).argmax(axis=1)
    for c in range(len(centroids)):
        centroids[c] = base[cell == c].mean(axis=0)
    centroids /= np.linalg.norm(centroids, axis=1)[:, None]
print("cell sizes", np.bincount(cell, minlength=16).tolist())

for probes in (1, 4, 8):
    hits = 0
    for q, expected in zip(queries, truth):
        near = np.argsort(centroids @ q)[::-1][:probes]
        candidates = np.flatnonzero(np.isin(cell, near))
        found = candidates[np.argsort(base[candidates] @ q)[-k:]]
        hits += len(set(found.tolist()) & set(expected.tolist()))
    print(f"probes={probes:<2d} recall@{k}={hits / truth.size:.3f}")
