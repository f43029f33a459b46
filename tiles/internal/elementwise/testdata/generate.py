"""Writes numpy.txt.gz: NumPy's and SciPy's answers for every operation and dtype.

A case is a line "op result operand...", then a line of hexadecimal bytes for
each operand and one for the result.
"""

import gzip
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import special

DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
UNARY = """negative positive absolute sign square sqrt cbrt reciprocal exp exp2 expm1 log log1p log2
log10 sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh signbit floor ceil
trunc rint erf erfc gammaln isnan isinf isfinite invert""".split()
COMPARISONS = "equal not_equal less less_equal greater greater_equal".split()
BINARY = """add subtract multiply divide floor_divide remainder fmod power arctan2 hypot copysign
maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor left_shift right_shift""".split()
FEW = [0.0, -0.0, 1, -1, 0.1, -2.5, 3, 7, 1e-40, 6e4, 1e300, np.inf, -np.inf, np.nan]
MORE = [0.5, -0.5, 1.5, 0.999999, 1.000001, 1e-9, -1e-300, 5e-324, 10, 1e3, 1e15, 1e22, -26.5, 88.5]
MORE += [-100, 709.7, 710.3, -740, np.pi, np.pi / 2, 100 * np.pi, 255.9, 2049, 65519.99, -3e9]

Case = tuple[str, list[np.ndarray], np.ndarray]


def values(dtype: np.dtype, floats: list[float]) -> np.ndarray:
    if dtype.kind == "f":
        return np.array(floats).astype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    limits = np.iinfo(dtype)
    small = np.array([0, 1, -1, 2, 7, -7, limits.bits - 1, limits.bits]).astype(dtype)
    return np.append(small, np.array([limits.min, limits.max], dtype))


def pairs(left: np.dtype, right: np.dtype) -> list[np.ndarray]:
    return [grid.ravel() for grid in np.meshgrid(values(left, FEW), values(right, FEW))]


def ufunc(op: str, operands: list[np.ndarray]) -> Iterator[Case]:
    function: Callable[..., np.ndarray] = getattr(np, op, None) or getattr(special, op)
    if op == "power" and operands[1].dtype.kind == "i":
        operands = [operand[operands[1] >= 0] for operand in operands]
    if op == "reciprocal" and operands[0].dtype.kind != "f":
        operands = [operands[0][operands[0] != 0]]
    try:
        result = function(*operands)
    except TypeError:
        return
    if result.dtype in (operands[0].dtype, np.dtype(bool)):
        yield op, operands, result


def cast(source: np.dtype, target: np.dtype) -> Case:
    x = values(source, FEW + MORE)
    if source.kind == "f" and target.kind in "iu":  # Out of range, the result is undefined.
        limits, wide = np.iinfo(target), x.astype(float)
        x = x[(wide > limits.min - 1) & (wide < limits.max)]
    return "cast", [x], x.astype(target)


def cases() -> Iterator[Case]:
    for op, dtype in itertools.product(UNARY, DTYPES):
        yield from ufunc(op, [values(dtype, FEW + MORE)])
    for op, dtype in itertools.product(BINARY + COMPARISONS, DTYPES):
        yield from ufunc(op, pairs(dtype, dtype))
    for op, mixed in itertools.product(COMPARISONS, itertools.permutations([DTYPES[4], DTYPES[8]])):
        yield from ufunc(op, pairs(*mixed))
    for source, target in itertools.product(DTYPES, DTYPES):
        yield cast(source, target)


def main() -> None:
    lines = []
    with np.errstate(all="ignore"):
        for op, operands, result in cases():
            lines.append(" ".join([op, result.dtype.name, *(x.dtype.name for x in operands)]))
            lines += [x.tobytes().hex() for x in (*operands, result)]
    Path(__file__).with_name("numpy.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
