package elementwise

import (
	"bytes"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// foldStrips is how many strips are added in sequence, which is as many as in NumPy's pairwise sum.
const foldStrips = 16

// CanFold reports whether [Runner.Fold] may be used.
func (p *Program) CanFold() bool {
	return p.level != isa.Go && (p.result == nd.Float32 || p.result == nd.Float64) || p.onlyWidensBools()
}

func (p *Program) onlyWidensBools() bool {
	return len(p.nodes) == 2 && p.nodes[1].op == opCast && p.result == nd.Int64 && slices.Equal(p.args, []nd.DType{nd.Bool})
}

// count is Fold for such a program.
func (r *Runner) count(out *nd.View, args []nd.View, summed int) error {
	length := nd.Count(out.Shape[len(out.Shape)-summed:])
	if length < nd.Line || !args[0].IsPacked() {
		return r.Run(*out, args, false)
	}
	shorten(out, length, 1)
	counts, bools := nd.As[int64](out.Bytes()), args[0].Bytes()
	for i := range counts {
		counts[i] = int64(bytes.Count(bools[i*length:][:length], []byte{1}))
	}
	return nil
}

// Fold is [Runner.Run] for a packed result that will only be summed over its last axes, of which there
// are summed. Where that pays, it adds elements along those axes while they are in registers, and
// shortens out to the partial sums. Which elements it adds depends on the shape and the strides alone,
// but it adds none if a partial sum would not be finite, since the whole may be.
func (r *Runner) Fold(out *nd.View, args []nd.View, summed int) error {
	if r.program.onlyWidensBools() {
		return r.count(out, args, summed)
	}
	var room [8]int
	shape := append(room[:0], out.Shape...)
	if err := r.fold(out, args, summed); err != nil || slices.Equal(shape, out.Shape) || allFinite(out) {
		return err
	}
	copy(out.Shape, shape)
	nd.RowMajor(out.Strides, out.Shape)
	return r.Run(*out, args, false)
}

// allFinite looks at a packed view of floats.
func allFinite(v *nd.View) bool {
	if v.DType == nd.Float32 {
		return sumsToFinite(nd.As[float32](v.Bytes()))
	}
	return sumsToFinite(nd.As[float64](v.Bytes()))
}

func sumsToFinite[T float32 | float64](values []T) bool {
	var a, b, c, d T
	for ; len(values) >= 8; values = values[8:] {
		a, b, c, d = a+(values[0]+values[1]), b+(values[2]+values[3]), c+(values[4]+values[5]), d+(values[6]+values[7])
	}
	for _, v := range values {
		a += v
	}
	return (a+b+c+d)*0 == 0
}

func (r *Runner) fold(out *nd.View, args []nd.View, summed int) error {
	if slices.Contains(out.Shape, 0) {
		return nil
	}
	if err := r.bind(out, args); err != nil {
		return err
	}
	r.plane.stream = false
	length := min(r.shape[len(r.shape)-1], nd.Count(out.Shape[len(out.Shape)-summed:]))
	if length < r.strip || !r.direct() {
		return r.runBound()
	}
	runs := max(length/(foldStrips*r.strip), 1)
	run := length / runs / r.strip * r.strip
	to := &r.operands[len(r.operands)-1]
	lanes, rest := r.strip/to.size, length-runs*run
	shorten(out, length, runs*lanes+rest)
	clear(out.Bytes())

	r.splitRows(length)
	inner := len(r.shape) - 1
	for axis := range inner {
		to.strides[axis] = to.strides[axis] / length * (runs*lanes + rest)
	}
	if rest > 0 {
		if err := r.runRest(runs*run, runs*lanes); err != nil {
			return err
		}
	}
	r.shape[inner] = runs * run
	if r.splitRows(run); runs > 1 {
		to.strides[inner] = lanes
	}
	r.plane.fold = true
	err := r.walk(0, len(r.shape)-2, (*Runner).runPlane)
	r.plane.fold = false
	return err
}

// shorten replaces each of a packed view's rows, which may span several axes, with a shorter one.
func shorten(v *nd.View, length, shorter int) {
	for axis := len(v.Shape) - 1; length > 1; axis-- {
		length, v.Shape[axis] = length/v.Shape[axis], 1
	}
	v.Shape[len(v.Shape)-1] = shorter
	nd.RowMajor(v.Strides, v.Shape)
}

// splitRows makes two axes of the last, unless it has the given length already.
func (r *Runner) splitRows(length int) {
	inner := len(r.shape) - 1
	if r.shape[inner] == length {
		return
	}
	r.shape[inner] /= length
	r.shape = append(r.shape, length)
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 {
			o.strides = append(o.strides, o.strides[inner])
			o.strides[inner] *= length
		}
	}
}

// runRest evaluates the rows from a column on, and stores them from another.
func (r *Runner) runRest(from, at int) error {
	inner, to := len(r.shape)-1, &r.operands[len(r.operands)-1]
	r.shape[inner] -= from
	r.advance(inner, from)
	to.offset += at - from
	err := r.runBound()
	to.offset -= at - from
	r.advance(inner, -from)
	return err
}
