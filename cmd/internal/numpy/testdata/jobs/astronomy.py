"""A few planets around a star, by the leapfrog method, and a search for a period in the star's wobble."""

import numpy as np

G = 4 * np.pi**2
names = ["Sun", "Earth", "Mars", "Jupiter"]
mass = np.array([1.0, 3.0e-6, 3.2e-7, 9.5e-4])
radius = np.array([0.0, 1.0, 1.524, 5.203])
pos = np.zeros((4, 3))
vel = np.zeros_like(pos)
pos[:, 0] = radius
vel[1:, 1] = np.sqrt(G * mass[0] / radius[1:])
vel -= np.average(vel, axis=0, weights=mass)


def accelerations(pos):
    d = pos[np.newaxis, :, :] - pos[:, np.newaxis, :]
    r = np.linalg.norm(d, axis=-1)
    np.fill_diagonal(r, np.inf)
    return G * np.einsum("j,ijk->ik", mass, d / r[..., None] ** 3)


def energy(pos, vel):
    i, j = np.triu_indices(len(mass), k=1)
    potential = -G * np.sum(mass[i] * mass[j] / np.linalg.norm(pos[i] - pos[j], axis=1))
    return 0.5 * np.sum(mass * (vel**2).sum(axis=1)) + potential


dt, steps = 0.01, 300
start = energy(pos, vel)
track = np.empty((steps, 4, 3))
acc = accelerations(pos)
for n in range(steps):
    vel += 0.5 * dt * acc
    pos += dt * vel
    acc = accelerations(pos)
    vel += 0.5 * dt * acc
    track[n] = pos

print(f"energy drift below 1e-6: {abs(energy(pos, vel) / start - 1) < 1e-6}")
print("angular momentum", np.round(np.sum(mass[:, None] * np.cross(pos, vel), axis=0), 6))
for k, name in enumerate(names[1:], start=1):
    rel = track[:, k] - track[:, 0]
    angle = np.unwrap(np.arctan2(rel[:, 1], rel[:, 0]))
    slope, _ = np.polyfit(dt * np.arange(steps), angle, 1)
    print(f"{name:<8s} period {2 * np.pi / slope:7.3f} yr, distance {np.hypot(rel[:, 0], rel[:, 1]).mean():.3f} AU")
