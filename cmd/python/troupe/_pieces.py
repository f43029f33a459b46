"""Real memory for a part of a buffer that stays in the engine. Each side's writes reach the other at the buffer's next use."""

import contextlib
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from troupe import _array, _engine
from troupe._memory import Buffer, Piece


def lend(array: "_array.Array") -> NDArray[Any]:
    with _engine.turn:
        collect(array)
        piece = next((p for p in array._buffer.pieces if p.layout == array._layout), None)
        if piece is None:
            piece = Piece(array._layout, _engine.fetch([array])[0])
            array._buffer.pieces.append(piece)
        view = piece.owner.view()
        view.flags.writeable = array._layout.writeable
        return view


def gives_view(array: Any, key: Any) -> bool:
    """Whether a subscript reads no element, so that a loop over rows need not look at the earlier ones."""
    return bool(array._buffer.pieces) and (type(key) is slice or type(key) is int and array.ndim > 1)


@contextlib.contextmanager
def _set_aside(buffer: Buffer) -> Iterator[list[Piece]]:
    """Keeps the calls that bring the pieces up to date from doing so again."""
    pieces, buffer.pieces = buffer.pieces, []
    try:
        yield pieces
    finally:
        buffer.pieces = pieces


def collect(array: "_array.Array") -> None:
    """Gives the engine what has been written to the pieces that an array may show, and to those that have been dropped."""
    reach = array._layout.reach()
    with _set_aside(array._buffer) as pieces:
        dropped = {p for p in pieces if p.is_dropped()}
        written = [p for p in pieces if (p in dropped or p.meets(reach)) and p.owner.tobytes() != p.agreed]
        _store(array._buffer, written)
        pieces[:] = [p for p in pieces if p not in dropped]
        _reload(array._buffer, [p for p in pieces if any(other is not p and p.meets(other.reach) for other in written)])


def refresh(buffer: Buffer) -> None:
    """Follows a write in the engine."""
    with _set_aside(buffer) as pieces:
        _reload(buffer, pieces)


def _store(buffer: Buffer, written: list[Piece]) -> None:
    """Writes only the elements that have changed, since pieces may overlap."""
    for piece in written:
        whole = _array.Array._of(buffer, piece.layout)
        _engine.call("numpy.copyto", whole, piece.owner, where=piece.changes())
        piece.agreed = piece.owner.tobytes()


def _reload(buffer: Buffer, pieces: list[Piece]) -> None:
    if pieces:
        _store(buffer, [p for p in pieces if p.owner.tobytes() != p.agreed])
        _engine.request("fetch", "", [_array.Array._of(buffer, p.layout) for p in pieces], into=[p.owner for p in pieces])
    for piece in pieces:
        piece.agreed = piece.owner.tobytes()
