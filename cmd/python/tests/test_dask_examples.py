"""The examples for people who come from Dask."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("name", "needs", "printed"),
    [
        ("climatology.py", ["xarray", "netCDF4"], "warmest month: 7\nwarming: 0.20 K a year\n"),
        ("count_cells.py", ["skimage", "tifffile"], "cells in each frame: [64 70 76 82 88 94]\n"),
    ],
)
def test_example(tmp_path, name, needs, printed):
    for library in needs:
        pytest.importorskip(library)
    done = subprocess.run([sys.executable, EXAMPLES / name], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout == printed, done.stderr
