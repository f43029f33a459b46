package tiles

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/block"
)

// trailLength covers a search among billions of tasks.
const trailLength = 64

// A trail remembers what each rectangle of tasks in a search for readers reads.
// The search for the next tile tests nearly the same rectangles, in the same order.
type trail struct{ tests []trailTest }

type trailTest struct {
	tasks  Extent
	inputs []stepInput
	// bounds is the memory of all those extents.
	bounds []int
}

type stepInput struct {
	step   int
	region Extent
}

// inputsOf is what some tasks read, which are a search's nth test. It lasts until the next call.
func (t *trail) inputsOf(steps *block.Program, tasks Extent, nth int) []stepInput {
	if nth = min(nth, trailLength); nth == len(t.tests) {
		t.tests = append(t.tests, trailTest{})
	} else if known := &t.tests[nth]; slices.Equal(known.tasks.Lo, tasks.Lo) && slices.Equal(known.tasks.Hi, tasks.Hi) {
		return known.inputs
	}
	test := &t.tests[nth]
	test.inputs, test.bounds = test.inputs[:0], test.bounds[:0]
	test.tasks = test.copyOf(tasks)
	steps.Inputs(block.Box(tasks), func(step int, box block.Box) bool {
		test.inputs = append(test.inputs, stepInput{step, test.copyOf(Extent(box))})
		return true
	})
	return test.inputs
}

func (t *trailTest) copyOf(e Extent) Extent {
	start := len(t.bounds)
	t.bounds = append(append(t.bounds, e.Lo...), e.Hi...)
	return Extent{Lo: t.bounds[start:][:len(e.Lo)], Hi: t.bounds[start+len(e.Lo):]}
}
