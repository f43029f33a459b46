package numpy

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A draw is one call of a sampler.
type draw struct {
	variates.Sampler
	// shape is that of the draws, without the axis of a row. It is nil for a single one.
	shape []int
	row   int
	// Each parameter is a number in args, or else one of the arrays.
	args   [variates.MaxParameters]variates.Arg
	arrays [variates.MaxParameters]*array
}

// draw is the next values of a generator. A nil shape is that of the parameters, and one value is then a Python number.
func (c *call) draw(g *generator, sampler variates.Sampler, shape []int, params ...python.Value) python.Value {
	sampler.Legacy = g.legacy
	d, direct := draw{Sampler: sampler, shape: shape, row: 1}, true
	for i, v := range params {
		if d.args[i], d.arrays[i] = c.parameter(&d.Sampler, i, v); d.arrays[i] == nil {
			continue
		}
		own := d.drawsOf(i)
		if direct = direct && c.isAtHand(d.arrays[i]); d.HasRows() && d.Parameters()[i].Vector {
			d.row = shapeOfLeaf(d.arrays[i])[len(own)]
		}
		switch {
		case shape != nil || len(own) == 0 || slices.Equal(own, d.shape):
		case d.shape == nil:
			d.shape = own
		default:
			d.shape = c.broadcastShape(d.shape, own)
		}
	}
	switch single := d.shape == nil && !d.HasRows(); {
	case !direct || !c.isFew(d.row, d.shape) && !c.isQuickerAtOnce(&d):
		x := c.drawLazily(g, &d)
		if single {
			return c.item(x)
		}
		return x
	case single:
		return c.drawOne(g, &d)
	}
	return c.drawAtOnce(g, &d)
}

// isFew reports whether so many values for each index of a shape are at least one, and few enough
// to be drawn at once, with no job. Either way they have the same bits.
func (s *Session) isFew(count int, shape []int) bool {
	return isAtMost(s.space.Small()/8, count, shape)
}

// isQuickerAtOnce reports whether a job would draw each value twice, the first time in one thread, and memory can spare it that.
func (c *call) isQuickerAtOnce(d *draw) bool {
	return !d.SkipsQuickly() && !c.isRehearsal() && isAtMost(c.space.Drawn()/8, d.row, d.shape)
}

func isAtMost(most, count int, shape []int) bool {
	for _, length := range shape {
		if length < 1 || length > most || count > most {
			return false
		}
		count *= length
	}
	return 0 < count && count <= most && len(shape) < maxRank
}

// isAtHand reports whether a draw may read an array's values now. A rehearsal computes nothing for that.
func (c *call) isAtHand(a *array) bool {
	return a.size() <= c.space.Small()/8 && (!c.isRehearsal() || !a.isLazy())
}

// parameter is a number or, failing that, an array.
func (c *call) parameter(sampler *variates.Sampler, i int, v python.Value) (variates.Arg, *array) {
	param, dtype := &sampler.Parameters()[i], tiles.DType(sampler.DTypeOf(i))
	a, isArray := v.(*array)
	switch {
	case isSequence(v) && !isArray:
		return variates.Arg{}, c.literal(v, dtype)
	case param.Vector && !isSequence(v):
		fail(python.ValueError, "%s must have at least 1 dimension", param.Name)
	case isArray && (isSequence(v) || !c.isAtHand(a)):
		return variates.Arg{}, a
	case isArray:
		v = c.item(a)
	}
	if !param.Integer {
		return variates.Real(c.float(v)), nil
	}
	if f, ok := v.(python.Float); ok {
		v = must(python.Truncate(float64(f)))
	}
	switch n := must(c.th.Integer(v)).(type) {
	case python.Int:
		if n >= 0 || dtype != tiles.Uint64 {
			return variates.Int(int64(n)), nil
		}
	case *python.BigInt:
		if n.Big().IsUint64() && dtype == tiles.Uint64 {
			return variates.Int(int64(n.Big().Uint64())), nil
		}
	}
	fail(python.ValueError, "%s is out of bounds for %v", param.Name, dtype)
	return variates.Arg{}, nil
}

// drawsOf is the shape of an array of parameters, without the axis of a vector.
func (d *draw) drawsOf(i int) []int {
	shape := shapeOfLeaf(d.arrays[i])
	if d.Parameters()[i].Vector {
		return shape[:len(shape)-1]
	}
	return shape
}

// argsOf reads the arrays of parameters.
func (c *call) argsOf(d *draw) []variates.Arg {
	for i, a := range d.arrays {
		if a == nil {
			continue
		}
		own, values := d.drawsOf(i), c.values(a)
		vector := shapeOfLeaf(a)[len(own):]
		fits := slices.Equal(own, d.shape) || len(own) == 0
		if !fits || values.DType() != tiles.DType(d.DTypeOf(i)) {
			x := c.expression(a).AsParameter(d.Sampler, i)
			if !fits {
				x = x.BroadcastTo(slices.Concat(d.shape, vector)...)
			}
			values = c.values(c.newArray(x))
		}
		if d.args[i] = variates.Array(values.Bytes()); len(vector) > 0 {
			d.args[i] = variates.Vectors(values.Bytes(), vector[0])
		}
	}
	return d.args[:len(d.Parameters())]
}

func (c *call) drawOne(g *generator, d *draw) python.Value {
	args := c.argsOf(d)
	return must(c.next(g.bits, c.source(g.bits), &d.Sampler, args))
}

// next draws one number.
func (s *Session) next(bits *bitGenerator, source *variates.Source, sampler *variates.Sampler, args []variates.Arg) (python.Value, error) {
	dtype := tiles.DType(sampler.DType)
	bits.one = resident.Bits{}
	if err := sampler.Draw(source, bits.one.Bytes()[:dtype.Size()], 1, args); err != nil {
		return nil, err
	}
	return s.numberFrom(dtype, bits.one), nil
}

func (c *call) drawAtOnce(g *generator, d *draw) *array {
	source, shape := c.source(g.bits), d.shape
	args := c.argsOf(d)
	if d.HasRows() {
		shape = append(slices.Clip(shape), d.row)
	}
	return c.wrap(c.space.Written(tiles.DType(d.DType), shape, func(data []byte) { check(d.Draw(source, data, d.row, args)) }))
}

func (c *call) drawLazily(g *generator, d *draw) *array {
	params := make([]expr.Array, len(d.Parameters()))
	for i := range params {
		if d.arrays[i] != nil {
			params[i] = c.expression(d.arrays[i])
			continue
		}
		number := tiles.NewDense(tiles.DType(d.DTypeOf(i)))
		binary.NativeEndian.PutUint64(number.Bytes(), d.args[i].Bits())
		params[i] = expr.FromDense(number)
	}
	if slices.ContainsFunc(d.arrays[:], func(a *array) bool { return a != nil }) && !c.isRehearsal() && !slices.Contains(d.shape, 0) {
		c.item(c.result(expr.CheckParameters(d.Sampler, params...)))
	}
	return c.newArray(c.lazily(g).DrawAs(tiles.DType(d.DType), d.Name, d.shape, params...))
}
