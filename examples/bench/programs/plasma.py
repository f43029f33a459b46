"""Langmuir oscillation of a warm plasma with a one-dimensional particle-in-cell scheme."""

import numpy as np

CELLS = 128
LENGTH = 4 * np.pi
DX = LENGTH / CELLS
DT = 0.05


def inputs():
    k = np.arange(20000)
    x = (k + 0.5) * LENGTH / k.size
    v = 0.2 * (np.sin(k * 2.399963) + np.sin(k * 1.414214))
    return [(x + 0.1 * np.sin(0.5 * x)) % LENGTH, v]


def work(x, v):
    energy = np.zeros((160, 2))
    for step in range(len(energy)):
        cell = np.floor(x / DX).astype(int)
        frac = x / DX - cell
        left, right = cell % CELLS, (cell + 1) % CELLS
        electrons = np.bincount(left, weights=1 - frac, minlength=CELLS)
        electrons += np.bincount(right, weights=frac, minlength=CELLS)
        faces = np.cumsum(1 - electrons * CELLS / x.size) * DX
        field = 0.5 * (faces + np.roll(faces, 1))
        field -= field.mean()
        v = v - DT * ((1 - frac) * field[left] + frac * field[right])
        x = np.mod(x + DT * v, LENGTH)
        energy[step] = 0.5 * np.mean(v**2), 0.5 * np.mean(field**2)
    return energy
