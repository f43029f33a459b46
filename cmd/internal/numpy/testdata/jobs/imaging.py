"""Counting and measuring the cells in a micrograph."""

import numpy as np
from scipy import ndimage as ndi

yy, xx = np.mgrid[:96, :128]
image = 20 + 0.1 * xx + 6 * np.sin(xx * yy)
for y, x, r in [(20, 25, 9), (60, 30, 13), (30, 80, 11), (70, 100, 7), (88, 64, 2)]:
    image[(yy - y) ** 2 + (xx - x) ** 2 <= r**2] += 120
image[60, 30] = 0
image = np.clip(image, 0, 255).astype(np.uint8)


def otsu(image):
    p = np.bincount(image.ravel(), minlength=256) / image.size
    weight, mean = np.cumsum(p), np.cumsum(p * np.arange(256))
    with np.errstate(divide="ignore", invalid="ignore"):
        between = (mean[-1] * weight - mean) ** 2 / (weight * (1 - weight))
    between[~np.isfinite(between) | (weight > 0.999)] = 0
    return int(np.argmax(np.round(between, 6)))


smooth = ndi.gaussian_filter(ndi.median_filter(image, size=3).astype(float), sigma=1)
threshold = otsu(smooth.astype(np.uint8))
mask = ndi.binary_fill_holes(ndi.binary_opening(smooth > threshold, structure=np.ones((5, 5))))
labels, n = ndi.label(mask)
print("threshold", threshold, "cells", n)

index = np.arange(1, n + 1)
areas = ndi.sum_labels(mask, labels, index)
means = ndi.mean(image, labels, index)
for k, (cy, cx), area, mean in zip(index, ndi.center_of_mass(mask, labels, index), areas, means):
    rows = np.flatnonzero((labels == k).any(axis=1))
    print(f"cell {k}: at ({cy:.1f}, {cx:.1f}), area {area:.0f}, mean {mean:.1f}, rows {rows[0]}-{rows[-1]}")

gy, gx = np.gradient(smooth)
outline = mask & ~ndi.binary_erosion(mask)
print("edge strength %.2f on %d pixels" % (np.hypot(gx, gy)[outline].mean(), outline.sum()))
rgb = np.dstack([image] * 3)
rgb[outline] = [255, 0, 0]
print(rgb.shape, rgb.dtype, rgb.reshape(-1, 3).mean(0).round(2))
print(image.reshape(4, 24, 4, 32).max(axis=(1, 3)))
