"""Records NumPy's answers for package expr's tests. Run it in plans/expr, with NumPy 2 and SciPy."""

import base64
import gzip
import itertools
import json
import pathlib
import random
import re
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import scipy.ndimage
import scipy.special

Case = dict[str, object]
DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
CLASSES = (np.exceptions.AxisError, OverflowError, IndexError, TypeError, ValueError)
INPUTS = {
    "v": np.sin(np.arange(23.0) * 3) * 9,
    "m": np.cos(np.arange(35.0) * 2).reshape(5, 7) * 4,
    "c": (np.arange(60) * 37 % 23 - 9).reshape(3, 4, 5),
    "k": np.arange(41) * 17 % 7,
    "u": (np.arange(12) * 77 % 256).astype("u1").reshape(3, 4),
    "h": np.linspace(-3, 3, 10).astype("f2"),
    "f": np.linspace(-2, 5, 12).astype("f4").reshape(4, 3),
    "n": np.array([1.5, np.nan, -2, np.inf, 0, np.nan, 7, -np.inf]),
    "e": np.zeros((0, 3)),
}
COMPLEX_INPUTS = INPUTS | {name: INPUTS[name] + np.roll(INPUTS[name], 3) // 2 * 1j for name in "vmcf"}
COMPLEX_INPUTS["s"] = np.exp(1j * np.arange(25.0) ** 2).reshape(5, 5) + np.diag(np.arange(5))


def encode(x: object) -> Case:
    a = np.asarray(x)
    weak = type(x) in (int, float, complex)
    return {"DType": a.dtype.name, "Shape": a.shape, "Data": base64.b64encode(a.tobytes()).decode(), "Weak": weak}


def answer(compute: Callable[[], object]) -> Case:
    try:
        return encode(np.asarray(compute()))
    except CLASSES as error:
        return {"Error": next(c.__name__ for c in CLASSES if isinstance(error, c))}


def assigned(x: np.ndarray, index: object, value: object, ufunc: np.ufunc | None = None) -> np.ndarray:
    x = x.copy()
    if ufunc:
        # NumPy's own broadcasting in `at` can read past the values.
        ufunc.at(x, index, np.broadcast_to(value, x[index].shape).copy())
    else:
        x[index] = value
    return x


def rows(test: str, inputs: dict[str, np.ndarray]) -> Iterator[Case]:
    """The inputs, and the expressions that begin the rows of a test's tables."""
    names = {"np": np, "scipy": scipy, "assigned": assigned, "windows": np.lib.stride_tricks.sliding_window_view, **inputs}
    for text in [*inputs, *re.findall(r"^\t\t`(.+?)`:", pathlib.Path(test).read_text(), re.M)]:
        yield {"Name": text, "Want": answer(lambda: eval(text, names))}


def written() -> Iterator[Case]:
    return rows("functions_test.go", INPUTS)


def complexes() -> Iterator[Case]:
    return itertools.chain(rows("functions_test.go", COMPLEX_INPUTS), rows("complex_test.go", COMPLEX_INPUTS))


def times() -> Iterator[Case]:
    days = np.datetime64("1899-11-30") + np.arange(24) * 7919 % 50021
    days[5] = "NaT"
    spans = (np.arange(24) * 37 % 23 - 9).astype("m8[h]")
    spans[7] = "NaT"
    return rows("time_test.go", {"t": days, "d": spans, "k": INPUTS["k"]})


def branches() -> Iterator[Case]:
    """Functions of complex numbers on both sides of their cuts, at their poles, and at the ends of the range."""
    names = "sqrt exp log log10 sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh absolute sign"
    for name, dtype in itertools.product(names.split(), ("c8", "c16")):
        sizes = np.array([0, 1e-20, 0.6, 0.8, 1, 2.5, 40, 1e30, np.inf])
        parts = np.concatenate([sizes, -sizes, [np.nan]])
        z = np.empty((parts.size, parts.size), dtype)
        z.real, z.imag = parts[:, None], parts
        yield {"Name": name, "Args": [encode(z)], "Want": encode(getattr(np, name)(z))}


def samples(dtype: str) -> np.ndarray:
    kind = np.dtype(dtype).kind
    if kind == "f":
        return np.array([0, 0.625, -2.5, 3, np.inf, np.nan], dtype)
    if kind == "c":
        return np.array([0, 0.625 - 1j, -2.5, 0.625 + 2j, 3, complex(1, np.nan)], dtype)
    if kind == "b":
        return np.array([False, True])
    return np.array([0, 1, 3, np.iinfo(dtype).max], dtype)


def ufuncs() -> Iterator[Case]:
    table = pathlib.Path("../internal/ops/ufunc.go").read_text()
    operands = [*map(samples, DTYPES), 3, -300, 2.5, 0.5 - 2j]
    spans = [np.array([0, 7, -50, "NaT"], unit) for unit in ("m8[h]", "m8[m]", "m8[M]")]
    dates = [np.array(["1969-12", "1970-01", "2024-03", "NaT"], unit) for unit in ("M8[M]", "M8[D]")]
    timed = [*spans, *dates, np.array([0, 3, -2]), np.array([0, 0.625, -2.5, np.nan]), 2]
    shapes = np.array([0.625, 3, -2.5, np.nan])
    triples = [(shapes.astype(t)[:, None, None], shapes.astype(t)[:, None], samples(t)) for t in ("f4", "f8")]
    for arity, names in re.findall(r'\{(\d), \w+, "(.+)"\}', table):
        tuples = triples if arity == "3" else itertools.product(operands, repeat=int(arity))
        if arity != "3":
            tuples = [*tuples, *itertools.product(timed, repeat=int(arity))]
        for name, args in itertools.product(names.split(), tuples):
            if len(args) == 2 and np.ndim(args[0]):
                args = (args[0][:, None], args[1])
            if not hasattr(np, name) and any(map(np.iscomplexobj, args)):
                continue
            function = getattr(np, name, None) or getattr(scipy.special, name)
            yield {"Name": name, "Args": [encode(x) for x in args], "Want": answer(lambda: function(*args))}


def reductions() -> Iterator[Case]:
    holes = INPUTS["m"].copy()
    holes[1, 2] = holes[3] = np.nan
    arrays = [INPUTS["c"], INPUTS["c"] > 0, INPUTS["u"], INPUTS["f"], INPUTS["h"], INPUTS["e"], holes, np.float64(2)]
    arrays += [COMPLEX_INPUTS["c"], COMPLEX_INPUTS["f"], holes + 1j]
    plain = "sum prod mean var std min max argmin argmax cumsum cumprod".split()
    names = [*plain, *("nan" + name for name in plain), "any", "all", "count_nonzero", "ptp"]
    for name, x, axes in itertools.product(names, arrays, [None, (0,), (-1,), (2, 0)]):
        if (name.endswith(("argmin", "argmax")) and axes == (2, 0)) or ("cum" in name and len(axes or ()) != 1):
            continue
        if x.ndim == 0 and axes:
            continue
        axis = axes[0] if axes and len(axes) == 1 else axes
        yield {"Name": name, "Args": [encode(x)], "Axes": axes, "Want": answer(lambda: getattr(np, name)(x, axis=axis))}


def random_item(rng: random.Random, rest: tuple[int, ...]) -> tuple[object, int]:
    """One item of a subscript, and the number of axes that it takes."""
    length = rest[0]
    arrays = np.random.default_rng(rng.getrandbits(32))
    match rng.randrange(10):
        case 0:
            return None, 0
        case 1:
            return rng.randint(-length, length), 1
        case 2 | 3:
            return arrays.integers(-length, length, rng.choice([(3,), (1,), (2, 3), (2, 1), (11,), (0,)])), 1
        case 4:
            width = rng.randint(1, len(rest))
            return arrays.random(rest[:width]) < 0.5, width
    bounds = [rng.choice([None, None, rng.randint(-length - 1, length + 1)]) for _ in range(2)]
    return slice(*bounds, rng.choice([None, None, 2, 3, -1, -2])), 1


def encode_item(item: object) -> Case:
    if isinstance(item, slice):
        return {"Slice": [item.start, item.stop, item.step]}
    if item is None or item is ...:
        return {"NewAxis": item is None, "Ellipsis": item is ...}
    return {"Array": encode(item)}


def subscripts() -> Iterator[Case]:
    rng = random.Random(1)
    for _ in range(300):
        shape = rng.choice([(19,), (5, 7), (3, 4, 5), (2, 3, 1, 4)])
        x = (np.arange(np.prod(shape)).reshape(shape) * (1 - 2j)).astype(rng.choice("i8 f4 u1 f2 c8 c16".split()))
        items, rest = [], shape
        while rest and (not items or rng.random() < 0.8):
            if len(rest) > 1 and not any(item is ... for item in items) and rng.random() < 0.1:
                item, width = ..., len(rest) - 1
            else:
                item, width = random_item(rng, rest)
            items, rest = [*items, item], rest[width:]
        index, common = tuple(items), {"Items": [encode_item(item) for item in items]}
        picked = answer(lambda: x[index])
        yield {"Name": "index", "Args": [encode(x)], "Want": picked, **common}
        if "Error" not in picked:
            fits = picked["Shape"][rng.choice([0, 0, 1, 9]) :]
            value = (np.arange(np.prod(fits)).reshape(fits) % 50 + 100 + 3j).astype(x.dtype)
            ufunc = rng.choice([None, None, np.add, np.maximum])
            want = answer(lambda: assigned(x, index, value, ufunc))
            yield {"Name": ufunc.__name__ if ufunc else "set", "Args": [encode(x), encode(value)], "Want": want, **common}


warnings.simplefilter("ignore")
for group in (written, complexes, branches, times, ufuncs, reductions, subscripts):
    text = "".join(json.dumps(case) + "\n" for case in group())
    pathlib.Path(f"testdata/{group.__name__}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
