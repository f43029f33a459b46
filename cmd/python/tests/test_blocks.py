"""Python functions on tiles."""

import mmap
import os
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import troupe

VALUES = np.random.default_rng(0).random((37, 22))
CUTS = [(10, 8), ((3, 30, 4), (21, 1)), (37, 5), -1]


def blocks_of(x, values):
    rows, columns = (np.cumsum(lengths)[:-1] for lengths in x.chunks)
    return [np.hsplit(band, columns) for band in np.vsplit(values, rows)]


@pytest.mark.parametrize("chunks", CUTS)
def test_a_function_sees_the_chunks(chunks):
    x = troupe.from_array(VALUES, chunks)
    centred = (2 * x).map_blocks(lambda b, shift: b - b.mean() + shift, 1)
    assert_allclose(centred, np.block([[b - b.mean() + 1 for b in row] for row in blocks_of(x, 2 * VALUES)]))
    largest = troupe.map_blocks(lambda b: b.max(keepdims=True), x, chunks=(1, 1))
    assert_array_equal(largest, [[b.max() for b in row] for row in blocks_of(x, VALUES)])
    assert_allclose(troupe.map_blocks(np.sum, x, axis=1, drop_axis=1, dtype=float), VALUES.sum(1))
    assert_array_equal(troupe.map_blocks(lambda b: b[:, None], x, new_axis=1), VALUES[:, None])


def test_blocks_broadcast_and_know_their_place():
    x, row = troupe.from_array(VALUES, (10, 8)), troupe.from_array(VALUES[0], 8)
    assert_array_equal(troupe.map_blocks(np.add, x, row), VALUES + VALUES[0])
    assert_array_equal(troupe.map_blocks(lambda b, block_id: np.full(b.shape, block_id[1]), x, dtype=int)[0], np.arange(22) // 8)
    counted = troupe.map_blocks(lambda block_info: np.arange(*block_info[None]["array-location"][0]), chunks=((4, 4, 2),), dtype=int)
    assert_array_equal(counted, np.arange(10))


@pytest.mark.parametrize("chunks", CUTS[:2])
@pytest.mark.parametrize(("boundary", "mode"), [("reflect", "symmetric"), ("periodic", "wrap"), ("nearest", "edge"), (0, "constant")])
def test_overlap(chunks, boundary, mode):
    def slope(b):
        return np.roll(b, -4, 0) - np.roll(b, 2, 1)

    x, want = troupe.from_array(VALUES, chunks), slope(np.pad(VALUES, ((4, 4), (2, 2)), mode))[4:-4, 2:-2]
    assert_array_equal(x.map_overlap(slope, (4, 2), boundary), want)
    assert_array_equal(x.map_overlap(lambda b: slope(b)[4:-4, 2:-2], (4, 2), boundary, trim=False), want)
    counts = x.map_overlap(lambda b: np.full((1, 1), b.size), (4, 2), boundary, trim=False, chunks=(1, 1))
    assert_array_equal(counts, np.outer(np.add(x.chunks[0], 8), np.add(x.chunks[1], 4)))


def test_overlap_without_a_boundary():
    x = troupe.from_array(VALUES, (10, 8))
    assert_array_equal(x.map_overlap(lambda b: np.diff(b, axis=0, prepend=0), {0: (1, 0)}), np.diff(VALUES, axis=0, prepend=0))


def test_gufunc():
    x = troupe.from_array(VALUES, (10, 8))
    assert_allclose(troupe.apply_gufunc(np.vecdot, "(n),(n)->()", x, VALUES[0]), VALUES @ VALUES[0])
    assert_array_equal(troupe.apply_gufunc(np.sort, "(n)->(n)", x, axis=0), np.sort(VALUES, 0))
    assert_array_equal(troupe.apply_gufunc(np.max, "(n)->()", x, axis=0, keepdims=True, vectorize=True), VALUES.max(0, keepdims=True))
    ends, where = troupe.apply_gufunc(lambda v: (v[..., [0, -1]], v.argmax(-1).astype("u1")), "(n)->(k),()", x, output_sizes={"k": 2})
    assert_array_equal(ends, VALUES[:, [0, -1]], strict=True)
    assert_array_equal(where, VALUES.argmax(1).astype("u1"), strict=True)


@pytest.mark.parametrize(
    ("operation", "chunks"),
    [
        (lambda x: np.sin(x) + x[0], ((4, 4), (3, 3, 2))),
        (lambda x: x.T, ((3, 3, 2), (4, 4))),
        (lambda x: x.sum(1), ((4, 4),)),
        (lambda x: x[1:, None, ::-2], ((3, 4), (1,), (1, 2, 1))),
        (lambda x: np.concatenate([x, x[:1]]), ((4, 4, 1), (3, 3, 2))),
        (lambda x: x.rechunk({0: -1}), ((8,), (3, 3, 2))),
    ],
)
def test_chunks_follow_operations(operation, chunks):
    assert operation(troupe.from_array(np.ones((8, 8)), (4, 3))).chunks == chunks


def test_a_function_may_change_and_keep_its_blocks():
    values, kept = np.random.default_rng(1).random((8, 1 << 15)), []
    x = troupe.from_array(values, (1, -1)).map_blocks(np.copy).persist()

    def spoil(block, block_id):
        kept.append((block_id[0], block))
        block[:, :10] = -1
        return block

    assert float(x.map_blocks(spoil, dtype=float).min()) == -1
    assert_array_equal(x, values)
    del x
    troupe.from_array(-values, (1, -1)).map_blocks(np.copy).map_blocks(np.copy).compute()
    for row, block in kept:
        assert_array_equal(block[0, 10:], values[row, 10:])
        while isinstance(block, np.ndarray):
            block = block.base
        assert sys.platform != "linux" or isinstance(block.obj, mmap.mmap), "it was copied"


class Refused(Exception):
    pass


@pytest.mark.parametrize("processes", [False, True])
def test_an_exception_has_its_class_traceback_and_tile(processes):
    def choosy(block):
        if block[0] == 4:
            raise Refused("no fours")
        return block

    with pytest.raises(Refused, match="no fours") as caught:
        troupe.map_blocks(choosy, troupe.from_array(np.arange(8), 4), processes=processes).compute()
    assert "[4:8]" in caught.value.__notes__[0]
    assert "choosy" in str(caught.getrepr()) + "".join(caught.value.__notes__)


@pytest.mark.parametrize(
    ("func", "error", "words"),
    [(np.diff, ValueError, "shape"), (lambda b: None, TypeError, "None"), (lambda b: b / 2, TypeError, "cannot hold")],
)
def test_a_wrong_result_is_refused(func, error, words):
    with pytest.raises(error, match=words):
        troupe.map_blocks(func, troupe.from_array(np.arange(8), 4), dtype=int).compute()


def test_processes():
    x = troupe.from_array(np.ones((4, 1 << 14)), (1, -1))
    ids = x.map_blocks(lambda b: b * os.getpid(), processes=True).compute()
    assert ids.min() > 0
    assert os.getpid() not in ids
    with pytest.raises(ChildProcessError, match="status 3"):
        x.map_blocks(lambda b: os._exit(3), dtype=float, processes=True).compute()
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent"):
        x.map_blocks(lambda b: b + lock.locked(), processes=True)


def test_a_function_may_call_troupe():
    x = troupe.from_array(VALUES, (10, -1))
    total = x.sum()

    def share(block):
        assert type(troupe.numpy.zeros(1 << 21)) is np.ndarray
        return troupe.from_array(block, 3).map_blocks(np.negative).compute() / float(total)

    assert_allclose(x.map_blocks(share, dtype=float), -VALUES / VALUES.sum())
