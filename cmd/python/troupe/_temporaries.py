"""Looks ahead in the user's expression, for a small result that no variable will hold and that so can wait."""

import dis
import functools
import sys
from types import CodeType, FrameType

from troupe import _callers

_OPERATORS = frozenset({"+", "-", "*", "/", "//", "**", "@", "&", "|", "^"})
_REDUCTIONS = frozenset({"sum", "mean", "any", "all", "min", "max", "std", "var", "argmin", "argmax", "count_nonzero"})
_PUSHES = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_CONST", "LOAD_DEREF", "LOAD_SMALL_INT", "PUSH_NULL")
_MOST_STEPS = 64


def is_temporary() -> bool:
    """Whether the result of the call under way is an operand of an operator or a reduction, as in `x - x.mean(0)` and `np.sum(x > 0)`."""
    frame: FrameType | None = sys._getframe(1)
    while frame and _callers.author_at(frame) == "troupe":
        frame = frame.f_back
    return frame is not None and _callers.author_at(frame) == "user" and _is_operand(frame.f_code, frame.f_lasti)


@functools.lru_cache(64)
def _steps_of(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


@functools.lru_cache(1024)
def _is_operand(code: CodeType, offset: int) -> bool:
    steps = _steps_of(code)
    at = sum(step.offset <= offset for step in steps) - 1
    at += steps[at].opname == "PRECALL"
    above = 0  # the values that lie on the result in the stack
    for step in steps[at + 1 :][:_MOST_STEPS]:
        if step.opname == "BINARY_OP" and above <= 1:
            return step.argrepr in _OPERATORS
        if not above and (step.opname == "UNARY_INVERT" or step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _REDUCTIONS):
            return True
        if not above and step.opname in ("PRECALL", "CALL") and step.arg == 1:
            return _is_reduction_called(steps[: at + 1])
        if step.opcode in dis.hasjrel or not above and not step.opname.startswith(_PUSHES):
            return False
        if (above := above + dis.stack_effect(step.opcode, step.arg)) < 1:
            return False
    return False


def _is_reduction_called(steps: list[dis.Instruction]) -> bool:
    """Whether the steps end with one of NumPy's reductions, and then the making of one argument."""
    made = 0
    for at in range(len(steps) - 1, 2, -1)[:_MOST_STEPS]:
        if steps[at].opcode in dis.hasjrel or steps[at].is_jump_target:
            return False
        if (made := made + dis.stack_effect(steps[at].opcode, steps[at].arg)) >= 1:
            module, function = [step.argval for step in steps[at - 3 : at] if step.opname != "PUSH_NULL"][-2:]
            return made == 1 and module in ("np", "numpy") and function in _REDUCTIONS
    return False
