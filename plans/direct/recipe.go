package direct

import (
	"bytes"
	"slices"

	"github.com/troupe-array/troupe/tiles/resident"
)

// maxGuard is the most bytes of a value on which a recipe may depend.
const maxGuard = 256

// A Recipe is the steps of a trace, ready to be taken for other loans of the same dtypes and shapes.
type Recipe struct {
	evaluator *Evaluator
	steps     []*step
	// outs has memory for each output. Those that the trace has looked at have what it saw in expected.
	outs     [][]byte
	expected [][]byte
}

// Varies reports whether the steps have depended on more than a recipe could check.
func (t *Trace) Varies() bool { return t.varies }

// IsGuarded reports whether they have depended on any values.
func (t *Trace) IsGuarded() bool {
	return slices.ContainsFunc(t.outputs, func(seen []byte) bool { return seen != nil })
}

// Recipe is nil if the trace varies, or has read a loan for which position gives no index.
func (t *Trace) Recipe(position func(lent *resident.View) int) *Recipe {
	if t.varies {
		return nil
	}
	for _, s := range t.steps {
		if s.kind == borrowing {
			if s.place = position(s.node.Kept.Lent); s.place < 0 {
				return nil
			}
		}
	}
	r := &Recipe{t.Evaluator, slices.Clip(t.steps), make([][]byte, len(t.outputs)), t.outputs}
	r.letGo()
	t.Forget()
	return r
}

// ConstantBytes is the size of the values that the recipe holds on to.
func (r *Recipe) ConstantBytes() (size int) {
	for _, s := range r.steps {
		size += len(s.value.Data)
	}
	return size
}

// Run takes the steps for other loans. There is memory for each array that the trace has given to [Trace.Evaluate].
// It stops at the first value that is not what the trace saw, and appends that to surprises.
func (r *Recipe) Run(memory [][]byte, loans []resident.View, surprises []byte) (_ []byte, err error) {
	e, start := r.evaluator, r.evaluator.arena.arenaMark
	for i, seen := range r.expected {
		if seen != nil {
			r.outs[i] = e.arena.take(len(seen))
		} else {
			r.outs[i], memory = memory[0], memory[1:]
		}
	}
	for _, s := range r.steps {
		if s.kind == borrowing {
			s.borrow(&loans[s.place])
		} else if s.kind == guarding {
			if found := r.outs[s.place]; !bytes.Equal(found, r.expected[s.place]) {
				surprises = append(append(surprises, byte(s.place)), found...)
				break
			}
		} else if s.isResult {
			err = s.run(e, r.outs[s.place])
		} else if s.kind != constant {
			err = s.run(e, nil)
		}
		if err != nil {
			break
		}
	}
	e.arena.arenaMark = start
	r.letGo()
	return surprises, err
}

// letGo keeps a recipe from holding on to the memory of its last run.
func (r *Recipe) letGo() {
	for _, s := range r.steps {
		if s.kind != constant {
			s.value.Data = nil
		}
		for i := range s.operands {
			s.operands[i].Data = nil
		}
	}
	clear(r.outs)
}
