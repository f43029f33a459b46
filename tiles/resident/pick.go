package resident

import (
	"bytes"

	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// Gather sets item i along out's first axis to the item that lies offsets[i] elements into x. The first
// axis of x has length 1, and the others are out's.
func (m *Machine) Gather(out, x *View, offsets []int64) {
	if len(offsets) == 0 || out.Len() == 0 {
		return
	}
	const scattered = 4
	cost := out.Len()/len(offsets) + scattered
	if !m.worthSharing(len(offsets) * cost) {
		pick.Gather(out, x, offsets, 0)
		return
	}
	must(m.share(len(offsets), cost, func(_ *hand, lo, hi int) error {
		pick.Gather(out, x, offsets[lo:hi], lo)
		return nil
	}))
}

// Scatter is the reverse of [Machine.Gather]. Where an offset repeats, the last value wins.
func (m *Machine) Scatter(x, values *View, offsets []int64) {
	if len(offsets) > 0 && values.Len() > 0 {
		pick.Scatter(x, values, offsets)
	}
}

// Combines reports whether [Machine.Combine] takes a ufunc for a dtype.
func Combines(ufunc string, t DType) bool {
	op, ok := combine.Ufunc(ufunc)
	// The sum of bools is no sum of bytes, and complex numbers have their own elementwise product.
	return ok && pick.Combines(t) && (t != nd.Bool || op != combine.Add) && (t != nd.Complex64 && t != nd.Complex128 || op != combine.Multiply)
}

// Combine is [Machine.Scatter], but sets each element to a ufunc of it and its update, one after another. Both have one dtype.
func (m *Machine) Combine(ufunc string, x, values *View, offsets []int64) {
	if op, _ := combine.Ufunc(ufunc); len(offsets) > 0 && values.Len() > 0 {
		pick.Combine(op, x, values, offsets)
	}
}

// Update is [Machine.Combine] for any code, and is much slower.
func (m *Machine) Update(c *Code, x, values *View, offsets []int64) (err error) {
	if len(offsets) == 0 || values.Len() == 0 {
		return nil
	}
	size, valueSize := x.DType.Size(), values.DType.Size()
	pick.Each(x, values, offsets, func(at, from int) {
		c.Single[0], c.Single[1] = nd.Load(x.Data, at, size), nd.Load(values.Data, from, valueSize)
		updated, failed := c.RunSingle()
		if nd.Store(x.Data, at, size, updated); failed != nil {
			err = failed
		}
	})
	return err
}

// Mask is packed booleans, with the count of the true ones before each of their chunks.
type Mask struct {
	flags  []byte
	before []int
}

const maskChunk = 32 << 10

// Forget lets go of the flags.
func (k *Mask) Forget() { k.flags = nil }

// Count counts flags, which must not change while the mask is used.
func (k *Mask) Count(flags []byte) int {
	k.flags, k.before = flags, k.before[:0]
	total := 0
	for at := 0; at < len(flags); at += maskChunk {
		k.before = append(k.before, total)
		total += bytes.Count(flags[at:min(at+maskChunk, len(flags))], []byte{1})
	}
	k.before = append(k.before, total)
	return total
}

// eachChunk shares the chunks of a mask, and gives the range of each one's flags and of its true ones.
func (m *Machine) eachChunk(k *Mask, visit func(lo, hi, first, end int)) {
	chunks := len(k.before) - 1
	if chunks == 0 {
		return
	}
	must(m.share(chunks, maskChunk/4+2*k.before[chunks]/chunks, func(_ *hand, lo, hi int) error {
		visit(lo*maskChunk, min(hi*maskChunk, len(k.flags)), k.before[lo], k.before[hi])
		return nil
	}))
}

// Compress sets out to those of x's elements whose flags are true. Both are packed.
func (m *Machine) Compress(out, x *View, k *Mask) {
	to, from, size := out.Bytes(), x.Bytes(), x.DType.Size()
	if len(k.before) == 2 {
		pick.Compress(to, from, k.flags, size)
		return
	}
	m.eachChunk(k, func(lo, hi, first, end int) {
		pick.Compress(to[first*size:end*size], from[lo*size:hi*size], k.flags[lo:hi], size)
	})
}

// Expand is the reverse of [Machine.Compress]. The mask's flags may be x itself.
func (m *Machine) Expand(x, list *View, k *Mask) {
	to, from, size := x.Bytes(), list.Bytes(), x.DType.Size()
	if len(k.before) == 2 {
		pick.Expand(to, from, k.flags, size)
		return
	}
	m.eachChunk(k, func(lo, hi, first, end int) {
		pick.Expand(to[lo*size:hi*size], from[first*size:end*size], k.flags[lo:hi], size)
	})
}

// Positions fills out with those of the true flags.
func (m *Machine) Positions(out []int64, k *Mask) {
	m.eachChunk(k, func(lo, hi, first, end int) { pick.Positions(out[first:end], k.flags[lo:hi], lo) })
}
