package reduce

import "unsafe"

// Totals remembers the sums of the last plane of a block that was added up, so that
// a mean and a variance of the block add it up once between them.
type Totals struct {
	of   planeKey
	sums []float64
}

// planeKey tells planes apart while their block is unchanged.
type planeKey struct {
	data                          *byte
	offset, rows, columns, stride int
	down                          bool
}

func keyOf(p *plane) planeKey {
	return planeKey{unsafe.SliceData(p.data), p.offset, p.rows, p.columns, p.stride, p.down}
}

// Forget must be called whenever the block's elements change.
func (t *Totals) Forget() { t.of = planeKey{} }

// Share has a sum of floats or an "m2" use totals, which changes no bit of its results.
// Other reductions ignore it.
func (r *Reducer) Share(totals *Totals) {
	if m, ok := r.method.(interface{ share(*Totals) }); ok {
		m.share(totals)
	}
}

func (m *floatSum[T]) share(totals *Totals) { m.sum.totals = totals }

func (m *moments[T]) share(totals *Totals) { m.sum.totals = totals }

// total sets the sums of a plane, from the shared totals if they have them.
func (a *adder[T]) total(sums []float64, p *plane) {
	switch t := a.totals; {
	case t == nil:
		a.run(sums, nil, p)
	case t.of == keyOf(p):
		copy(sums, t.sums)
	default:
		a.run(sums, nil, p)
		t.of, t.sums = keyOf(p), append(t.sums[:0], sums...)
	}
}
