import numpy as np

v = np.array([3.0, -1.5, 4.0, 1.0, -5.0, 9.0])
m = np.arange(12).reshape(3, 4)
t = np.arange(24.0).reshape(2, 3, 4)


def text(x: object) -> str:
    """x's repr, without the digits that rounding may change."""
    if isinstance(x, (tuple, list)):
        return type(x).__name__ + "(" + ", ".join([text(item) for item in x]) + ")"
    if isinstance(x, (float, np.floating)):
        return f"{type(x).__name__} {x:.12g}" if isinstance(x, float) else f"{type(x).__name__} {x:.6g}"
    return repr(x)


def show(*values: object) -> None:
    print(", ".join([text(x) for x in values]))


def noise(*shape: int) -> np.ndarray:
    """Numbers from -1 to 1 that look random, and are the same everywhere."""
    i = np.arange(int(np.prod(shape))) + 17
    return (i * i * i * 7919 % 10007 / 5003.5 - 1).reshape(shape)


def digest(*arrays: np.ndarray) -> str:
    """Each array's dtype, shape and a weighted sum, for results too long to record."""
    sums = [(x * (2 + noise(*x.shape))).sum() for x in arrays]
    return " ".join([f"{x.dtype}{list(x.shape)}={s:.{8 if x.itemsize == 8 else 5}g}" for x, s in zip(arrays, sums)])
