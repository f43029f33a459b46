"""Records what Python and NumPy give for each case in cases/, and print for each script in jobs/.

A case is a line of statements separated by " ; ", whose last is an expression. The lines
under it that start with a tab are its record: what prelude.py shows of it, or its error's class.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy

HERE = Path(__file__).resolve().parent
PRELUDE = (HERE / "prelude.py").read_text()


def outcome(case: str) -> str:
    *statements, result = case.split(" ; ")
    printed = io.StringIO()

    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"), numpy.printoptions():
        try:
            exec("\n".join([PRELUDE, *statements, f"show({result})"]), {})
        except Exception as error:
            return next(c.__name__ for c in type(error).__mro__ if c.__name__.lstrip("_")[:5] != "UFunc")
    return printed.getvalue().rstrip("\n")


def record(path: Path) -> None:
    lines = []
    for line in path.read_text().splitlines():
        if line.startswith("\t"):
            continue
        lines.append(line)
        if line and not line.startswith("#"):
            lines += ["\t" + part for part in outcome(line).split("\n")]
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for cases in HERE.glob("cases/*.txt"):
            record(cases)
        for job in HERE.glob("jobs/*.py"):
            job.with_suffix(".out").write_bytes(subprocess.check_output([sys.executable, "-W", "ignore", job]))
        for side, seeds in {3: 40, 17: 40, 180: 10}.items():
            command = [sys.executable, "-W", "ignore", HERE / "aliasing.py", str(side), "1", str(seeds)]
            (HERE / f"aliasing/{side}.txt").write_bytes(subprocess.check_output(command))
