package tiles

import (
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// An error that NumPy would raise too wraps one of these, whose text is the
// name of NumPy's exception. Match them with errors.Is.
var (
	ErrValue    = nd.ErrValue
	ErrIndex    = nd.ErrIndex
	ErrType     = nd.ErrType
	ErrOverflow = nd.ErrOverflow
	ErrAxis     = nd.ErrAxis
	ErrLinAlg   = nd.ErrLinAlg
)

// PlacedError is an error with the place in the user's code that caused it.
type PlacedError struct {
	// Place is "file:line", or "file:line:column" in a script.
	Place string
	Err   error
}

func (e *PlacedError) Error() string {
	if e.Place == "" {
		return e.Err.Error()
	}
	return e.Place + ": " + e.Err.Error()
}

func (e *PlacedError) Unwrap() error { return e.Err }

// MissingTilesError is how a kernel asks to be run again with these inputs too.
//
// Seam: for packages plans and actors.
type MissingTilesError struct {
	Tiles []Tile
}

func (e *MissingTilesError) Error() string {
	return fmt.Sprintf("the task needs %d more tiles", len(e.Tiles))
}
