package generate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// idleSteps is how many planned steps a generator holds for later tokens and later calls.
const idleSteps = 6

// A step is a pass of the model, which is planned once and runs for many tokens.
type step struct {
	kind
	job *actors.Prepared

	// remembered are the slots of the arrays that it keeps.
	remembered []shard.Slot
	// verify is set if it also gathers the checks of a validation.
	verify func(*tiles.Dense) error
}

// kind is all that a step's plan depends on.
type kind struct {
	wants                      extent
	rows, tokens, room, arrays int
}

// extent says which logits a step gathers.
type extent int

const (
	// noLogits is for the middle of a prompt, whose pass ends with the last layer's keys and values.
	noLogits extent = iota
	lastLogits
	// allLogits are those of the first row too.
	allLogits
)

// logits has those after each row's last token, and after each of the first row's.
type logits struct{ last, firstRow *tiles.Dense }

// borrowStep gives the caller a step of its own, for a cache with the given slots.
func (g *Generator) borrowStep(k kind, slots []shard.Slot) *step {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if i := slices.IndexFunc(g.idle, func(s *step) bool { return s.kind == k }); i >= 0 {
		s := g.idle[i]
		g.idle = slices.Delete(g.idle, i, i+1)
		return s
	}
	s := &step{kind: k}
	s.job = g.runtime.Prepare(func(tokens, cache []expr.Array) (gather, keep []expr.Array, err error) {
		held := heldIn(slots, cache)
		maps.Copy(held, g.weights)
		pass, err := g.plan.Forward(held, models.Inputs(tokens[0], k.wants == allLogits)...)
		if err != nil {
			return nil, nil, err
		}
		if shape, _ := pass.Outputs[0].Shape(); len(shape) != 3 || shape[0] != k.rows || shape[2] != g.model.Vocabulary() {
			return nil, nil, fmt.Errorf("%w: it gives logits of shape %v for %d prompts and %d ids", shard.ErrPlan, shape, k.rows, g.model.Vocabulary())
		}
		s.remembered = pass.Remembered.Slots()
		return s.gathered(pass), inOrder(pass.Remembered), nil
	})
	return s
}

func (g *Generator) returnStep(s *step) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.idle = slices.Insert(g.idle[:min(len(g.idle), idleSteps-1)], 0, s)
}

// gathered lists what read takes apart.
func (s *step) gathered(pass *shard.Pass) (arrays []expr.Array) {
	if s.wants >= lastLogits {
		arrays = append(arrays, pass.Outputs[0].Index(expr.Whole(), expr.Int(-1)))
	}
	if s.wants == allLogits {
		arrays = append(arrays, pass.Outputs[0].Index(expr.Int(0)))
	}
	if pass.Checks != (expr.Array{}) {
		arrays, s.verify = append(arrays, pass.Checks), pass.Verify
	}
	return arrays
}

// read sorts out what the step gathered, and reports a failed validation.
func (s *step) read(values []*tiles.Dense) (l logits, err error) {
	if s.wants >= lastLogits {
		l.last, values = values[0], values[1:]
	}
	if s.wants == allLogits {
		l.firstRow, values = values[0], values[1:]
	}
	if s.verify != nil {
		err = s.verify(values[0])
	}
	return l, err
}
