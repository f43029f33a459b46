"""A small star cluster, integrated with the leapfrog method."""
import numpy as np

N, dt, softening = 32, 0.01, 0.2
k = np.arange(N)
angle = k * np.pi * (3 - np.sqrt(5))
radius = np.sqrt((k + 0.5) / N)
pos = np.stack([radius * np.cos(angle), radius * np.sin(angle), 0.1 * np.sin(3 * angle)], axis=1)
vel = 0.5 * np.cross([0, 0, 1], pos)
mass = np.full(N, 1.0 / N)
vel -= np.average(vel, axis=0, weights=mass)


def acceleration(pos):
    d = pos[np.newaxis, :, :] - pos[:, np.newaxis, :]
    inv_r3 = (np.sum(d**2, axis=-1) + softening**2) ** -1.5
    np.fill_diagonal(inv_r3, 0.0)
    return np.einsum("ijk,ij,j->ik", d, inv_r3, mass)


def energy(pos, vel):
    kinetic = 0.5 * np.sum(mass[:, None] * vel**2)
    i, j = np.triu_indices(N, k=1)
    r = np.sqrt(np.linalg.norm(pos[i] - pos[j], axis=1) ** 2 + softening**2)
    return kinetic, -np.sum(mass[i] * mass[j] / r)


e0 = sum(energy(pos, vel))
acc = acceleration(pos)
for step in range(1, 201):
    vel += 0.5 * dt * acc
    pos += dt * vel
    acc = acceleration(pos)
    vel += 0.5 * dt * acc
    if step % 50 == 0:
        kinetic, potential = energy(pos, vel)
        drift = abs((kinetic + potential - e0) / e0)
        print(f"t={step * dt:4.1f}  K={kinetic:.5f}  U={potential:.5f}  drift={drift:.1e}")

np.set_printoptions(precision=4, suppress=True)
print("angular momentum", (mass[:, None] * np.cross(pos, vel)).sum(axis=0))
print(pos[:3])
