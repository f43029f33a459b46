package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/updates"
	"github.com/troupe-array/troupe/tiles"
)

// Task is one run of a user's function. It borrows every array for the run only.
type Task struct {
	// Args holds the rectangles ArgsAt of the arguments, and must not be changed.
	Args   []*tiles.Dense
	ArgsAt []tiles.Extent
	// Out is zeroed. The function fills it, or replaces it by an array of the same dtype and
	// shape. It is nil for a function that emits updates, and for a Primitive without a shape.
	Out *tiles.Dense
	// Axes are those that ReduceTiles reduces.
	Axes []int
	// Index is the current index of a Loop.
	Index []int

	names []string
	fetch func(region tiles.Extent) (*tiles.Dense, error)
	log   *updates.Log
	// refused is the first error of Emit, which fails the task even if the function drops it.
	refused error
}

// Arg is the argument of a [Primitive] that has a name. It panics if there is none.
func (t *Task) Arg(name string) *tiles.Dense {
	i := slices.Index(t.names, name)
	if i < 0 {
		panic(fmt.Sprintf("there is no argument %q among %q", name, t.names))
	}
	return t.Args[i]
}

// Fetch reads any region of the array that [Shuffle] is given. If it fails, return its
// error: where tiles were missing, the function runs again once they are at hand.
func (t *Task) Fetch(region tiles.Extent) (*tiles.Dense, error) {
	if t.fetch == nil {
		return nil, errors.New("only the function of a Shuffle can fetch regions")
	}
	return t.fetch(region)
}

// Emit copies an update for a region of the [Target]. The data has the
// target's dtype, and the region's number of elements in row-major order.
func (t *Task) Emit(region tiles.Extent, data *tiles.Dense) error {
	switch {
	case t.refused != nil:
	case t.log == nil:
		t.refused = errors.New("only the function of a Shuffle, OuterProduct or Loop can emit updates")
	default:
		t.refused = t.log.Add(region, data)
	}
	return t.refused
}

// use says what one node wants of a user's function. Without Measure, Emit or Merge, it is to fill a tile.
type use struct {
	Params  string    `json:",omitempty"`
	Axes    []int     `json:",omitempty"`
	Names   []string  `json:",omitempty"`
	Measure bool      `json:",omitempty"`
	Emit    *emitting `json:",omitempty"`
	Merge   *merging  `json:",omitempty"`
}

type taskFunc func(t *Task) error

func (u use) run(c *tiles.Call, fn taskFunc) error {
	t := &Task{Args: c.Args, ArgsAt: c.ArgsAt, Axes: u.Axes, names: u.Names}
	switch {
	case u.Measure:
		return fn.measure(t, c.Out)
	case u.Emit != nil:
		return u.Emit.run(c, fn)
	case u.Merge != nil:
		return u.Merge.run(c, fn)
	case u.Axes != nil:
		return t.failure(fn.fill(t, c.Out))
	}
	return fn.fill(t, c.Out)
}

// call turns a panic into an error, so that the caller can say which regions were read.
func (fn taskFunc) call(t *Task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if err := fn(t); err != nil {
		return err
	}
	return t.refused
}

// failure names the regions of a task whose own tile means nothing to the user.
func (t *Task) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("reading %v: %w", t.ArgsAt, err)
}

// fill has the function compute out.
func (fn taskFunc) fill(t *Task, out *tiles.Dense) error {
	t.Out = out
	switch err := fn.call(t); {
	case err != nil || t.Out == out:
		return err
	case t.Out == nil:
		return errNoResult
	case t.Out.DType() != out.DType() || !slices.Equal(t.Out.Shape(), out.Shape()):
		return fmt.Errorf("%w: it gave %v%v where %v%v is expected", tiles.ErrValue, t.Out.DType(), t.Out.Shape(), out.DType(), out.Shape())
	}
	copy(out.Bytes(), t.Out.Bytes())
	return nil
}

var errNoResult = fmt.Errorf("%w: it left Out nil; set Out to the result", tiles.ErrValue)

// merge is the function as an [updates.Merger].
func (fn taskFunc) merge(out, old, update *tiles.Dense) error {
	whole := tiles.Whole(out.Shape()...)
	return fn.fill(&Task{Args: []*tiles.Dense{old, update}, ArgsAt: []tiles.Extent{whole, whole}}, out)
}
