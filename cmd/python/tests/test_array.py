import copy
import json
import pickle
import random
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import troupe
import troupe.numpy as tnp
from troupe import _session

SHAPE = (700, 800)


def made(xp):
    return xp.arange(SHAPE[0] * SHAPE[1], dtype=float).reshape(SHAPE) % 1009


MODULES = {"copy": copy, "pickle": pickle, "np": np, "pd": pd, "scipy": scipy, "made": made}


def is_in_engine(x):
    return type(x) is troupe.Array and x._buffer.owner is None


@pytest.fixture
def x():
    return made(tnp)


@pytest.mark.parametrize("case", [
    "(x - x.mean(0)) / (x.std(0) + 1)", "2 ** -x[::-1, ::2].T", "x @ x[:3].T", "divmod(x, 7)[1]", "(x > 3) & ~(x == 5)",
    "np.sort(x, axis=0)[5]", "x[x > 1000]", "x[[1, 5], ::100]", "np.where(x > 9, x, np.float32(1))", "np.add.reduce(x, 1)",
    "np.fft.rfft(x).imag", "np.linalg.qr(x[:, :3]).R", "np.unique_counts(x).counts", "x.astype('M8[s]') + np.timedelta64(1, 'D')",
    "np.concatenate([x, np.ones((1, 800))])", "x * np.broadcast_to(np.arange(800), x.shape)", "x + np.asfortranarray(made(np))",
    "np.i0(x / 1000)", "x.astype('>f4')", "np.ma.masked_less(x, 5).mean()", "x.flat[801]", "x.item(801), x.item(1, 2)", "x.view('i4')[3]",
    "xp.array([x, x])", "xp.meshgrid(np.arange(900), np.arange(900))[1]", "xp.full((900, 900), 2, 'i8')", "xp.linspace(0, 1, 10**6)",
    "x * pd.DataFrame(made(np))", "np.maximum(pd.Series(made(np).ravel()), x.ravel())", "x @ scipy.sparse.eye(800)", "x == None",
    "copy.deepcopy(x)", "pickle.loads(pickle.dumps(x.T))", "np.from_dlpack(x)", "list(x.ravel()[:70000])[-1]", "[5 in x, len(x), *x.T.strides]",
])
def test_gives_numpys_answer(case):
    got, want = (np.asarray(eval(case, MODULES | {"x": made(xp), "xp": xp})) for xp in (tnp, np))
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    if want.dtype.kind in "fc":
        np.testing.assert_allclose(got, want, 1e-9, 1e-7)
    else:
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("case", [
    "x[700]", "x + x.T", "x.sum(2)", "np.linalg.cholesky(-x[:, :700])", "x.reshape(3, -1, 7, 13)", "bool(x)", "float(x)", "x.astype(int) << 1.5",
    "x.nothing", "hash(x)", "np.broadcast_to(x, (2, 700, 800)).__setitem__(0, 1)", "xp.load('missing.npy')", "x + 'a'", "xp.zeros((10**6, -1))",
])
def test_raises_numpys_class(case):
    with pytest.raises(Exception) as want:
        eval(case, globals(), {"x": made(np), "xp": np})
    with pytest.raises(want.type):
        eval(case, globals(), {"x": made(tnp), "xp": tnp})


def test_large_results_stay_in_the_engine_and_small_ones_are_numpys(x):
    assert is_in_engine(np.exp(x).T + 1)
    assert type(x.sum(0)) is np.ndarray
    assert json.dumps(x.max()) == "1008.0"
    assert type(tnp.zeros(10)) is np.ndarray
    assert isinstance(x, np.ndarray)


@pytest.mark.parametrize("options", [{}, {"edgeitems": 1, "precision": 2}, {"linewidth": 30}])
def test_prints_as_numpy_does_and_stays_lazy(x, options):
    with np.printoptions(**options):
        for part in (np.s_[:], np.s_[3], np.s_[:2, :3], np.s_[:, :7]):
            ours, theirs = (x / 7).astype("f8")[part], (made(np) / 7)[part]
            assert (str(ours), repr(ours)) == (str(theirs), repr(theirs))
    assert is_in_engine(x)
    assert "(700, 800)" in x._repr_html_()
    assert "Tiles" in troupe.eager(tnp.arange(6e6).reshape(2000, -1))._repr_html_()


def test_an_array_moves_to_python_for_a_loop_and_back_for_large_work():
    x = tnp.ones((2000, 2000))
    for i in range(200):
        x[i, i] = -i
    assert not is_in_engine(x)
    for _ in range(5):
        total = (x * 2).sum()
    assert is_in_engine(x)
    assert total == 2 * (2000**2 - 200 - sum(range(200)))


@pytest.mark.parametrize("step", [
    "np.searchsorted(x, 0.5)", "np.interp(0.5, x, y)", "x.take(k)", "np.take_along_axis(x, k, 0)", "np.put(x, k, 0)", "np.subtract.at(x, k, 1)",
])
def test_a_table_moves_to_python_for_good_when_a_loop_looks_into_it(step):
    ours, theirs = ({"np": xp, "x": xp.arange(4e6), "y": xp.ones(4_000_000), "k": np.array([3, 5])} for xp in (tnp, np))
    for names in ours, theirs:
        names["seen"] = [eval(step, names) for _ in range(40)]
    assert (is_in_engine(ours["x"]), ours["x"]._buffer.moves) == (False, 1)
    np.testing.assert_equal((ours["seen"], np.asarray(ours["x"][:9])), (theirs["seen"], theirs["x"][:9]))


def test_a_solver_moves_its_matrix_to_python_for_good():
    def iterate(np):
        matrix, v = np.arange(4e6).reshape(2000, -1) % 7, np.ones(2000)
        for _ in range(30):
            v = matrix.T @ (matrix.dot(v) / 6000) / 6000
        return matrix, v

    matrix, v = iterate(tnp)
    assert not is_in_engine(matrix)
    assert matrix._buffer.moves == 1
    np.testing.assert_allclose(v, iterate(np)[1])


def test_an_array_stays_in_the_engine_while_a_loop_makes_large_arrays_of_its_rows():
    def relax(np):
        d = first = np.arange(2.25e6).reshape(1500, -1) % 11 + 1
        for k in range(8):
            d = np.minimum(d, d[:, k, None] + d[k])
        for k in range(8):
            d -= np.outer(d @ (d[k] / 1e6), d[k] / 9)
        return first, d

    first, d = relax(tnp)
    assert (first._buffer.moves, d._buffer.moves) == (0, 0)
    np.testing.assert_allclose(d, relax(np)[1])


def test_an_array_joins_numpys_operands_in_python():
    x, theirs = tnp.zeros(4_000_000), np.ones(4_000_000)
    for _ in range(9):
        x += theirs
    assert (is_in_engine(x), x._buffer.moves, x[5]) == (False, 1, 9)


def test_an_operand_by_keyword_counts_too():
    labels, theirs = tnp.arange(4_000_000) % 7, np.ones(4_000_000)
    for _ in range(9):
        totals = tnp.bincount(labels, weights=theirs)
    assert (is_in_engine(labels), totals.sum()) == (False, theirs.size)


def test_a_loops_new_arrays_join_numpys_operands_before_the_call(monkeypatch):
    theirs, sent, real = np.full(1 << 20, 2.0), [], troupe._engine._Exchange.borrow
    monkeypatch.setattr(troupe._engine._Exchange, "borrow", lambda self, array: sent.append(array) or real(self, array))
    for step in range(6):
        below = tnp.arange(float(theirs.size)) < theirs * step
        assert np.count_nonzero(below) == 2 * step
    assert len(sent) == 1


def test_memory_that_another_library_has_stays_shared(x):
    before, row, theirs = x + 0, x[3], np.asarray(x)
    for _ in range(9):
        x += 1
    theirs[3, 0] = -5
    assert (row[0], theirs[0, 0], before[0, 0]) == (-5, 9, 0)


def test_a_row_of_a_huge_array_is_lent_alone_and_stays_shared():
    huge = tnp.zeros((10**6, 10**5))
    row, corner = np.asarray(huge[7]), np.asarray(huge[7:9, :2])
    row[0], corner[0, 1] = 1, 2
    assert huge[7, :2].tolist() == [1, 2]
    huge[7, 2] = 3
    assert (row[:3].tolist(), corner[0].tolist()) == ([1, 2, 3], [1, 2])


def test_a_fallback_that_cannot_fit_names_its_function():
    with pytest.raises(MemoryError, match=r"numpy\.i0 needs"):
        np.i0(tnp.zeros((10**6, 10**6)))


def test_a_fallback_is_counted(x):
    np.spacing(x)
    assert any(name == "numpy.spacing" and place.startswith(__file__) for name, place in _session.fallbacks)


def test_errstate_raises(x):
    with np.errstate(divide="raise", invalid="ignore"), pytest.raises(FloatingPointError):
        1 / x


def test_out_may_be_numpys(x):
    out = np.zeros((2, 800))
    assert np.sum(x, 0, out=out[1]).base is out
    np.testing.assert_array_equal(out[1], made(np).sum(0))


def test_buffer_protocol(x):
    view = memoryview(x) if sys.version_info >= (3, 12) else x.__buffer__(0)
    view[1, 0] = -1
    assert x.min() == -1


@pytest.mark.parametrize("make", ["default_rng(3)", "RandomState(3)", "Generator(random.Philox(3))"])
def test_a_seed_gives_numpys_numbers_call_after_call(make):
    def draws(xp):
        rng, rows = eval(f"random.{make}", {"random": xp.random}), made(xp)
        values = [rng.normal(), rng.normal(1, 2, SHAPE), rng.normal(), rng.random(600_001), rng.poisson(rows), rng.permutation(rows)]
        rng.shuffle(rows)
        return [*values, rows, rng.random(3)]

    for got, want in zip(draws(tnp), draws(np), strict=True):
        np.testing.assert_allclose(np.asarray(got), want, 1e-14, 1e-14)


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_with_views_writes_and_borrowers(seed):
    def program(xp):
        choose = random.Random(seed)
        arrays, borrowed = [made(xp)], []
        for step in range(60):
            a, b = choose.choice(arrays), choose.choice(arrays)
            match choose.randrange(8):
                case 0:
                    arrays.append(choose.choice([a[::-1], a.T.T, a[:, ::-1], a.reshape(SHAPE)]))
                case 1:
                    arrays.append(a + b * 0.5)
                case 2:
                    a -= b[::-1] * 0.25
                case 3:
                    for i in range(choose.choice([1, 50])):
                        a[i, step] = b[step, i] + 1
                case 4:
                    borrowed.append(np.asarray(a[step:]))
                case 5 if borrowed:
                    borrowed.pop()[0] += step
                case 6:
                    a[step] = b.max(0)
                case 7 if len(arrays) > 1:
                    arrays.pop(choose.randrange(len(arrays)))
        return arrays + borrowed

    for got, want in zip(program(tnp), program(np), strict=True):
        assert np.array_equal(np.asarray(got), want)


def test_a_line_whose_array_was_looped_over_is_remembered():
    def filled(rows):
        d = made(tnp) * 2
        for i in range(rows):
            d[i, 0] = 1
        return d

    assert not is_in_engine(filled(50))
    assert not is_in_engine(filled(1))


@pytest.mark.parametrize(("case", "jobs_wait"), [("x - x.mean(0)", 1), ("np.std(x, 0) * (x + 1)", 1), ("x - x.mean(0)[None]", 0), ("x - abs(x.mean(0))", 0)])
def test_a_small_operand_waits_for_its_expression(monkeypatch, case, jobs_wait):
    x, small, real = tnp.arange(4e6).reshape(2000, -1), [], troupe._engine._Exchange.decode_array
    monkeypatch.setattr(troupe._engine._Exchange, "decode_array", lambda *args: small.append(real(*args)) or small[-1])
    got = eval(case)
    assert [type(v) for v in small if v.size == 2000] == [troupe.Array if jobs_wait else np.ndarray]
    assert type(x.mean(0) / 2) is np.ndarray
    np.testing.assert_allclose(got, eval(case, {"np": np, "x": x.compute()}))


@pytest.mark.parametrize("case", [
    "(x > 9).sum()", "((x > 9) & ~(x > 99) | (x == 0)).mean()", "np.isnan(x).any()", "np.count_nonzero(x > x[::-1] + 1)", "np.any(np.isnan(x))",
])
def test_a_mask_that_is_only_reduced_never_crosses(monkeypatch, case):
    x, received, real = tnp.arange(4e6), [], troupe._channel.Channel.receive_into
    monkeypatch.setattr(troupe._channel.Channel, "receive_into", lambda self, *arrays: received.extend(arrays) or real(self, *arrays))
    assert eval(case) == eval(case, {"np": np, "x": np.arange(4e6)})
    assert sum(array.size for array in received) <= 1
    assert type((x > 9) & (x < 99)) is np.ndarray
    assert np.sum(type(x > 9) is np.ndarray) == 1


@pytest.mark.parametrize("length", [1, 1 << 14, (1 << 17) + 1, 3_000_001])
def test_elements_cross_whole_at_any_size(length):
    values, zeros = np.random.default_rng(0).random((length, 2)), tnp.zeros((3_000_001, 2))
    np.testing.assert_array_equal(np.asarray(zeros[:length] + values), values)
    np.testing.assert_array_equal(np.asarray((zeros[:length] + values).T.copy()), values.T)
