package ndarray

import (
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Placed gives x the program's place, and fails with its error.
func (s *Space) Placed(x expr.Array) expr.Array {
	x = x.WithPlace(s.host.Place())
	Check(x.Err())
	return x
}

// attempt reports whether the call's trace has done some work, and not left it to a job.
func (s *Space) attempt(work func(t *direct.Trace) error) bool {
	sc := s.scope()
	if sc.large {
		return false
	}
	if sc.trace == nil {
		sc.trace = s.evaluator.Begin()
	}
	s.evaluator.Limit = sc.limit
	err := work(sc.trace)
	if errors.Is(err, direct.ErrDeclined) {
		return false
	}
	Check(err)
	return true
}

// Shaped is [Space.Placed], and finds a shape that depends on data.
func (s *Space) Shaped(x expr.Array) (shaped expr.Array) {
	x = s.Placed(x)
	if _, err := x.DType(); err == nil {
		return x
	}
	if s.attempt(func(t *direct.Trace) (err error) {
		shaped, err = t.Shaped(x)
		return err
	}) {
		return shaped
	}
	s.Anticipate(x)
	return must(s.engine.Resolve(s.beforeJob(), x))
}

// Gather evaluates expressions into memory that is the caller's own.
func (s *Space) Gather(wanted ...expr.Array) (values []*tiles.Dense) {
	placed := make([]expr.Array, len(wanted))
	for i, x := range wanted {
		placed[i] = s.Placed(x)
	}
	if s.attempt(func(t *direct.Trace) (err error) {
		values, err = t.Values(placed...)
		return err
	}) {
		return values
	}
	return s.gatherLazy(s.named(), placed)
}

// FromExpr is a new array with the value of x, which is [Space.Shaped].
func (s *Space) FromExpr(x expr.Array, order Order) *Array {
	var a *Array
	if !direct.IsFile(x) {
		a = s.evaluate(x, order)
	}
	if a == nil {
		a = s.lazy(s.checked(x), order)
	}
	if streak := s.noteUse(a.bytes()); a.IsLazy() {
		a.buffer.touches = streak
	} else if len(s.scope().loans) == 0 && len(s.scope().lazy) == 0 && a.bytes() > literalBytes && x.Depth() <= recipeDepth && !s.scope().trace.Varies() && !s.scope().trace.IsGuarded() {
		a.buffer.value = x
	}
	return a
}

// An array that was made from nothing in up to recipeDepth steps is made again by a job, which may also know a pattern in it.
const recipeDepth = 8

// evaluate is nil if x is for a job.
func (s *Space) evaluate(x expr.Array, order Order) (a *Array) {
	if !s.attempt(func(t *direct.Trace) error { return t.Admit(x) }) {
		return nil
	}
	a = s.empty(must(x.DType()), must(x.Shape()), order)
	out := resident.ViewOf(a.buffer.dense())
	if !s.attempt(func(t *direct.Trace) error {
		return t.Evaluate([]expr.Array{order.toMemory(x)}, []*resident.View{&out})
	}) {
		a.Release()
		return nil
	}
	sc := s.scope()
	if a.buffer.annotation = x.Annotation(); sc.target == nil && len(sc.made) < maxMade {
		sc.made = append(sc.made, a.Hold())
	} else {
		s.reads++ // No recipe can be made.
	}
	return a
}

// lazy leaves x to the engine.
func (s *Space) lazy(x expr.Array, order Order) *Array {
	s.Secure()
	s.cutIfDeep(x)
	a := s.blank(must(x.DType()), must(x.Shape()), order)
	a.buffer.value, a.buffer.annotation = x, x.Annotation()
	return a
}

// noteUse touches the lazy arrays from which the call has made so many bytes, if all are small.
// It returns the length of the run of such calls that has led here.
func (s *Space) noteUse(bytes int) (streak int) {
	lazy := s.scope().lazy
	for _, a := range lazy {
		bytes = max(bytes, a.bytes())
	}
	if bytes > s.terms.Small {
		return 0
	}
	for i, a := range lazy {
		if b := a.buffer; b.isLazy() && (i == 0 || lazy[i-1].buffer != b) {
			if s.touch(b, a.size); b.bytes() <= s.terms.Small {
				streak = max(streak, b.touches)
			}
		}
	}
	return streak
}

// Store makes x, which has a's dtype and shape, the value of a and so of all that share its memory.
func (a *Array) Store(x expr.Array) {
	s, b := a.space, a.buffer
	if a.readOnly {
		Check(fmt.Errorf("%w: assignment destination is read-only", tiles.ErrValue))
	}
	x = s.Shaped(x)
	isPart := a.size < b.size && (a.size == 1 || a.size <= b.size/partShare)
	streak := s.noteUse(a.bytes())
	if isPart {
		b.touches++
	}
	isPatch := a.size <= b.size/partShare && a.bytes() <= s.terms.Resident
	switch {
	case !b.isLazy() || !isPatch && s.patched != b:
		b.writes = 0
	case !isPatch: // A write by index arrays passes over all the array.
		b.writes += 1 + (patience+b.bytes()/bytesPerJob)/2
	case b.bytes() > s.terms.Resident:
		b.writes++
	}
	s.patched = nil
	var values *Array
	if a.isWhole() || !b.isLazy() || b.fetch(s) {
		if values = s.evaluate(x, nil); values == nil && !b.isLazy() && (b.pinned || isPart && b.touches > patience || isPatch && b.bytes() > s.terms.Resident) {
			values = s.FromDense(s.Gather(x)[0])
		}
	}
	if values != nil {
		s.noteStore(a, values)
		values.Release()
		return
	}
	if x = a.withPart(s.checked(x)); !isPart {
		b.touches = streak
	}
	s.Secure()
	s.becomeLazy(b, x)
	s.cutIfDeep(x)
}

// noteStore copies new values to an array. A recipe may end with one such copy.
func (s *Space) noteStore(a, values *Array) {
	sc, reads := s.scope(), s.reads
	isLast := sc.target == nil && len(sc.made) > 0 && sc.made[len(sc.made)-1] == values
	if isLast {
		sc.target, sc.recipe = a.Hold(), sc.steps()
	}
	a.readyToWrite(nil)
	if a.copyFrom(values.Value()); isLast {
		sc.accounted += s.reads - reads
	}
}
