package troupe

import (
	"errors"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

var (
	// ErrPanic is wrapped by the error of a job whose actors keep panicking.
	ErrPanic = errors.New("an actor panicked")
	// ErrNoWorkers is wrapped by the error of a job that no worker is left to run.
	ErrNoWorkers = errors.New("no worker answers")

	errDamaged = errors.New("a spilled tile is damaged")
	errStopped = errors.New("the attempt has stopped")
)

// classes are the errors that keep their identity across a network.
var classes = []error{
	tiles.ErrValue, tiles.ErrIndex, tiles.ErrType, tiles.ErrOverflow, tiles.ErrAxis, tiles.ErrLinAlg,
	plans.ErrMemoryLimit, ErrPanic,
}

func encodeFailure(err error) *messages.Failure {
	f := &messages.Failure{}
	if placed, ok := errors.AsType[*tiles.PlacedError](err); ok {
		f.Place, err = strings.ToValidUTF8(placed.Place, "?"), placed.Err
	}
	f.Text = strings.ToValidUTF8(err.Error(), "?")
	for _, class := range classes {
		if errors.Is(err, class) {
			f.Class = class.Error()
			break
		}
	}
	return f
}

// remoteError is an error that a worker reported.
type remoteError struct {
	text  string
	class error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.class }

func decodeFailure(f *messages.Failure) error {
	err := &remoteError{text: f.GetText()}
	for _, class := range classes {
		if class.Error() == f.GetClass() {
			err.class = class
		}
	}
	return placed(f.GetPlace(), err)
}

func placed(place string, err error) error {
	if place == "" {
		return err
	}
	return &tiles.PlacedError{Place: place, Err: err}
}

// safely turns a panic of work that runs beside the actors into an error.
func safely(run func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w: %v", ErrPanic, reason)
		}
	}()
	return run()
}

// storeTries is how often a write is tried before the disk is given up on.
const storeTries = 4

// Persistently calls write until it succeeds, or has failed a few times.
func Persistently(write func() error) (err error) {
	for range storeTries {
		if err = write(); err == nil {
			break
		}
	}
	return err
}
