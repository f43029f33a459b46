"""Runs the jobs of large_jobs.py under a budget: beside NumPy with all the memory it wants, and then on ten times the data. Linux only.

Times are of whole processes. Memory is the peak of anonymous and shared pages. The inputs take 3 GB of disk at scale 1, and ten times that next.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

JOBS = Path(__file__).resolve().parent / "large_jobs.py"
# What the jobs import as troupe when NumPy runs them.
STAND_IN = """
def load(path):
    import zarr
    return zarr.open_array(path)[...]

def save(path, x, chunks):
    import zarr
    zarr.create_array(path, data=x, chunks=chunks, overwrite=True)
"""


@dataclass
class Run:
    printed: str
    seconds: float
    cpu: float
    mebibytes: int
    from_disk: int  # MiB that were not in the page cache

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.cpu:6.2f} s CPU {self.mebibytes:5} MiB {self.from_disk:5} MiB from disk"


def resident(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem"))) >> 10


def measure(command: list[str], folder: Path, kill_after: float = float("inf")) -> Run:
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as out:
        process = subprocess.Popen(command, cwd=folder, stdout=out, env={**os.environ, "PYTHONPATH": str(folder)})
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, resident(process.pid))
            if time.perf_counter() - began > kill_after:
                os.kill(process.pid, 9)
            time.sleep(0.01)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode and kill_after == float("inf"):
            sys.exit(f"{command} failed")
        out.seek(0)
        usage = ended[2]
        return Run(out.read(), time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak, usage.ru_inblock >> 11)


def warm(command: list[str], folder: Path) -> Run:
    """Runs a command once more if it had to wait for the disk, since a system may drop idle inputs from its cache."""
    run = measure(command, folder)
    return measure(command, folder) if run.from_disk > 8 else run


def check_resume(troupe: list[str], job: str, folder: Path, whole: Run) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as state:
        command = [*troupe, "--checkpoint", state, str(JOBS), job]
        killed = measure(command, folder, kill_after=whole.seconds / 2)
        if (printed := measure(command, folder).printed) != whole.printed:
            sys.exit(f"{job}: the resumed run printed {printed}, and not {whole.printed}")
        print(f"{'':15}{'it ended before the kill' if killed.printed else 'killed half way'}, and resumed to the same bits", flush=True)


def beside_numpy(troupe: list[str], job: str, folder: Path) -> tuple[Run, float]:
    ours, theirs = warm([*troupe, str(JOBS), job], folder), warm([sys.executable, str(JOBS), job], folder)
    if not np.allclose(*(np.array(run.printed.split(), float) for run in (ours, theirs)), rtol=2e-5, atol=0):
        sys.exit(f"{job}: troupe printed {ours.printed}, and NumPy {theirs.printed}")
    ratio = ours.seconds / theirs.seconds
    print(f"{job:15}{ours}   NumPy {theirs}   ratio {ratio:.2f}", flush=True)
    return ours, ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="by default, all")
    parser.add_argument("--troupe", default="troupe", help="the binary")
    parser.add_argument("--scale", type=float, default=1, help="of the inputs, and of the budget of 256 MiB")
    parser.add_argument("--growth", type=float, default=10, help="the second inputs' size over the first's; 0 leaves them out")
    parser.add_argument("--kill", action="store_true", help="also kill each job half way, and resume it")
    parser.add_argument("--folder", default="/var/tmp", help="where the inputs go")
    args = parser.parse_args()
    binary = shutil.which(args.troupe) or sys.exit(f"{args.troupe} is not a program; build it, and give its path with --troupe")
    troupe = [os.path.abspath(binary), "run", "--quiet", "--memory", f"{256 * args.scale:.0f}MiB"]
    jobs = args.jobs or subprocess.check_output([*troupe, str(JOBS), "names"], text=True).split()
    first, ratios = {}, []
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        folder = Path(scratch)
        (folder / "troupe.py").write_text(STAND_IN)
        measure([*troupe, str(JOBS), "inputs", str(args.scale)], folder)
        for job in jobs:
            first[job], ratio = beside_numpy(troupe, job, folder)
            ratios.append(ratio)
            if args.kill:
                check_resume(troupe, job, folder, first[job])
        print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")
        if not args.growth:
            return
        measure([*troupe, str(JOBS), "inputs", str(args.scale * args.growth)], folder)
        for job in jobs:
            grown = warm([*troupe, str(JOBS), job], folder)
            print(
                f"{job:15}{grown}   {grown.seconds / first[job].seconds:4.1f} times the time, {grown.cpu / first[job].cpu:4.1f} the CPU",
                flush=True,
            )


if __name__ == "__main__":
    main()
