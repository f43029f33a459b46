"""The libraries that only some features need."""

from __future__ import annotations

import importlib
from typing import Any


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"troupe needs {module} {purpose}; run: pip install 'troupe-array[{extra}]'", name=module) from error
