"""Records what CPython 3.12 makes of expressions.txt, scripts/*.py and project/main.py."""

import importlib
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULES = "collections functools itertools json math operator os pathlib sys types".split()
ARROW = "  =>  "


def answer(source: str) -> str:
    try:
        return repr(eval(source, {name: importlib.import_module(name) for name in MODULES}))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def main() -> None:
    assert sys.version_info[:2] == (3, 12)
    warnings.simplefilter("ignore")
    table = HERE / "expressions.txt"
    sources = [line.split(ARROW)[0] for line in table.read_text().splitlines()]
    table.write_text("".join(f"{source}{ARROW}{answer(source)}\n" for source in sources))
    for script in [*HERE.glob("scripts/*.py"), HERE / "project/main.py"]:
        with tempfile.TemporaryDirectory() as scratch:
            script.with_suffix(".out").write_bytes(subprocess.check_output([sys.executable, "-B", script], cwd=scratch))


if __name__ == "__main__":
    main()
