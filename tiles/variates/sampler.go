package variates

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A Sampler draws from one distribution. A draw is one value or, for some, a row of them.
type Sampler struct {
	Name string
	// Legacy picks the method of RandomState, and not that of Generator.
	Legacy bool
	// DType is the values' tiles.DType, which this package cannot name.
	DType uint8
	*distribution
}

// Find is the sampler that a method of NumPy's names. A dtype of 0 is its usual one.
func Find(name string, legacy bool, dtype uint8) (Sampler, error) {
	d := distributions[name]
	if d == nil {
		return Sampler{}, fmt.Errorf("%w: there is no distribution %q", nd.ErrValue, name)
	}
	usual := nd.Int64
	if d.doubles != nil {
		usual = nd.Float64
	}
	return Sampler{name, legacy, uint8(usual), d}.As(dtype)
}

// As is the sampler with another dtype, unless that is 0.
func (m Sampler) As(dtype uint8) (Sampler, error) {
	switch t := nd.DType(dtype); {
	case dtype == 0 || dtype == m.DType:
	case t == nd.Float32 && m.singles != nil,
		m.integers != nil && (t == nd.Bool || t.Kind() == 'i' || t.Kind() == 'u'):
		m.DType = dtype
	default:
		return m, fmt.Errorf("%w: Unsupported dtype %v for %s", nd.ErrType, t, m.Name)
	}
	return m, nil
}

// MaxParameters is the most that a distribution has.
const MaxParameters = 3

// DTypeOf is the tiles.DType in which the sampler reads parameter i.
func (m Sampler) DTypeOf(i int) uint8 {
	switch {
	case !m.params[i].Integer:
		return uint8(nd.Float64)
	case nd.DType(m.DType) == nd.Uint64:
		return m.DType
	}
	return uint8(nd.Int64)
}

// Inspects reports whether Check may look at parameter i.
func (m Sampler) Inspects(i int) bool { return m.check != nil || m.params[i].rule.allows != nil }

// Parameters lists the distribution's. The caller must not change them.
func (m Sampler) Parameters() []Parameter { return m.params }

// HasRows reports whether a draw is a row of values.
func (m Sampler) HasRows() bool { return m.rows }

// Jumps reports whether PCG64 skips any number of draws at once.
func (m Sampler) Jumps() bool { return m.jumps }

// SkipsQuickly reports whether Skip costs much less than Fill.
func (m Sampler) SkipsQuickly() bool { return m.skip != nil }

// IsChecked reports whether NumPy looks at the parameters of a call that gives so many values.
func (m Sampler) IsChecked(values int) bool { return values > 0 || m.integers == nil }

// An Arg is the value of a parameter: one for all the draws, or one for each.
type Arg struct {
	one  uint64
	many []uint64
	// width is the length of a vector.
	width int
}

// Real is a float64 for all the draws.
func Real(x float64) Arg { return Arg{one: math.Float64bits(x)} }

// Int is an int64 for all the draws.
func Int(n int64) Arg { return Arg{one: uint64(n)} }

// Array is the bytes of one value, or of one for each draw.
func Array(data []byte) Arg {
	if len(data) == 8 {
		return Arg{one: nd.As[uint64](data)[0]}
	}
	return Arg{many: nd.As[uint64](data)}
}

// Vectors is the bytes of one vector of a width, or of one for each draw.
func Vectors(data []byte, width int) Arg { return Arg{many: nd.As[uint64](data), width: width} }

// Bits is the value of an argument that is one number.
func (a Arg) Bits() uint64 { return a.one }

// count is the number of draws that a has values for.
func (a *Arg) count() int { return len(a.many) / max(a.width, 1) }

// A point is the parameters of one draw.
type point struct {
	legacy bool
	dtype  nd.DType
	row    int // the number of values in a draw
	args   [MaxParameters]uint64
	vector []float64
}

func (p *point) real(i int) float64 { return math.Float64frombits(p.args[i]) }

func (p *point) int(i int) int64 { return int64(p.args[i]) }

// moveTo takes the parameters of one of so many draws, and returns the next draw whose parameters may differ.
func (p *point) moveTo(draw, draws int, args []Arg) (end int) {
	end = draws
	for i := range args {
		switch a := &args[i]; {
		case len(a.many) == 0:
			p.args[i] = a.one
		case len(a.many) == a.width:
			p.vector = nd.As[float64](nd.BytesOf(a.many))
		case a.width > 0:
			p.vector, end = nd.As[float64](nd.BytesOf(a.many[draw*a.width:][:a.width])), draw+1
		default:
			p.args[i] = a.many[draw]
			same := draw + 1
			for same < end && a.many[same] == p.args[i] {
				same++
			}
			end = same
		}
	}
	return end
}

func (m *Sampler) start(s *Source, row int) {
	s.legacy, s.dtype, s.row, s.vector = m.Legacy, nd.DType(m.DType), row, nil
}

// Check refuses the arguments that NumPy refuses, for draws that each have row values. It takes no bits.
// Fill and Skip may never return from arguments that it refuses.
func (m *Sampler) Check(s *Source, row int, args []Arg) error {
	if len(args) != len(m.params) {
		return fmt.Errorf("%w: %s takes %d parameters, not %d", nd.ErrType, m.Name, len(m.params), len(args))
	}
	draws := 1
	for i := range args {
		draws = max(draws, args[i].count())
	}
	m.start(s, row)
	for draw := 0; draw < draws && len(args) > 0; {
		draw = s.moveTo(draw, draws, args)
		switch complaint := m.complaint(&s.point); complaint {
		case "":
		case endlessRange:
			return fmt.Errorf("%w: %s", nd.ErrOverflow, complaint)
		default:
			return fmt.Errorf("%w: %s", nd.ErrValue, complaint)
		}
	}
	return nil
}

// Draw is a whole call of NumPy's: Check, and then Fill.
func (m *Sampler) Draw(s *Source, out []byte, row int, args []Arg) error {
	if err := m.Check(s, row, args); err != nil && m.IsChecked(len(out)) {
		return err
	}
	m.Fill(s, out, row, args)
	s.endCall()
	return nil
}

// Fill draws a part of a call's values into out, which is aligned for their dtype.
// A draw has row of them, which is 1 unless it HasRows.
func (m *Sampler) Fill(s *Source, out []byte, row int, args []Arg) {
	if len(out) == 0 {
		return
	}
	m.start(s, row)
	size := row * s.dtype.Size()
	draws := 1
	if len(out) > size {
		draws = len(out) / size
	}
	// A batch at a time stays in the cache for its last step.
	steered := m.isSteered()
	for draw := 0; draw < draws; {
		from, to := draw, draws
		if m.finish != nil {
			to = min(draws, draw+4*batch)
		}
		if !steered {
			m.fill(s, out[from*size:to*size])
		}
		for ; draw < to; from = draw {
			draw = s.moveTo(draw, to, args)
			if steered {
				m.fill(s, out[from*size:draw*size])
			}
			if m.finish != nil {
				m.finish(&s.point, nd.As[float64](out[from*size:draw*size]))
			}
		}
	}
}

func (d *distribution) isSteered() bool { return len(d.params) > 0 && !d.params[0].Passive }

func (d *distribution) fill(s *Source, out []byte) {
	switch {
	case d.integers != nil:
		d.integers(s, out)
	case d.counts != nil:
		d.counts(s, nd.As[int64](out))
	case s.dtype == nd.Float32:
		d.singles(s, nd.As[float32](out))
	default:
		d.doubles(s, nd.As[float64](out))
	}
}

// Skip moves the source as far as Fill would for so many draws. It does not read the Passive arguments.
func (m *Sampler) Skip(s *Source, draws, row int, args []Arg) {
	m.start(s, row)
	for draw := 0; draw < draws; {
		from := draw
		if draw = s.moveTo(draw, draws, args); m.skip != nil && (m.jumps || s.dtype != nd.Float32) {
			m.skip(s, draw-from)
		} else {
			s.discard(draw-from, m.fill)
		}
	}
}

// discard makes draws and drops them.
func (s *Source) discard(draws int, fill fill) {
	size := s.row * s.dtype.Size()
	if len(s.waste) < size {
		s.waste = nd.BytesOf(make([]uint64, max(s.row, 4*batch)))
	}
	for draws > 0 {
		n := min(draws, len(s.waste)/size)
		fill(s, s.waste[:n*size])
		draws -= n
	}
}
