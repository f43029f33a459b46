import os
import sys
from typing import TYPE_CHECKING

print("start")
import helpers
import lab.models.linear
import lab.models.linear as linear
import loose.part
from lab import fit, settings
from lab.models import *

if TYPE_CHECKING:
    import pandas

print(helpers.__name__, helpers.__doc__, os.path.basename(helpers.__file__), os.path.isabs(__file__))
print(lab.__package__, linear.__package__, linear is lab.models.linear, loose.part.VALUE)
print(fit([1, 2]), fit.__module__, linear.Line, type(Line()).__module__, curved.DEGREE)
settings.SCALE = 10
print(fit([1, 2]), helpers.bump(), helpers.bump(), helpers.count)
count = "the script's own"
print(helpers.bump(), count, hasattr(helpers, "missing"))

import ping

print(ping.other())
try:
    import absent
except ImportError:
    print("no absent")
try:
    from helpers import missing
except ImportError as e:
    print(type(e).__name__)
for attempt in range(2):
    try:
        import failing
    except ValueError as e:
        print("failed:", e)

import extend_path
import extra
import bisect

print(extra.WHERE, bisect.WHERE)
