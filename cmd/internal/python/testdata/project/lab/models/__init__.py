__all__ = ["Line", "curved"]
from .linear import Line
