"""k-means clustering, by Lloyd's algorithm.

usage: kmeans.py [POINTS.csv | POINTS.npy [CLUSTERS]]

With no file it clusters generated points. A CSV file has a row of numbers for each point.
"""

import sys

import numpy as np

MAX_STEPS = 100


def generated(count: int, clusters: int) -> np.ndarray:
    """Points in blobs around a circle."""
    rng = np.random.default_rng(0)
    angle = (np.arange(count) * clusters // count) * (2 * np.pi / clusters)
    return 10 * np.stack([np.cos(angle), np.sin(angle)], axis=1) + rng.standard_normal((count, 2))


def read(path: str) -> np.ndarray:
    if path.lower().endswith(".npy"):
        return np.load(path)
    table = np.genfromtxt(path, delimiter=",", ndmin=2)
    return table[1:] if np.isnan(table[0]).all() else table  # a header has no numbers


def kmeans(points: np.ndarray, clusters: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The centres, the number of points that each has, and the steps taken."""
    centres = points[:: len(points) // clusters][:clusters]
    for step in range(1, MAX_STEPS + 1):
        nearest = ((centres * centres).sum(1) - 2 * (points @ centres.T)).argmin(1)
        member = (nearest[:, None] == np.arange(clusters)).astype(points.dtype)
        sizes = member.sum(0)[:, None]
        moved = np.where(sizes > 0, member.T @ points / np.maximum(sizes, 1), centres)
        settled = np.allclose(moved, centres)
        centres = moved
        if settled:
            break
    return centres, sizes.ravel().astype(int), step


def main(args: list[str]) -> None:
    clusters = int(args[1]) if len(args) > 1 else 10
    points = read(args[0]) if args else generated(1_000_000, clusters)
    if points.ndim != 2 or not 0 < clusters <= len(points) or not np.isfinite(points).all():
        sys.exit(f"need a table of finite numbers, with a row for each point and at least {clusters} rows")
    centres, sizes, steps = kmeans(points if points.dtype == np.float32 else points.astype(float), clusters)
    print(f"{len(points)} points in {clusters} clusters after {steps} steps")
    print("sizes:", sizes)
    print("centres:")
    np.set_printoptions(suppress=True)
    print(np.round(centres, 3) + 0.0)  # adding zero turns -0. into 0.


if __name__ == "__main__":
    main(sys.argv[1:])
