package fourier

// runBatch takes lines through a panel, as many at a time as it has lanes.
func (p *Plan) runBatch(out, in lines, count int) {
	l, paired, scale := p.ladder, p.untangling != nil, p.Scale
	inLength, outLength := p.Kind.Lengths(p.N)
	inStride, outStride := 3-in.parts, 3-out.parts
	switch {
	case paired && p.Kind == RealToHalf:
		inStride, scale = 1, scale/2
	case paired:
		outStride = 1
	case p.Kind == HalfToReal: // half of the spectrum gives half of the real parts
		scale *= 2
	}
	b := p.kernels.newBench(l.n + 1)
	defer b.release()
	b.direct(p.Kind.IsInverse(), scale)
	for first := 0; first < count; first += b.width {
		if b.lanes = min(b.width, count-first); !paired && p.Kind >= RealToWhole {
			clear(b.points(0, l.n))
		}
		b.move(&b.load, in.after(first), inLength*in.parts, l.scrambled, inStride)
		if p.Kind == HalfToReal {
			p.fromHalf(b)
		}
		if b.climb(l.stages, 0, l.n); paired && p.Kind == RealToHalf {
			copy(b.points(l.n, l.n+1), b.points(0, 1))
			p.untanglePanel(b, l.natural)
		}
		b.move(&b.store, out.after(first), outLength*out.parts, l.natural, outStride)
	}
}

// fromHalf readies half of a spectrum for the stages. The imaginary parts at its ends, which lie first, count for nothing.
func (p *Plan) fromHalf(b *bench) {
	first, vector := b.points(0, 1), b.kernels.vector
	if clear(first[:vector]); p.untangling != nil {
		clear(b.points(p.ladder.n, p.ladder.n+1)[:vector])
		p.untanglePanel(b, p.ladder.scrambled)
		return
	}
	for i := range b.width / 2 { // lanes go by twos, as if they were parts
		z := b.get(first[vector:], i)
		b.set(first[vector:], i, complex(real(z)/2, imag(z)/2))
	}
}

func (p *Plan) untanglePanel(b *bench, places []int32) {
	n := p.ladder.n
	b.panel, b.places, b.other = pointerTo(b.points(0, n+1)), pointerTo(places), pointerTo(places[2*n:])
	b.factors, b.count = pointerTo(p.untangling), n/2+1
	b.untangle(&b.task)
}
