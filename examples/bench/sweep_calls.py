"""Makes a call for each function in the manual's tables, by giving each required parameter an argument that suits its name."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.special

MANUAL = Path(__file__).parents[2] / "docs" / "functions.md"

# x and y are matrices of side n, and alternate between calls. The others come from them, or are small.
OPERANDS = """
import scipy.fft, scipy.linalg, scipy.ndimage, scipy.signal, scipy.spatial.distance, scipy.special, scipy.stats
from scipy.signal import windows
from numpy.lib import stride_tricks
rng = np.random.default_rng(0)
def matrix(side):
    values = rng.uniform(0.05, 0.95, (side, 2 * side if layout == "strided" else side))
    if dtype.kind == "c":
        values = values + 1j * values[::-1]
    values = eager((values if dtype.kind in "fc" else values * 100).astype(dtype))
    return values.T if layout == "transposed" else values[:, ::2] if layout == "strided" else values
def operands():
    x, part = matrix(n), matrix(min(n, 500))
    return x, eager(x.ravel()), eager(x.real > x.real.mean()), eager(part @ part.T.conj() + np.eye(len(part), dtype=dtype))
both = [operands(), operands()]
y, w, _, other = operands()
row, edges, kernel, taps = eager(y[0].copy()), eager(np.sort(y[0].real)), eager(y[:3, :3].copy()), eager(w[:9].copy())
rows, places = eager(rng.permutation(n)), eager(rng.permutation(n * n))
grid, sos = eager(rng.integers(0, n, (n, n))), scipy.signal.butter(4, 0.2, output="sos")
"""
PARAMETERS = "x, v, mask, square"


def by_names(table: dict[str, str]) -> dict[str, str]:
    return {name: text for names, text in table.items() for name in names.split()}


ARGUMENTS = by_names({
    "a x z m A arr ary array object val input x1 a1 ar ar1 element data in1 actual X": "x",
    "b y x2 a2 ar2 values desired B v test_elements": "y",
    "arrays tup": "(x, y)", "*arys *args": "x, y", "condition mask": "mask", "indices obj": "rows",
    "shape new_shape dimensions": "(n, n)", "n N": "n", "M Nx numtaps": "n * n", "dtype": "np.float32",
    "axis axis1 source start": "0", "axis2 destination stop fill_value popmean": "1",
    "kth shift repeats reps pad_width indices_or_sections zoom sigma deg rank": "2", "size df std beta": "3",
    "q cutoff Wn": "0.3", "percentile angle": "30", "bins xp": "edges", "fp": "row", "weights in2": "kernel", "window": "'hann'", "sos": "sos",
})  # fmt: skip
DISTRIBUTIONS = by_names({
    "a b df dfnum dfden shape nonc kappa mean scale right": "2.5", "n ngood nbad low": "20", "nsample": "7", "p": "0.3", "mu left": "0", "mode": "1",
    "x": "v", "*size": "n, n",
})  # fmt: skip

# What the names of the parameters do not say. A name stands for that function of any module, unless the module is given.
CALLS = by_names({
    "arange": "f(n * n)", "gradient unwrap": "f(x)", "linspace logspace geomspace": "f(1, 2, n * n)", "fftfreq rfftfreq": "f(n * n)",
    "where": "f(mask, x, y)", "clip": "f(x, 0.3, 0.6)", "select": "f([mask, ~mask], [x, y])", "piecewise": "f(x, [mask], [1, 2])",
    "choose": "f(grid % 2, [x, y])", "compress": "f(mask.ravel(), v)", "take": "f(v, places)", "take_along_axis": "f(x, grid, 1)",
    "nonzero flatnonzero argwhere count_nonzero packbits": "f(mask)", "unpackbits": "f(mask.astype(np.uint8))", "bincount": "f(grid.ravel())",
    "unravel_index": "f(places, (n, n))", "ravel_multi_index": "f((grid, grid), (n, n))", "searchsorted": "f(edges, x)",
    "delete": "f(x, rows[: n // 2], 0)", "insert": "f(x, 1, row, 0)", "block": "f([[x, y]])", "broadcast_to": "f(row, (n, n))",
    "outer": "f(row, x[0])", "kron": "f(x, kernel[:2, :2])", "diagflat vander": "f(x[0])", "meshgrid": "f(row, x[0])", "ix_": "f(rows, rows)",
    "cross": "f(v[: n * n // 3 * 3].reshape(-1, 3), w[: n * n // 3 * 3].reshape(-1, 3))", "einsum": "f('ij,ij->i', x, y)", "lexsort": "f((v, w))",
    "histogram2d pearsonr spearmanr linregress": "f(v, w)", "polyfit": "f(v, w, 2)", "polyval": "f(taps, x)", "polyder roots": "f(square[0])",
    "numpy.convolve numpy.correlate": "f(v, taps)", "convolve1d correlate1d": "f(x, taps)", "trim_zeros find_peaks rankdata": "f(v)",
    "copyto": "f(out := x.copy(), y) or out", "fill_diagonal": "f(out := x.copy(), 1) or out", "place putmask": "f(out := x.copy(), mask, y) or out",
    "put": "f(out := x.copy(), places, w) or out", "put_along_axis": "f(out := x.copy(), grid, y, 1) or out", "shuffle": "f(out := v.copy()) or out",
    "apply_along_axis": "f(np.sum, 1, x)", "fromfunction": "f(np.add, (n, n))", "sliding_window_view": "f(x, 3, 1)",
    "matrix_power": "f(square, 3)", "multi_dot": "f([square, other, square])", "solve lstsq": "f(square, other)", "norm": "f(x)",
    "choice": "f(v, n * n)", "dirichlet": "f([1, 2, 3, 4], n * n // 4)", "multinomial": "f(20, [0.25] * 4, n * n // 4)",
    "multivariate_normal": "f(np.zeros(4), np.eye(4), n * n // 4)",
    "label distance_transform_edt binary_closing binary_dilation binary_erosion binary_fill_holes binary_opening binary_propagation": "f(mask)",
    "grey_closing grey_dilation grey_erosion grey_opening maximum_filter minimum_filter median_filter": "f(x, size=3)",
    "percentile_filter rank_filter": "f(x, 3, size=3)", "find_objects": "f(grid)", "affine_transform": "f(x, [[0.9, 0.1], [0.1, 0.9]])",
    "map_coordinates": "f(x, [grid + y, grid - y])", "butter": "f(4, 0.2)", "cheby1": "f(4, 1, 0.2)", "lfilter_zi": "f(sos[0, :3], sos[0, 3:])",
    "lfilter filtfilt": "f(sos[0, :3], sos[0, 3:], v)", "sosfilt sosfiltfilt": "f(sos, v)", "decimate": "f(v, 4)", "resample_poly": "f(v, 2, 3)",
    "spectrogram stft welch": "f(v, nperseg=min(n * n // 2, 256))", "cdist": "f(x[:, :8], y[:, :8])", "pdist": "f(x[:, :8])",
    "squareform": "f(v[: n * (n - 1) // 2])", "factorial": "f(grid % 20)",
})  # fmt: skip

# These compute no array, or wait for a disk or for Python.
IDLE = re.compile(
    r"array2string|array_repr|array_str|broadcast_shapes|can_cast|datetime_|errstate|[fi]info|fromiter|genfromtxt|is.*obj|isscalar|issubdtype|isnat"
    r"|iterable|load|save|.*printoptions|.*share.*memory|ndenumerate|ndindex|ndim|shape$|size|poly1d|promote_types|result_type|seterr|vectorize"
    r"|default_rng|.et_state|seed|spawn|next_fast_len|generate_binary_structure"
)
# Methods share their functions' code, and troupe's own functions have no peer.
LEFT_OUT = re.compile(r"troupe|numpy\.(ndarray|ufunc|testing|lib\.npyio\..*|random\.(BitGenerator|SeedSequence))")
SPELLINGS = {"numpy.random.Generator": "rng", "numpy.lib.stride_tricks": "stride_tricks", "scipy.signal.windows": "windows"}


def functions() -> Iterator[tuple[str, str, list[str]]]:
    """The module, the name and the required parameters of each. Of a ufunc's names, only one counts."""
    module = ""
    for line in MANUAL.read_text().splitlines():
        if line.startswith("## "):
            module = line[3:]
        elif line.startswith("Ufuncs"):
            home = np if module == "numpy" else scipy.special
            for ufunc in dict.fromkeys(getattr(home, name) for name in re.findall(r"`(\w+)`", line.split(":")[1])):
                yield module, ufunc.__name__, ["x1", "x2", "x1"][: ufunc.nin]
        elif found := re.match(r"\| `(\w+)\((.*?)\)`", line):
            yield (
                module,
                found[1],
                [p for p in found[2].split(", ") if p not in ("", "/", "*") and not p.endswith("?") and not p.startswith("**")],
            )


def call_of(module: str, name: str, parameters: list[str]) -> str | None:
    """A call of f, or None if some parameter has no argument yet."""
    if call := CALLS.get(f"{module}.{name}") or CALLS.get(name):
        return call
    known, more = ARGUMENTS, []
    if module.startswith("numpy.random"):
        known, more = DISTRIBUTIONS, [] if {"x", "*size"} & set(parameters) else ["size=(n, n)"]
    elif module.endswith("linalg"):
        known = dict.fromkeys(parameters, "square")
    elif name in ("ppf", "isf"):
        known = ARGUMENTS | {"q": "x"}
    return f"f({', '.join([known[p] for p in parameters] + more)})" if set(parameters) <= known.keys() else None


def calls() -> Iterator[tuple[str, str | None]]:
    """Each function as a script spells it, and a call of it."""
    for module, name, parameters in functions():
        if not IDLE.match(name) and not LEFT_OUT.fullmatch(module):
            function, call = f"{SPELLINGS.get(module, module.replace('numpy', 'np'))}.{name}", call_of(module, name, parameters)
            yield function, call and re.sub(r"\bf\b", function, call)
