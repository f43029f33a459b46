"""An array's attribute `flags`."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from troupe._array import Array


class Flags:
    """What `ndarray.flags` says, found from the layout alone."""

    aligned = True
    writebackifcopy = False

    def __init__(self, array: "Array") -> None:
        self._array = array
        self.c_contiguous = self.contiguous = self._is_packed(array.shape[::-1], array.strides[::-1])
        self.f_contiguous = self.fortran = self._is_packed(array.shape, array.strides)
        self.forc = self.c_contiguous or self.f_contiguous
        self.fnc = self.f_contiguous and not self.c_contiguous
        self.owndata = self.forc and array.nbytes == array._buffer.nbytes

    def _is_packed(self, shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
        steps = (math.prod(shape[:axis]) * self._array.itemsize for axis in range(len(shape)))
        return 0 in shape or all(length == 1 or stride == step for length, stride, step in zip(shape, strides, steps, strict=True))

    @property
    def writeable(self) -> bool:
        return self._array._layout.writeable

    @writeable.setter
    def writeable(self, allowed: bool) -> None:
        self._array.setflags(write=allowed)

    @staticmethod
    def _attribute(key: str) -> str:
        return {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "O": "owndata", "A": "aligned"}.get(key, key.lower())

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, self._attribute(key)))

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, self._attribute(key), value)

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY"))
