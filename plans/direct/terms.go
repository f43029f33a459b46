package direct

import (
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Terms say what is computed at once, and by whom. The sizes are in bytes. All but Memory follow
// from the user's options alone, so that every machine makes the same choices.
type Terms struct {
	// Small is the size of the largest array that is computed at once.
	Small int
	// Resident is the size of the largest that moves to the caller's memory, when it is needed whole.
	Resident int
	// Browsed is that of the largest that moves there when a loop reads it piece by piece.
	Browsed int
	// Reach is the size up to which work on such an array counts as small.
	Reach int
	// Drawn is the size of the largest random array that is drawn at once, where a job would have to draw it twice.
	Drawn int
	// Memory is how much of the caller's memory those arrays may take between them.
	Memory int
	// Grown, if set, is told whenever they have taken a good deal more, so that the engine gives way.
	Grown func()
	Team  resident.Team
}

// number is the size of the widest element, on which work is always done at once.
const number = 16

// TermsFor derives the terms from the largest tile and the budget, either of which may be 0. It leaves Memory, Grown and Team.
func TermsFor(tile, memory int) Terms {
	const resident, browsed = 256 << 20, 2 << 30
	limits := stage.NewLimits(tile, memory)
	t := Terms{Small: 2 * limits.Tile, Resident: resident, Browsed: browsed, Reach: resident}
	if memory > 0 {
		t.Small, t.Resident = min(t.Small, memory/32), min(resident, memory/8)
		t.Browsed, t.Reach = min(browsed, memory/8), t.Resident
	}
	if t.Small, t.Drawn = max(t.Small, number), t.Reach/4; limits.Strict {
		return t.UpTo(limits.Tile)
	}
	return t
}

// UpTo leaves all work on larger arrays to jobs.
func (t Terms) UpTo(size int) Terms {
	t.Small = max(min(t.Small, size), number)
	t.Reach, t.Drawn = t.Small, 0
	return t
}
