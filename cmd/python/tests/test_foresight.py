import json
import random

import numpy as np
import pytest

import troupe
import troupe.numpy as tnp
from troupe import _channel, _process, _session

# So large that a job is worth its cost, and the arrays stay in the engine.
SHAPE = (2100, 1100)


def made(xp):
    return xp.arange(SHAPE[0] * SHAPE[1], dtype=float).reshape(SHAPE) % 1009


@pytest.fixture
def waits(monkeypatch):
    """The names of the calls for whose reply Python has waited."""
    names, real = [], _process.Engine.exchange
    monkeypatch.setattr(_process.Engine, "exchange", lambda self, request, *rest: names.append(request["name"]) or real(self, request, *rest))
    return names


def test_a_repeated_expression_waits_only_for_its_value(waits):
    def step(xp, x, w, rate):
        return xp.where(x - rate, xp.exp(-x * w), x * x).astype("f4").sum()

    ours, theirs = made(tnp), made(np)
    for turn in range(3):
        waits.clear()
        w = np.full(SHAPE[1], turn / 1000)
        np.testing.assert_allclose(step(tnp, ours, w, turn * 9.0), step(np, theirs, w, turn * 9.0), 1e-5)
    assert waits == [".sum"]


@pytest.mark.parametrize("seed", range(3))
def test_random_programs_that_repeat_their_calls(seed):
    def program(xp):
        choose = random.Random(seed)
        arrays, row = [made(xp), made(xp).T.copy().T], np.ones(SHAPE[1])
        for step in range(70):
            a, b = choose.choice(arrays), choose.choice(arrays)
            match choose.randrange(8):
                case 0:
                    arrays.append(a - b)
                case 1:
                    arrays.append(xp.maximum(a[::-1], b) * choose.choice([0.5, -1.0, np.float32(0.25), 1]))
                case 2:
                    arrays.append(a + row)
                    row[step] = step
                case 3:
                    arrays.append(xp.where(a > b, a.copy(), -1.0))
                case 4:
                    a[step] = b[0]
                case 5:
                    row += a[:, step].max()
                case 6 if step % 5 == 0:
                    np.asarray(a)[0] += 1
            if len(arrays) > 5:
                arrays.pop(choose.randrange(len(arrays)))
        return arrays

    for got, want in zip(program(tnp), program(np), strict=True):
        assert got.strides == want.strides
        np.testing.assert_array_equal(np.asarray(got), want)


@pytest.mark.parametrize(("case", "good", "bad", "error"), [
    ("x ** v", np.array([2]), np.array([-2]), ValueError),
    ("x ** (x * 0 + v)", 1, -1, ValueError),
    ("x.astype('i1') + v", 1, 300, OverflowError),
    ("(x * 1.0).reshape(1, 1, -1).sum(v)", 0, 3, np.exceptions.AxisError),
    ("x + v", np.ones(SHAPE[1]), np.ones(SHAPE[0]), ValueError),
])
def test_errors_still_come_at_the_call(case, good, bad, error):
    x = made(tnp).astype(int) % 3
    for _ in range(3):
        eval(case, {"x": x, "v": good})
    with pytest.raises(error):
        eval(case, {"x": x, "v": bad})


def test_a_long_loop_that_never_waits_for_its_array_is_evaluated_on_the_way(run, tmp_path):
    run("""
        x, other = np.zeros(10**6), np.zeros(10**6)
        for turn in range(100):
            for _ in range(30):
                x = x + 1.0
            other.reshape(-1)
    """, "--stats stats.json")
    assert json.loads((tmp_path / "stats.json").read_text())["jobs"] == 2


def test_calls_that_an_interruption_has_lost_are_sent_again(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    x = made(tnp) + 1.0
    (x + 1.0).sum()
    done = x + 2.0
    with monkeypatch.context() as patch:
        patch.setattr(_channel.Channel, "send", lambda *_: None)
        lost = done + 3.0
        patch.setattr(_channel.Channel, "send", interrupted)
        with pytest.raises(KeyboardInterrupt):
            lost + 4.0
    assert ((lost + 5.0)[0, 0], lost[0, 0], done[0, 0]) == (11, 6, 3)


def test_a_wrong_guess_fails_whatever_uses_it(monkeypatch):
    x, engine = made(tnp), _session.engine()
    x + 1.0
    monkeypatch.setattr(engine, "foreseen", {key: layout._replace(shape=layout.shape[::-1]) for key, layout in engine.foreseen.items()})
    y = x + 1.0
    with pytest.raises(RuntimeError, match="another kind of result"):
        troupe.compute(y)
    assert x[0, 1] == 1


def test_a_fork_has_the_results_that_were_not_waited_for(same):
    same("""
        import os

        x = np.arange(1e6)
        for turn in range(3):
            x = x * 2.0 + 1.0
        if not os.fork():
            print((x * 2.0).sum(), flush=True)
            os._exit(0)
        os.wait()
        print((x * 3.0).sum())
    """)
