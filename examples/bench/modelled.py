"""Judges the arm64 kernels on a machine that cannot time them.

usage: python modelled.py loops BINARY [--llvm SUFFIX]
       python modelled.py counts BINARY [WORKLOAD...]

BINARY is troupe built with GOARCH=arm64. "loops" gives the share of the multiply-add peak that llvm-mca's models
of some cores reach in the products' inner loops. "counts" gives the instructions of each job of compare.py at a
small size, with NEON and in portable Go. It needs qemu-aarch64 and a C compiler.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from compare import HERE, WORKLOADS

CORES = ["neoverse-n1", "neoverse-n2", "neoverse-v1", "neoverse-v2", "apple-m1"]
KERNELS = [
    *(f"gemm.neon{kind}{bits}" for kind in ("Tiles", "Dots") for bits in (32, 64)),
    *(f"neural.neonProduct{weights}" for weights in ("Float32", "BFloat16", "Float16")),
]
SMALL_SHAPES = {
    "map": (1 << 20,),
    "blackscholes": (1 << 18,),
    "distance": (1 << 20,),
    "standardise": (1 << 14, 64),
    "sgemm": (256, 256, 256),
    "dgemm": (256, 256, 256),
    "kmeans": (4000, 32, 64),
    "logistic": (10_000, 64),
    "jacobi": (512, 512),
    "convnet": (1, 64, 56, 56),
}
TURNS = 2
# Idle threads spin for as long as the emulator takes, which would count.
QUIET = {"GOMAXPROCS": "1", "GODEBUG": "asyncpreemptoff=1"}
DRIVER = """
inputs = [eager(np.load(path)) for path in sys.argv[3:]]
for _ in range(int(sys.argv[2])):
    result = eager(JOBS[sys.argv[1]](*inputs))
"""


def output(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def multiply_adds(loop: list[str]) -> int:
    return sum(line.startswith("fmla") for line in loop)


def fullest_loops(listing: str) -> list[list[str]]:
    """The loops without an inner branch that have the most multiply-adds: those of the tiles that fill the registers."""
    loops, start, lines = [], 0, []
    for address, line in re.findall(r"^ *(\w+):\s+(.*?)(?: <.*)?$", listing, re.MULTILINE):
        lines.append((int(address, 16), line))
        if branch := re.match(r"b(?:\.\w+)?\s+0x(\w+)", line):
            if start <= (target := int(branch[1], 16)) < int(address, 16):
                loops.append([text for at, text in lines[:-1] if at >= target] + ["b.ge 0"])
            start, lines = int(address, 16) + 4, []
    most = max(map(multiply_adds, loops))
    return [loop for loop in loops if multiply_adds(loop) == most]


def rate(loop: list[str], core: str, llvm: str) -> float:
    """Multiply-adds in a cycle."""
    turns = 200
    report = output(f"llvm-mca{llvm}", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={turns}", text="\n".join(loop))
    return turns * multiply_adds(loop) / int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def loops(args: argparse.Namespace) -> None:
    print(f"{'':28}", *(f"{core:>12}" for core in CORES))
    for kernel in KERNELS:
        symbol = f"github.com/troupe-array/troupe/tiles/internal/{kernel}.abi0"
        found = fullest_loops(output(f"llvm-objdump{args.llvm}", "--no-show-raw-insn", f"--disassemble-symbols={symbol}", args.binary))
        # The peak is that of the loops' own form of the instruction, with nothing between and no sum to wait for.
        form = next(line for line in found[0] if line.startswith("fmla"))
        alone = [re.sub(r"v\d+", "v31", form).replace("v31", f"v{i}", 1) for i in range(24)] * 4
        shares = [sorted(rate(loop, core, args.llvm) / rate(alone, core, args.llvm) for loop in found) for core in CORES]
        print(f"{kernel:28}", *(f"{100 * share[0]:7.0f}-{100 * share[-1]:3.0f}%" for share in shares), flush=True)


def instructions(binary: str, folder: Path, job: str, inputs: list[Path], level: str) -> int:
    """Those of a turn of a job, without starting, reading and the first turn."""
    counts = []
    for turns in (1, 1 + TURNS):
        command = [
            "qemu-aarch64",
            "-plugin",
            folder / "count.so",
            binary,
            "run",
            "--threads",
            "1",
            folder / "job.py",
            job,
            str(turns),
            *inputs,
        ]
        done = subprocess.run(command, env=os.environ | QUIET | {"TROUPE_ISA": level}, capture_output=True, text=True, check=True)
        counts.append(int(done.stderr.split()[-1]))
    return (counts[1] - counts[0]) // TURNS


def counts(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output("cc", "-O2", "-shared", "-fPIC", "-o", folder / "count.so", HERE / "count.c")
        (folder / "job.py").write_text((HERE / "jobs.py").read_text().split("if __name__")[0] + DRIVER)
        for workload in args.workloads or WORKLOADS:
            for dtype in ("f4", "f8"):
                generator = np.random.default_rng(0)
                arrays = WORKLOADS[workload].inputs(lambda *shape, g=generator, t=dtype: g.random(shape, t), SMALL_SHAPES[workload])
                paths = [folder / f"{i}.npy" for i in range(len(arrays))]
                for path, array in zip(paths, arrays, strict=True):
                    np.save(path, array)
                neon, go = (instructions(args.binary, folder, WORKLOADS[workload].job, paths, level) for level in ("neon", "go"))
                print(f"{workload:13}{dtype} {neon / go:5.2f}  neon {neon / 1e6:6.1f} M  go {go / 1e6:6.1f} M", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["loops", "counts"])
    parser.add_argument("binary")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--llvm", default="", help="what follows the names of LLVM's tools, as in --llvm=-19")
    arguments = parser.parse_args()
    {"loops": loops, "counts": counts}[arguments.measure](arguments)
