"""What the engine has, from the file that go generate writes."""

import functools
import json
import os


@functools.cache
def signatures() -> dict[str, dict[str, str]]:
    """Those of the functions of each module, and of the methods of each class. A question mark follows an optional parameter."""
    with open(os.path.join(os.path.dirname(__file__), "_tables.json"), "rb") as file:
        tables: dict[str, dict[str, str]] = json.load(file)
    return tables


def has(name: str) -> bool:
    table, _, function = name.rpartition(".")
    return function in signatures().get(table or "numpy.ndarray", ())
