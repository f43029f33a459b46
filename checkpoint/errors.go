package checkpoint

import (
	"errors"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

// Errors from this package wrap one of these where it applies.
var (
	// ErrMissing means that no such tile is stored.
	ErrMissing = errors.New("not stored")
	// ErrDamaged means that stored data is not what was written. Putting a
	// damaged tile again repairs it.
	ErrDamaged = errors.New("damaged")
	// ErrDiskFull means that a write was refused. What was stored is intact.
	ErrDiskFull = errors.New("disk is full")
	// ErrLocked means that the directory is open in another store or process.
	ErrLocked = claim.ErrHeld
	// ErrReadOnly means that the directory or a file in it cannot be written.
	ErrReadOnly = errors.New("not writable")
	// ErrNotStore means that the path holds something other than a store.
	ErrNotStore = errors.New("not a checkpoint store")
	// ErrNewerFormat means that a later release of troupe wrote the store.
	ErrNewerFormat = errors.New("format is too new")
	// ErrClosed means that the store has been closed.
	ErrClosed = errors.New("store is closed")
)
