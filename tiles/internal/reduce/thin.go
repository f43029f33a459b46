package reduce

import (
	"bytes"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// thinning is the number of slices that a thinner folds into one, which is as many as a loop of machine code has pointers for.
	thinning = 8
	// thinnest is the fewest elements in a slice that repay the extra pass.
	thinnest = 128
)

// thinner shortens a block of narrow integers before it is widened, by taking
// the elementwise extreme of slices of it. The slices may overlap, since an
// element that counts twice changes no extreme.
type thinner struct {
	extreme *elementwise.Runner
	// decisive is the bool that settles the extreme of any row that has it.
	decisive byte
	slices   [thinning]nd.View
	shape    []int
	strides  []int
	room     []byte
}

// newThinner returns nil if the reduction is not an extreme of integers or bools.
func newThinner(op string, t nd.DType) (*thinner, error) {
	extreme := map[string]string{"min": "minimum", "fmin": "minimum", "max": "maximum", "fmax": "maximum"}[logical(op, t)]
	if extreme == "" || t.Kind() == 'f' {
		return nil, nil //nolint:nilnil // Most reductions have none.
	}
	code := []*messages.Instruction{{Op: "arg", Dtype: messages.DType(t), Args: []int32{0}}}
	for i := int32(1); i < thinning; i++ {
		code = append(code,
			&messages.Instruction{Op: "arg", Dtype: messages.DType(t), Args: []int32{i}},
			&messages.Instruction{Op: extreme, Dtype: messages.DType(t), Args: []int32{2*i - 2, 2*i - 1}})
	}
	program, err := elementwise.Compile(code)
	if err != nil {
		return nil, err
	}
	return &thinner{extreme: program.NewRunner(), decisive: map[string]byte{"maximum": 1}[extreme]}, nil
}

// search thins packed bools to one for each row, where a row is all the reduced axes at the end.
func (t *thinner) search(block nd.View, axes []int) (thinned nd.View, ok bool) {
	length := 1
	t.shape = append(t.shape[:0], block.Shape...)
	for axis := len(t.shape) - 1; slices.Contains(axes, axis); axis-- {
		length, t.shape[axis] = length*t.shape[axis], 1
	}
	if block.DType != nd.Bool || length < thinning || !block.IsPacked() {
		return block, false
	}
	thinned, bools := scratchView(&t.room, &t.strides, nd.Bool, t.shape), block.Bytes()
	for i := range thinned.Data {
		if thinned.Data[i] = t.decisive; bytes.IndexByte(bools[i*length:][:length], t.decisive) < 0 {
			thinned.Data[i] ^= 1
		}
	}
	return thinned, true
}

// thin returns a block with the same extremes over axes, which is smaller if that pays.
func (t *thinner) thin(block nd.View, axes []int) nd.View {
	if thinned, ok := t.search(block, axes); ok {
		return thinned
	}
	for _, axis := range axes {
		n := block.Shape[axis]
		length := (n + thinning - 1) / thinning
		if n < thinning || length*nd.Count(block.Shape[axis+1:]) < thinnest {
			continue
		}
		t.shape = append(t.shape[:0], block.Shape...)
		t.shape[axis] = length
		for i := range t.slices {
			t.slices[i] = block
			t.slices[i].Shape, t.slices[i].Offset = t.shape, block.Offset+min(i*length, n-length)*block.Strides[axis]
		}
		thinned := scratchView(&t.room, &t.strides, block.DType, t.shape)
		mustRun(t.extreme, thinned, t.slices[:])
		return thinned
	}
	return block
}
