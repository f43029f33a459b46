# Makes the files that the manual's examples take for granted.
cp -R "$REPO/examples" .

cat > job.py <<'PYTHON'
import sys
import numpy as np
print(np.load(sys.argv[1] if sys.argv[1:] else "data.npy").mean(0))
PYTHON

troupe run - <<'PYTHON'
import numpy as np, troupe
rng = np.random.default_rng(0)
points = rng.standard_normal((300, 2)) + 10 * (np.arange(300) // 100)[:, None]
for name in "data.npy", "data.csv", "points.npy", "points.csv", "large.npy":
    troupe.save(name, points)
troupe.save("scan.nii.gz", rng.integers(0, 600, (32, 32, 48)).astype(np.int16))
troupe.save("by-time.zarr", rng.random((20, 16, 16)), chunks=(1, 16, 16))
PYTHON
