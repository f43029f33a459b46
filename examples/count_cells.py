"""Counts the cells in each frame of a TIFF stack with scikit-image, a few tiles at a time.

    pip install '.[tiff]' scikit-image
    python examples/count_cells.py [STACK.tif]

Without a stack of your own, it makes one in this folder.
"""

import sys

import numpy as np
from skimage import draw, feature, filters

import troupe

RADIUS = 6


def make_stack():
    rng = np.random.default_rng(0)
    frames = rng.poisson(20, (6, 512, 512)).astype("u2")
    for index, frame in enumerate(frames):
        for place in rng.choice(15 * 15, 64 + 6 * index, replace=False):
            frame[draw.disk(32 + 32 * np.array(divmod(place, 15)) + rng.integers(-5, 6, 2), RADIUS)] += 200
    troupe.save("cells.tif", frames, dims="TYX", compress=True)
    return "cells.tif"


def centres(tile):
    """Marks the middle of each cell in a part of one frame."""
    smooth = filters.gaussian(tile[0], RADIUS / 2, preserve_range=True)
    marks = np.zeros(tile.shape, bool)
    marks[0, *feature.peak_local_max(smooth, RADIUS, threshold_abs=100, exclude_border=False).T] = True
    return marks


stack = troupe.from_array(troupe.load(sys.argv[1] if len(sys.argv) > 1 else make_stack()), chunks=(1, 256, 256))
# With some of its neighbours around each tile, a cell that lies on an edge is counted once.
marks = troupe.map_overlap(centres, stack, depth=(0, 3 * RADIUS, 3 * RADIUS), dtype=bool)
print("cells in each frame:", marks.sum(axis=(1, 2)).compute())
