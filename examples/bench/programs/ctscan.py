"""Filtered back-projection of a CT sinogram with a spatial ramp filter."""

import numpy as np

SIZE = 192
DISCS = [(0, 0, 80, 1.0), (-25, 10, 20, -0.5), (30, -15, 14, 0.8), (5, 45, 8, 1.2)]


def inputs():
    angles = np.linspace(0, np.pi, 240, endpoint=False)
    detector = np.arange(-140, 141)
    sinogram = np.zeros((angles.size, detector.size))
    for cx, cy, radius, density in DISCS:
        offset = detector - (cx * np.cos(angles) + cy * np.sin(angles))[:, None]
        sinogram += 2 * density * np.sqrt(np.maximum(radius**2 - offset**2, 0))
    return [sinogram, angles]


def work(sinogram, angles):
    taps = np.arange(-100, 101)
    kernel = 2 / (np.pi**2 * (1 - 4 * taps**2))
    axis = np.arange(SIZE) - (SIZE - 1) / 2
    x, y = np.meshgrid(axis, axis)
    image = np.zeros((SIZE, SIZE))
    for projection, theta in zip(sinogram, angles):
        filtered = np.convolve(projection, kernel, mode="same")
        position = x * np.cos(theta) + y * np.sin(theta) + len(projection) // 2
        index = position.astype(np.intp)
        weight = position - index
        image += (1 - weight) * filtered[index] + weight * filtered[index + 1]
    image[x**2 + y**2 > (SIZE / 2) ** 2] = 0
    return image * np.pi / len(angles)
