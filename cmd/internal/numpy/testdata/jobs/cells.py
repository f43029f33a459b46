"""Count and measure the cells in a micrograph."""
import numpy as np
from scipy import ndimage as ndi

yy, xx = np.mgrid[0:256, 0:256]
image = np.zeros((256, 256), dtype=np.float32)
for c in range(14):
    cy, cx, r = 20 + (c * 67) % 216, 20 + (c * 101) % 216, 6 + c % 5 * 2
    image[(yy - cy) ** 2 + (xx - cx) ** 2 <= r**2] = 150 + 5 * c
image += (xx * 7919 + yy * 104729) % 41
image = np.clip(image, 0, 255).astype(np.uint8)
smooth = ndi.gaussian_filter(image.astype(float), sigma=1.5)


def otsu(values):
    hist, edges = np.histogram(values.ravel(), bins=256, range=(0, 256))
    centers = (edges[:-1] + edges[1:]) / 2
    w0 = np.cumsum(hist)
    w1 = np.cumsum(hist[::-1])[::-1]
    m0 = np.cumsum(hist * centers) / np.maximum(w0, 1)
    m1 = (np.cumsum((hist * centers)[::-1]) / np.maximum(w1[::-1], 1))[::-1]
    return centers[np.argmax(w0[:-1] * w1[1:] * (m0[:-1] - m1[1:]) ** 2)]


threshold = otsu(smooth)
mask = ndi.binary_fill_holes(ndi.binary_opening(smooth > threshold, structure=np.ones((3, 3))))
labels, count = ndi.label(mask)
print(f"threshold {threshold}, {count} cells, {mask.mean():.1%} of the field")

index = np.arange(1, count + 1)
areas = np.bincount(labels.ravel())[1:]
print("areas:", areas)
print("brightness:", np.round(ndi.mean(image, labels, index), 1))
for n, (rows, cols) in enumerate(ndi.find_objects(labels)[:4], start=1):
    cy, cx = ndi.center_of_mass(labels == n)
    print(f"cell {n}: {rows.stop - rows.start}x{cols.stop - cols.start} at ({cy:.1f}, {cx:.1f})")
edges = np.hypot(ndi.sobel(smooth, axis=0), ndi.sobel(smooth, axis=1))
print("strongest edge: %.1f" % edges.max())
print("largest inscribed radius: %.2f" % ndi.distance_transform_edt(mask).max())
