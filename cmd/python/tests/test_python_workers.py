"""Python functions on a cluster."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from troupe import _process

pytest.importorskip("cloudpickle")
PYTHON_WORKER = [sys.executable, "-m", "troupe", "worker"]

JOB = """
import hashlib, os, signal, sys
import numpy as np, troupe
from own import smooth

victim = int(sys.argv[1])

def step(block, block_id):
    if block_id[0] >= 4 and os.getpid() == victim:
        os.kill(os.getpid(), signal.SIGKILL)
    return smooth(block)

x = troupe.from_array(np.random.default_rng(0).random((120, 2000)), (10, -1))
print(hashlib.sha256(x.map_overlap(step, (1, 0), "reflect", dtype=float).std(0).compute()).hexdigest())
try:
    x.map_blocks(lambda block: {}["absent"], dtype=float).compute()
except KeyError as error:
    print("absent" in str(error), "on tile" in error.__notes__[0])
"""


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(command):
            worker = subprocess.Popen([*command, "--listen", "127.0.0.1:0", "--threads", "1", "--drain", "0s"], stderr=subprocess.PIPE, text=True)
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            return worker

        yield start


def address_of(worker):
    return json.loads(worker.stderr.readline())["address"]


def run(folder, victim, *flags):
    (folder / "job.py").write_text(JOB)
    (folder / "own.py").write_text("import numpy as np, scipy.special\ndef smooth(b):\n    return scipy.special.erf(b) + np.roll(b, 1, 0)\n")
    return subprocess.run([sys.executable, "-m", "troupe", *flags, "job.py", str(victim)], cwd=folder, capture_output=True, text=True, check=False)


def test_the_same_bits_when_a_worker_is_killed(tmp_path, start):
    workers = [start(PYTHON_WORKER) for _ in range(2)]
    alone = run(tmp_path, 0)
    assert alone.stdout.endswith("True True\n"), alone.stderr
    shared = run(tmp_path, workers[1].pid, "--cluster", ",".join(map(address_of, workers)), "--wait-for", "2")
    assert shared.stdout == alone.stdout, shared.stderr
    assert workers[1].wait() == -9


def test_a_plain_worker_says_what_to_start(tmp_path, start):
    done = run(tmp_path, 0, "--cluster", address_of(start([_process.binary(), "worker"])))
    assert "start it with `python -m troupe worker`" in done.stderr


def test_code_comes_only_from_known_drivers(start):
    worker = start([*PYTHON_WORKER, "--any-user"])
    assert "--tls" in worker.stderr.read()
    assert worker.wait() == 2
