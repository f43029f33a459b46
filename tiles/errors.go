package tiles

import "github.com/troupe-array/troupe/tiles/internal/nd"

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
