package nd

import "errors"

// NumPy's classes of error. Wrap one as fmt.Errorf("%w: cause", ErrValue).
var (
	ErrValue    = errors.New("ValueError")
	ErrIndex    = errors.New("IndexError")
	ErrType     = errors.New("TypeError")
	ErrOverflow = errors.New("OverflowError")
	ErrAxis     = errors.New("AxisError")
	ErrLinAlg   = errors.New("LinAlgError")
)
