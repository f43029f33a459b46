from .. import settings
from ..settings import SCALE


class Line:
    def at(self, x):
        return x + SCALE
