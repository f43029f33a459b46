package troupe

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

var (
	// ErrPanic is wrapped by the error of a job whose actors keep panicking, and by that of [Safely].
	ErrPanic = errors.New("panic")
	// ErrNilContext refuses a call that has no context.
	ErrNilContext = errors.New("the context is nil; give context.Background() if there is no other")
	// ErrNoWorkers is wrapped by the error of a job that no worker is left to run.
	ErrNoWorkers = errors.New("no worker answers")
	// ErrCancelled is wrapped by the errors of a driver that somebody has cancelled at a worker.
	ErrCancelled = errors.New("the job was cancelled")
	// ErrRefused is wrapped by the error about a worker that could not give its driver's bits.
	ErrRefused = errors.New("refusing a worker")
	// ErrNoRoom is wrapped by the error of a worker whose disk does not take its spills.
	ErrNoRoom = errors.New("cannot spill tiles to make room")
	// ErrStalling is the trouble of a worker whose ticks keep coming late.
	ErrStalling = errors.New("it keeps standing still")
)

// classes are the errors that keep their identity across a network.
var classes = []error{
	tiles.ErrValue, tiles.ErrIndex, tiles.ErrType, tiles.ErrOverflow, tiles.ErrAxis, tiles.ErrLinAlg,
	plans.ErrMemoryLimit, ErrPanic, ErrNoRoom, format.ErrChanged,
}

// EncodeFailure flattens an error for the network. It keeps the text, the place and the class.
func EncodeFailure(err error) *messages.Failure {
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

// RemoteError is an error that a worker has reported as text, and that wraps class.
func RemoteError(text string, class error) error { return &remoteError{text, class} }

type remoteError struct {
	text  string
	class error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.class }

// DecodeFailure undoes [EncodeFailure].
func DecodeFailure(f *messages.Failure) error {
	err := &remoteError{text: f.GetText()}
	for _, class := range classes {
		if class.Error() == f.GetClass() {
			err.class = class
		}
	}
	return Placed(f.GetPlace(), err)
}

// Placed adds a place in the user's code to an error, if there is one.
func Placed(place string, err error) error {
	if place == "" {
		return err
	}
	return &tiles.PlacedError{Place: place, Err: err}
}

// Safely turns a panic outside the actors, which have supervisors, into an error.
func Safely(run func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w at %s: %v", ErrPanic, panicPlace(), reason)
		}
	}()
	return run()
}

// panicPlace is the line that began the panic under way, however often it was raised again.
func panicPlace() (place string) {
	var stack [64]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for panicked, more := false, true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == "runtime.gopanic" {
			panicked = true
		} else if panicked && !strings.HasPrefix(frame.Function, "runtime.") {
			place, panicked = fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line), false
		}
	}
	return place
}

// storeTries is how often a write is tried before the disk is given up on.
const storeTries = 4

// Retry calls write until it succeeds, or has failed a few times.
func Retry(write func() error) (err error) {
	for range storeTries {
		if err = write(); err == nil {
			break
		}
	}
	return err
}
