"""python -m troupe: runs a program as python does, with troupe.numpy for numpy in its own modules."""

import os
import runpy
import sys
from types import ModuleType, TracebackType

from troupe import _callers, _imports, _session

_USAGE = "Usage: python -m troupe [flags] (JOB.py | -m MODULE) [ARG...]\nRun 'python -m troupe --help' for more."


def _read_command_line(words: list[str]) -> tuple[list[str], bool]:
    """The program with its arguments, and whether it is a module. The engine reads any flags."""
    if not (words and words[0].startswith("-") or any(name.startswith("TROUPE_") for name in os.environ)):
        return words, False
    from troupe._process import FlagsError

    try:
        greeting = _session.start(words).greeting
    except FlagsError as error:
        sys.exit(error.status)
    return greeting["args"] or [], greeting["module"]


def _run_script(path: str) -> None:
    """Unlike runpy, it leaves the script as __main__ for its threads and exit handlers, and gives it an absolute __file__."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    if path == "-":
        name, source = "<stdin>", sys.stdin.buffer.read()
    else:
        name = main.__file__ = os.path.abspath(path)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            print(f"troupe: can't open file {name!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
            sys.exit(2)
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(path))
    exec(compile(source, name, "exec", dont_inherit=True), vars(main))  # noqa: S102


def _users_part(trace: TracebackType | None) -> TracebackType | None:
    """Leaves out troupe's own frames, which NumPy's compiled code would not have shown either."""
    entries = []
    while trace:
        entries.append(trace)
        trace = trace.tb_next
    for entry in reversed(entries):
        frame = entry.tb_frame
        if frame.f_globals.get("__name__") != "runpy" and _callers.author_of(frame.f_code.co_filename) != "troupe":
            trace = TracebackType(trace, frame, entry.tb_lasti, entry.tb_lineno)
    return trace


def main() -> None:
    if sys.argv[1:2] == ["worker"]:
        from troupe._chunked.worker import serve

        sys.exit(serve(sys.argv[2:]))
    sys.argv[:], is_module = _read_command_line(sys.argv[1:])
    if not sys.argv:
        print(f"{_USAGE}\ntroupe: JOB.py is missing", file=sys.stderr)
        sys.exit(2)
    _imports.stand_in()
    try:
        if is_module:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        elif os.path.isdir(sys.argv[0]) or sys.argv[0].endswith((".zip", ".pyz", ".pyc")):
            runpy.run_path(sys.argv[0], run_name="__main__")
        else:
            _run_script(sys.argv[0])
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        _session.failure = f"{type(error).__name__}: {error}"
        error.__traceback__ = _users_part(error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)


if __name__ == "__main__":
    main()
