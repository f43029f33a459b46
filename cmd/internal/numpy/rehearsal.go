package numpy

import (
	"context"

	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
	"github.com/troupe-array/troupe/plans/expr"
)

// A Rehearser is an [Engine] that only plans what a script prints or saves, since nothing else depends on that.
type Rehearser interface {
	Rehearse(ctx context.Context, arrays ...expr.Array) error
	// RehearseSave calls save, and stops it once its job is planned.
	RehearseSave(ctx context.Context, save func(context.Context) error) error
	// View is the script's file system.
	View() *scriptfs.Throwaway
}

// notComputed is printed in place of an array that was only planned.
const notComputed = "<not computed>"

func (s *Session) isRehearsal() bool {
	_, ok := s.engine.(Rehearser)
	return ok
}

// rehearses plans the job that would print an array, if this is a rehearsal and a job is needed.
func (c *call) rehearses(a *array) bool {
	engine, ok := c.engine.(Rehearser)
	if !ok || !a.isLazy() {
		return false
	}
	x := a.expression()
	if a.size() > c.style.Threshold {
		x = corners(a, c.style.Options)
	}
	check(engine.Rehearse(c.context(), c.placed(x)))
	return true
}
