package graph

// Span is the interval of an argument's axis that a node reads. Position p of the
// node's space needs the indices from Σ Step*p[Axis] + Lo up to but excluding
// Σ Step*p[Axis] + Hi, changed by the other fields in their order, and clipped to
// the axis. A region needs the smallest interval that serves all its positions.
type Span struct {
	Terms  []Term
	Lo, Hi int
	// Divisor, above 1, divides each index, rounding down.
	Divisor int
	// Modulus, above 0, replaces each index by its remainder.
	Modulus int
	// Chunk, above 0, widens the indices to whole chunks of this length.
	Chunk int
	// Cuts, if set, makes an index in [Cuts[c], Cuts[c+1]) stand for chunk c.
	Cuts []int
	// Partner makes chunk c stand for chunk c^Partner.
	Partner int
	// Starts, if set, makes chunk c stand for the indices in [Starts[c], Starts[c+1]).
	Starts []int
}

// Term is one axis's share in a span.
type Term struct{ Axis, Step int }

// Along reads the same index as the node's own along axis.
func Along(axis int) Span { return Window(axis, 1, 0, 1) }

// Window reads from step*p+lo up to but excluding step*p+hi, for index p of the node's axis.
func Window(axis, step, lo, hi int) Span {
	return Span{Terms: []Term{{axis, step}}, Lo: lo, Hi: hi}
}

// Fixed reads from lo up to but excluding hi, whatever the position.
func Fixed(lo, hi int) Span { return Span{Lo: lo, Hi: hi} }

// Same reads an argument of the node's own rank at the node's own position.
func Same(rank int) []Span {
	spans := make([]Span, rank)
	for axis := range spans {
		spans[axis] = Along(axis)
	}
	return spans
}

// All reads the whole of an argument.
func All(shape []int) []Span {
	spans := make([]Span, len(shape))
	for axis, length := range shape {
		spans[axis] = Fixed(0, length)
	}
	return spans
}

// Broadcasting reads an argument as NumPy broadcasts it to shape.
func Broadcasting(arg, shape []int) []Span {
	spans := make([]Span, len(arg))
	for axis, length := range arg {
		to := axis + len(shape) - len(arg)
		if length == shape[to] {
			spans[axis] = Along(to)
		} else {
			spans[axis] = Fixed(0, 1)
		}
	}
	return spans
}

// Linear reports whether the interval moves in proportion to the position.
func (s Span) Linear() bool { return s.Modulus == 0 && s.Chunk == 0 }

// SpansThrough reads the same elements from a view's argument as outer reads from the
// view, whose own spans are inner. All the spans name single elements.
func SpansThrough(inner, outer []Span) []Span {
	joined := make([]Span, len(inner))
	for axis, span := range inner {
		joined[axis] = span.through(outer)
	}
	return joined
}

func (s Span) through(outer []Span) Span {
	joined := Span{Lo: s.Lo}
	for _, term := range s.Terms {
		joined.Lo += term.Step * outer[term.Axis].Lo
		for _, next := range outer[term.Axis].Terms {
			joined.addTerm(next.Axis, term.Step*next.Step)
		}
	}
	joined.Hi = joined.Lo + 1
	return joined
}

func (s *Span) addTerm(axis, step int) {
	for i := range s.Terms {
		if s.Terms[i].Axis == axis {
			s.Terms[i].Step += step
			return
		}
	}
	s.Terms = append(s.Terms, Term{axis, step})
}
