package fourier

import (
	"math/cmplx"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A line is a way to transform one line of adjacent complex numbers into another.
type line interface {
	run(out, in, scratch []byte, inverse bool, scale float64, divide Divide)
}

func (k *kernels) newLine(n int) line {
	if IsSmooth(n) {
		return k.newFolded(n)
	}
	return k.newChirped(n)
}

// lineRooms are the sizes in bytes of the parts of a line's scratch.
type lineRooms struct{ in, out, whole, spectrum, convolution int }

// rooms is for real numbers of a size. Only the layout of the output is known before a run.
func (t *Transform) rooms(part int) (r lineRooms) {
	n, size := t.N, 2*part
	inParts, outParts := t.Kind.parts()
	inLength, outLength := t.Kind.Lengths(n)
	if r.in = nd.WholeLines(inLength * inParts * part); t.Columns {
		r.out = nd.WholeLines(outLength * outParts * part)
	}
	if t.isPaired(false) {
		if n /= 2; t.Kind == HalfToReal {
			r.whole = nd.WholeLines((n + 1) * size)
		}
	} else if t.Kind >= RealToWhole {
		r.whole, r.spectrum = nd.WholeLines(n*size), nd.WholeLines(n*size)
	}
	if !IsSmooth(n) {
		r.convolution = 2 * PaddedLength(2*n-1) * size
	}
	return r
}

// ScratchBytes is what Run needs. Unless the transform has Columns, the Step of its output must be 1.
func (t *Transform) ScratchBytes() int {
	if t.isBatched() {
		return 0
	}
	return t.LineScratch(t.Part.Size())
}

// LineScratch is the most that ScratchBytes is for real numbers of a size.
func (t *Transform) LineScratch(part int) int {
	r := t.rooms(part)
	return r.in + r.out + r.whole + r.spectrum + r.convolution
}

func (p *Plan) runLine(to, from lines, scratch []byte, divide Divide) {
	k := p.kernels
	inLength, outLength := p.Kind.Lengths(p.N)
	inSize, outSize := from.parts*k.size, to.parts*k.size
	rooms := p.rooms(k.size)
	take := func(size int) (part []byte) {
		part, scratch = scratch[:size], scratch[size:]
		return part
	}
	in, out := take(rooms.in), take(rooms.out)
	if from.step != inSize {
		copyLine(pointerTo(in), inSize, from.first, from.step, inSize, inLength)
	} else {
		in = unsafe.Slice((*byte)(from.first), inLength*inSize)
	}
	if to.step == outSize {
		out = unsafe.Slice((*byte)(to.first), outLength*outSize)
	}
	switch whole, spectrum := take(rooms.whole), take(rooms.spectrum); {
	case p.Kind <= Inverse:
		p.line.run(out, in, scratch, p.Kind == Inverse, p.Scale, divide)
	case p.untangling != nil:
		p.runPaired(out, in, whole, scratch, divide)
	case p.Kind == HalfToReal: // half of the spectrum gives half of the real parts
		clear(whole[copy(whole, in[:inLength*inSize]):])
		k.set(whole, 0, complex(real(k.get(in, 0))/2, 0))
		p.line.run(spectrum, whole, scratch, true, 2*p.Scale, divide)
		copyLine(pointerTo(out), k.size, pointerTo(spectrum), 2*k.size, k.size, p.N)
	default:
		clear(whole)
		copyLine(pointerTo(whole), 2*k.size, pointerTo(in), k.size, k.size, p.N)
		p.line.run(spectrum, whole, scratch, false, p.Scale, divide)
		k.set(spectrum, 0, complex(real(k.get(spectrum, 0)), 0))
		copy(out[:outLength*outSize], spectrum)
	}
	if to.step != outSize {
		copyLine(to.first, to.step, pointerTo(out), outSize, outSize, outLength)
	}
}

// runPaired takes real numbers in pairs, as the parts of half as many complex ones.
func (p *Plan) runPaired(out, in, whole, scratch []byte, divide Divide) {
	k, half := p.kernels, p.N/2
	if p.Kind == HalfToReal {
		p.untangleLine(whole, in, divide)
		first, last := real(k.get(in, 0)), real(k.get(in, half))
		k.set(whole, 0, complex(first+last, first-last))
		p.line.run(out, whole, scratch, true, p.Scale, divide)
		return
	}
	p.line.run(out, in, scratch, false, p.Scale/2, divide)
	first := k.get(out, 0)
	p.untangleLine(out, out, divide)
	k.set(out, 0, complex(2*(real(first)+imag(first)), 0))
	k.set(out, half, complex(2*(real(first)-imag(first)), 0))
	if p.Kind == RealToWhole && k.size == 4 {
		mirror(nd.As[complex64](out)[:p.N], func(z complex64) complex64 { return complex(real(z), -imag(z)) })
	} else if p.Kind == RealToWhole {
		mirror(nd.As[complex128](out)[:p.N], cmplx.Conj)
	}
}

// mirror completes the spectrum of real numbers from its first half.
func mirror[C complex64 | complex128](spectrum []C, conjugate func(C) C) {
	for low, high := 1, len(spectrum)-1; low < high; low, high = low+1, high-1 {
		spectrum[high] = conjugate(spectrum[low])
	}
}

// untangleLine leaves the first point and the last wrong.
func (p *Plan) untangleLine(out, in []byte, divide Divide) {
	chunks := p.N/4/untangledAtOnce + 1
	if divide.isWorth(p.N / 8) {
		divide(chunks, 2*sharedPoints/untangledAtOnce, func(lo, hi int) { p.untangleChunks(out, in, lo, hi) })
	} else {
		p.untangleChunks(out, in, 0, chunks)
	}
}

func (p *Plan) untangleChunks(out, in []byte, lo, hi int) {
	b, half := p.kernels.newBench(0), p.N/2
	defer b.release()
	b.direct(p.Kind == HalfToReal, 1)
	size := 2 * b.size
	pairs := func(run kernel, start, first, count int) {
		b.panel, b.data, b.factors = pointerTo(out[first*size:]), pointerTo(in[first*size:]), pointerTo(p.untangling[(first-start)*size:])
		b.count, b.span = count, (half-2*first)*size
		run(&b.task)
	}
	for start := lo * untangledAtOnce; start < hi*untangledAtOnce; start += untangledAtOnce {
		count := min(untangledAtOnce, half/2+1-start)
		whole := count / b.width * b.width
		b.set(b.scale.Bytes(), 0, p.roots.At(start))
		if pairs(b.kernels.untangleLine, start, start, whole); whole < count {
			pairs(b.untangleRest, start, start+whole, count-whole)
		}
	}
}

// copyLine copies count elements of a size, between lines that have steps.
func copyLine(to unsafe.Pointer, toStep int, from unsafe.Pointer, fromStep, size, count int) {
	switch size {
	case 4:
		copyElements[float32](to, toStep, from, fromStep, count)
	case 8:
		copyElements[float64](to, toStep, from, fromStep, count)
	default:
		copyElements[complex128](to, toStep, from, fromStep, count)
	}
}

func copyElements[T any](to unsafe.Pointer, toStep int, from unsafe.Pointer, fromStep, count int) {
	for i := range count {
		*at[T](to, i*toStep) = *at[T](from, i*fromStep)
	}
}
