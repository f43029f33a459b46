"""Alternating least squares on a sparse table of film ratings held row by row."""

import numpy as np

USERS, FILMS, RANK = 500, 307, 8


def inputs():
    seen = [(u * 13 + (1 + u % 50) * np.arange(8 + u * 7 % 45)) % FILMS for u in range(USERS)]
    user = np.repeat(np.arange(USERS), [len(s) for s in seen])
    film = np.concatenate(seen)
    stars = 3 + 1.2 * np.sin(user) * np.cos(film) + 0.8 * np.cos(0.3 * user + 0.7 * film)
    return [user, film, stars]


def compress(rows, cols, values, n):
    order = np.lexsort((cols, rows))
    ptr = np.zeros(n + 1, dtype=int)
    ptr[1:] = np.bincount(rows, minlength=n).cumsum()
    return ptr, cols[order], values[order]


def refit(ptr, cols, values, other):
    factors = np.zeros((len(ptr) - 1, RANK))
    for i, (lo, hi) in enumerate(zip(ptr[:-1], ptr[1:])):
        block = other[cols[lo:hi]]
        factors[i] = np.linalg.solve(block.T @ block + 2.0 * np.eye(RANK), block.T @ values[lo:hi])
    return factors


def work(user, film, stars):
    mean = stars.mean()
    by_user = compress(user, film, stars - mean, USERS)
    by_film = compress(film, user, stars - mean, FILMS)
    q = np.cos(np.outer(np.arange(FILMS), 0.3 + 0.17 * np.arange(RANK)))
    for _ in range(8):
        p = refit(*by_user, q)
        q = refit(*by_film, p)
    return np.clip(mean + p @ q.T, 1, 5)
