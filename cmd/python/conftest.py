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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped_in_ci((yield))


def failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI must have what every test needs: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    """Leaves out the examples in the docstrings that are NumPy's."""
    items[:] = [item for item in items if not isinstance(item, pytest.DoctestItem) or item.dtest.examples[0].source.strip() in item.path.read_text()]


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
