"""A small convolutional network that tells horizontal stripes from vertical ones.

Two layers of fixed random filters make features, on which gradient descent trains a softmax layer.

usage: convnet.py [IMAGES]
"""

import sys

import numpy as np
from troupe import eager, maxpool, stencil

SIDE = 28
rng = np.random.default_rng(2)


def stripes(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Noisy images [count, 1, SIDE, SIDE], and whether the stripes of each are vertical."""
    vertical = rng.integers(0, 2, count)
    wave = np.sin(np.arange(SIDE) * rng.uniform(0.6, 1.2, (count, 1)) + rng.uniform(0, 2 * np.pi, (count, 1)))
    images = np.where(vertical[:, None, None] == 1, wave[:, None, :], wave[:, :, None])
    return (images + rng.normal(0, 0.5, images.shape))[:, None].astype(np.float32), vertical


def filters(count: int, channels: int) -> np.ndarray:
    return rng.standard_normal((count, channels, 3, 3), dtype=np.float32) * (2 / (9 * channels)) ** 0.5


def features(images: np.ndarray, layers: list[np.ndarray]) -> np.ndarray:
    for layer in layers:
        images = maxpool(np.maximum(stencil(images, layer), 0))
    pooled = images.mean(axis=(2, 3))
    return (pooled - pooled.mean(0)) / (pooled.std(0) + 1e-6)


def train(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    wanted = labels[:, None] == np.arange(2)
    weights = np.zeros((x.shape[1], 2), dtype=np.float32)
    for _ in range(30):
        odds = np.exp(x @ weights)
        weights -= 0.5 * x.T @ (odds / odds.sum(1, keepdims=True) - wanted) / len(x)
    return weights


count = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
images, labels = stripes(count)
x = eager(features(images, [filters(8, 1), filters(16, 8)]))
half = count // 2
weights = train(x[:half], labels[:half])
accuracy = np.mean((x[half:] @ weights).argmax(1) == labels[half:])
print(f"accuracy on {count - half} unseen images: {accuracy:.0%}")
