"""Records how NumPy prints random arrays under random options: python record.py [COUNT] > cases.jsonl"""

import base64
import json
import sys

import numpy as np

SHAPES = [(), (0,), (0, 3), (1,), (3,), (9,), (24,), (2, 3), (8, 1), (3, 12), (2, 2, 3), (7, 1, 7)]
DTYPES = ["bool", "int8", "int64", "uint64", "float16", "float32", "float32", "float64", "float64", "float64"]
DTYPES += ["complex64", "complex128", "complex128", "datetime64", "timedelta64"]
CHOICES = {
    "precision": [0, 2, 3, 12],
    "threshold": [0, 5],
    "edgeitems": [1, 2],
    "linewidth": [10, 40],
    "suppress": [True],
    "nanstr": ["missing"],
    "sign": ["+", " "],
    "floatmode": ["fixed", "unique", "maxprec_equal"],
}
rng = np.random.default_rng(1)


def pick(items: list) -> object:
    return items[rng.integers(len(items))]


def array() -> np.ndarray:
    shape, dtype = pick(SHAPES), np.dtype(pick(DTYPES))
    x = np.array(rng.normal(pick([0, 3]), 1, shape) * 10.0 ** pick([-120, -5, -3, 0, 0, 0, 1, 2, 6, 9, 17]))
    if rng.random() < 0.4:
        x = np.array(x.round(pick([0, 1, 3])))
    if dtype.kind in "Mm":
        times = np.array(rng.integers(-999, 20000, shape), f"{dtype}[{pick('Y M W D h m s ms us ns'.split())}]")
        times[rng.random(shape) < 0.2] = "NaT"
        return times
    if dtype.kind == "c":
        x = np.array(x * pick([1, 1j, 0.5 - 1j, -1e-3j + 7]))
    elif dtype.kind != "f":
        return np.array(x > 0 if dtype.kind == "b" else x.astype("i8").astype(dtype))
    if rng.random() < 0.3:
        x[rng.random(shape) < 0.3] = pick([np.nan, np.inf, -np.inf, -0.0, 1e-4, 2.0**-6, 0.125])
    return x.astype(dtype)


np.seterr(all="ignore")
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 220):
    x = array()
    options = {name: pick(values) for name, values in CHOICES.items() if rng.random() < 0.2}
    with np.printoptions(**options):
        texts = {"str": str(x), "repr": repr(x), "first": repr(x.flat[0]) if x.size else ""}
    options = {{"nanstr": "nan"}.get(name, name): value for name, value in options.items()}
    data = base64.b64encode(x.tobytes()).decode()
    print(json.dumps({"dtype": x.dtype.name, "shape": x.shape, "data": data, "options": options, **texts}))
