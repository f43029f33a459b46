package fourier

import (
	"math/cmplx"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// chirped is Bluestein's method. Between two products with a chirp, a transform of any length is a
// convolution with the chirp's conjugate, which may be padded to a smooth length.
type chirped struct {
	*folded
	// response is the spectrum of that conjugate.
	chirp, response []byte
}

func (k *kernels) newChirped(n int) *chirped {
	padded, roots := PaddedLength(2*n-1), NewRoots(2*n)
	c := &chirped{folded: k.newFolded(padded), response: nd.Aligned(padded * 2 * k.size)}
	c.chirp = k.table(n, func(i int) complex128 { return roots.At(i * i % (2 * n)) })
	wrapped := k.table(padded, func(i int) complex128 {
		if i = min(i, padded-i); i < n {
			return cmplx.Conj(k.get(c.chirp, i))
		}
		return 0
	})
	c.folded.run(c.response, wrapped, nil, false, 1, nil)
	return c
}

// run has the inverse take the conjugates of both tables, since what was wrapped is even.
func (c *chirped) run(out, in, scratch []byte, inverse bool, scale float64, divide Divide) {
	signal, spectrum := scratch[:len(c.response)], scratch[len(c.response):][:len(c.response)]
	c.weigh(signal, in, c.chirp, inverse)
	clear(signal[len(c.chirp):])
	c.folded.run(spectrum, signal, nil, false, 1, divide)
	c.weigh(spectrum, spectrum, c.response, inverse)
	c.folded.run(signal, spectrum, nil, true, scale/float64(c.down.n*c.across.n), divide)
	c.weigh(out, signal, c.chirp, inverse)
}

// weigh multiplies by a table, or by its conjugate.
func (k *kernels) weigh(out, in, table []byte, conjugate bool) {
	b := k.newBench(0)
	defer b.release()
	b.direct(conjugate, 1)
	part := func(run kernel, from, to int) {
		b.panel, b.data, b.factors, b.count = pointerTo(out[from:to]), pointerTo(in[from:to]), pointerTo(table[from:to]), (to-from)/(2*k.size)
		run(&b.task)
	}
	whole := len(table) / (2 * k.vector) * (2 * k.vector)
	part(k.multiply, 0, whole)
	part(k.multiplyRest, whole, len(table))
}
