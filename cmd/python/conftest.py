"""Builds the engine for the tests, unless TROUPE_BINARY names one."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy
import pytest

import troupe

HERE = Path(__file__).parent


@pytest.fixture(scope="session", autouse=True)
def engine_binary(tmp_path_factory):
    if "TROUPE_BINARY" not in os.environ:
        binary = tmp_path_factory.mktemp("bin") / "troupe.exe"
        subprocess.run(["go", "build", "-o", binary, "./cmd/troupe"], cwd=HERE.parent.parent, check=True)
        os.environ["TROUPE_BINARY"] = str(binary)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))


@pytest.fixture(autouse=True)
def doctest_names(doctest_namespace):
    doctest_namespace.update(numpy=numpy, troupe=troupe)


@pytest.fixture
def run(tmp_path):
    """Runs a program in a folder of its own: under python -m troupe with some flags or, if they are None, under plain python."""

    def run(source, flags="", status=0):
        (tmp_path / "job.py").write_text("import numpy as np\n" + textwrap.dedent(source))
        command = [sys.executable, *([] if flags is None else ["-m", "troupe", *flags.split()]), "job.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def same(run):
    """Checks that a program prints what it does under plain python."""

    def same(source, flags=""):
        want = run(source, None).stdout
        assert want
        assert run(source, flags).stdout == want

    return same
