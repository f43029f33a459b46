"""Tries a cluster of three workers on loopback as a group would use it. It needs troupe on the PATH.

beside:  a small job alone, and beside one that would run for minutes
stopped: a job on two workers, and with a third that is stopped for nine tenths of each second
upgrade: jobs that write twenty times a store's cap, while the workers are replaced one by one
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

RUNS = 3
CAP = 32 << 20
HEAD = "import sys\nimport numpy as np\nimport troupe\nn = int(sys.argv[1])\n"
JOBS = {
    "steps": "x = troupe.eager(np.arange(8e6) / 8e6)\nfor i in range(n):\n    print(float(np.sin(x * i).sum()))",
    "long": "print(float(np.sin(np.arange(n * 1e7) / 7).sum()))",
    "products": "a = np.sin(np.arange(6000.0**2)).reshape(6000, 6000)\nfor i in range(n):\n    print(float(abs((a + i) @ a).max()))",
    "stored": "x = troupe.checkpoint(np.sin(np.arange(20 * 2**17) + n))\nprint(float(x.std()), float(x[::-1].cumsum()[-1]))",
}


class Worker:
    def __init__(self, binary: str, address: str, *flags: str) -> None:
        self.process = subprocess.Popen([binary, "worker", "--listen", address, "--threads", "1", *flags], stderr=subprocess.PIPE)
        self.address: str = json.loads(self.process.stderr.readline())["address"]
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


class Lab(ExitStack):
    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.args, self.folder = args, Path(self.enter_context(tempfile.TemporaryDirectory()))
        for name, body in JOBS.items():
            (self.folder / f"{name}.py").write_text(HEAD + body + "\n")

    def worker(self, *flags: str, binary: str = "", address: str = "127.0.0.1:0") -> Worker:
        worker = Worker(binary or self.args.troupe, address, *flags)
        self.callback(worker.stop)
        return worker

    def command(self, workers: list[Worker], job: str, size: int) -> list[str]:
        cluster = ["--cluster", ",".join(w.address for w in workers)] if workers else []
        return [self.args.troupe, "run", "-q", *cluster, str(self.folder / f"{job}.py"), str(size)]

    def seconds(self, workers: list[Worker], job: str, size: int) -> float:
        began = time.perf_counter()
        subprocess.run(self.command(workers, job, size), check=True, capture_output=True)
        return time.perf_counter() - began

    def median(self, workers: list[Worker], job: str, size: int) -> float:
        return sorted(self.seconds(workers, job, size) for _ in range(RUNS))[RUNS // 2]

    def size_for(self, workers: list[Worker], job: str, seconds: float) -> int:
        trial = 20
        return max(round(trial * seconds / self.seconds(workers, job, trial)), 1)


def beside(lab: Lab) -> None:
    workers = [lab.worker() for _ in range(3)]
    for small, large in [("steps", "long"), ("long", "long"), ("steps", "products")]:
        size = lab.size_for(workers, small, 2)
        alone = lab.median(workers, small, size)
        with subprocess.Popen(lab.command(workers, large, 100_000), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as other:
            time.sleep(2)
            shared = lab.median(workers, small, size)
            other.terminate()
        print(f"{small}: {alone:.2f} s alone, {shared:.2f} s beside {large}: {shared / alone:.2f} times", flush=True)


def stopped(lab: Lab) -> None:
    workers = [lab.worker() for _ in range(3)]
    done = threading.Event()

    def stall() -> None:
        while not done.wait(0.1):
            workers[0].process.send_signal(signal.SIGSTOP)
            time.sleep(0.9)
            workers[0].process.send_signal(signal.SIGCONT)

    staller = threading.Thread(target=stall)
    staller.start()
    lab.callback(staller.join)
    lab.callback(done.set)
    for job in ["steps", "long"]:
        size = lab.size_for(workers[1:], job, 4)
        two, three = lab.median(workers[1:], job, size), lab.median(workers, job, size)
        print(f"{job}: {two:.2f} s on two, {three:.2f} s with the stopped one: {three / two:.2f} times", flush=True)


def upgrade(lab: Lab) -> None:
    stores = [("--checkpoint", str(lab.folder / str(i)), "--checkpoint-size", str(CAP)) for i in range(3)]
    workers = [lab.worker(*store) for store in stores]

    def replace() -> None:
        for i, store in enumerate(stores):
            time.sleep(2)
            workers[i].stop()
            workers[i] = lab.worker(*store, binary=lab.args.next, address=workers[i].address)

    operator = threading.Thread(target=replace)
    operator.start()
    lab.callback(operator.join)
    jobs = fullest = 0
    while jobs < 100 or operator.is_alive():
        if subprocess.check_output(lab.command(workers, "stored", jobs)) != subprocess.check_output(lab.command([], "stored", jobs)):
            sys.exit(f"job {jobs} has other bits on the cluster")
        status = json.loads(
            subprocess.check_output([lab.args.troupe, "status", "--json", "--cluster", ",".join(w.address for w in workers)])
        )
        jobs, fullest = jobs + 1, max(fullest, *(w["checkpoint_bytes"] for w in status["workers"]))
    print(f"{jobs} jobs have the bits of an embedded run; the fullest store took {fullest / CAP:.0%} of its cap", flush=True)


def main() -> None:
    trials = {"beside": beside, "stopped": stopped, "upgrade": upgrade}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--troupe", default="troupe", help="the binary")
    parser.add_argument("--next", default="", help="the build that replaces it")
    args = parser.parse_args()
    with Lab(args) as lab:
        trials[args.trial](lab)


if __name__ == "__main__":
    main()
