"""The convex hull of a point cloud, and the rigid motion between two scans."""
import numpy as np

k = np.arange(1, 201)
points = np.vstack([(k * 0.7548776662) % 1 * 4, (k * 0.5698402910) % 1 * 2]).T


def turn(o, a, b):
    return (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0])


def half_hull(points):
    chain = []
    for p in points:
        while len(chain) >= 2 and turn(chain[-2], chain[-1], p) <= 1e-9:
            chain.pop()
        chain.append(p)
    return chain[:-1]


ordered = points[np.lexsort((points[:, 1], points[:, 0]))]
hull = np.array(half_hull(ordered) + half_hull(ordered[::-1]))
x, y = hull.T
area = 0.5 * abs(np.dot(x, np.roll(y, -1)) - np.dot(y, np.roll(x, -1)))
perimeter = np.linalg.norm(np.roll(hull, -1, axis=0) - hull, axis=1).sum()
print(f"{len(hull)} corners, area {area:.4f}, perimeter {perimeter:.4f}")

a = np.radians(30)
R = np.array([[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]])
moved = points @ R.T + [1.5, -2.0]
U, S, Vt = np.linalg.svd((points - points.mean(axis=0)).T @ (moved - moved.mean(axis=0)))
fit = Vt.T @ np.diag([1, np.sign(np.linalg.det(Vt.T @ U.T))]) @ U.T
shift = moved.mean(axis=0) - fit @ points.mean(axis=0)
print("angle", np.degrees(np.arctan2(fit[1, 0], fit[0, 0])).round(3), "shift", shift.round(3))
print(np.round(fit, 4))
assert np.allclose(points @ fit.T + shift, moved), "the fit is off"
print("orthogonal:", np.allclose(fit @ fit.T, np.identity(2)))
