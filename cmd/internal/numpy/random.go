package numpy

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A generator is a script's Generator or RandomState.
type generator struct {
	*expr.Random
	class *python.Type
	// A few numbers at a time are drawn in batches, since a job for each would be slow.
	uniforms, normals batch
}

type batch struct {
	values *tiles.Dense
	used   int
}

func (g *generator) Type() *python.Type { return g.class }

var (
	generatorType   = class("random.Generator")
	randomStateType = class("random.RandomState")

	generatorMethods   = &table{name: "numpy.random.Generator"}
	randomStateMethods = &table{name: "numpy.random.RandomState"}
)

// drawing adds rows to Generator, to RandomState and to numpy.random. Their signatures leave out the generator.
func drawing(rows ...*row) {
	modern(rows...)
	legacy(rows...)
}

func modern(rows ...*row) { generatorMethods.add(mapped(rows, withSelf)...) }

func legacy(rows ...*row) {
	randomStateMethods.add(mapped(rows, withSelf)...)
	random.add(rows...)
}

func withSelf(r *row) *row {
	method := *r
	method.signature = strings.Replace(r.signature, "(", "(self, ", 1)
	return &method
}

func init() {
	randomStateType.New = fn("RandomState(seed?)", func(c *call) python.Value { return c.seeded(randomStateType) }).builtin()
	random.define(python.Members{"Generator": generatorType, "RandomState": randomStateType})
	random.add(fn("default_rng(seed?)", func(c *call) python.Value {
		if g, ok := c.arg("seed").(*generator); ok {
			return g
		}
		return c.seeded(generatorType)
	}).differs("The streams are troupe's own, so a seed gives other numbers than NumPy's."))
	modern(
		sampler("random(size?, dtype?, out?)", uniform, nil),
		fn("integers(low, high?, size?, dtype?, endpoint?)", integers),
	)
	legacy(
		fn("seed(seed?)", func(c *call) python.Value {
			*c.generator() = *c.seeded(randomStateType)
			return nil
		}),
		sampler("random(size?)", uniform, nil).alias("random_sample"),
		sampler("rand(*size)", uniform, nil),
		sampler("randn(*size)", normal, nil),
		fn("randint(low, high?, size?, dtype?)", integers),
	)
	drawing(
		sampler("standard_normal(size?, dtype?, out?)", normal, nil),
		sampler("uniform(low?, high?, size?)", uniform, func(c *call, u python.Value) python.Value {
			low := c.parameter("low", 0)
			return c.affine(low, c.apply(python.Sub, c.parameter("high", 1), low), u)
		}),
		sampler("normal(loc?, scale?, size?)", normal, gaussian("loc", "scale")),
		sampler("lognormal(mean?, sigma?, size?)", normal, func(c *call, z python.Value) python.Value {
			return c.function("exp", gaussian("mean", "sigma")(c, z))
		}),
		sampler("exponential(scale?, size?)", uniform, exponential),
		sampler("standard_exponential(size?)", uniform, exponential),
	)
}

func (c *call) seeded(class *python.Type) *generator {
	seed := c.entropy
	if c.has("seed") {
		seed = 0
		for _, v := range c.oneOrMany(c.arg("seed")) {
			n := python.ToBig(must(c.th.Integer(v)))
			if n.Sign() < 0 {
				fail(python.ValueError, "expected non-negative integer")
			}
			seed = seed*oddMultiplier + 1
			for _, word := range n.Bits() {
				seed = bits.RotateLeft64(seed, 32)*oddMultiplier + uint64(word)
			}
		}
	} else {
		c.entropy = c.entropy*oddMultiplier + 1
	}
	return &generator{Random: expr.NewRandom(seed), class: class}
}

// oddMultiplier is 2⁶⁴ over the golden ratio, which spreads the words of a seed.
const oddMultiplier = 0x9e3779b97f4a7c15

// generator is the one that a row draws from.
func (c *call) generator() *generator {
	if g, ok := c.raw("self").(*generator); ok {
		return g
	}
	if c.global == nil {
		c.global = c.seeded(randomStateType)
	}
	return c.global
}

// A distribution is one that package expr draws from.
type distribution struct {
	draw  func(r *expr.Random, dtype tiles.DType, shape ...int) expr.Array
	batch func(g *generator) *batch
}

var (
	uniform = distribution{(*expr.Random).Uniform, func(g *generator) *batch { return &g.uniforms }}
	normal  = distribution{(*expr.Random).Normal, func(g *generator) *batch { return &g.normals }}
)

// next is one number of a distribution.
func (c *call) next(d distribution) float64 {
	const batchSize = 4096
	g := c.generator()
	b := d.batch(g)
	if b.values == nil || b.used == batchSize {
		*b = batch{values: c.gather(d.draw(g.Random, tiles.Float64, batchSize))[0]}
	}
	b.used++
	return b.values.Float64(b.used - 1)
}

// drawShape is the argument "size", or else the shape of the other arguments together. It is nil for one number.
func (c *call) drawShape() []int {
	if size := c.ints("size"); size != nil && (len(size) > 0 || !strings.Contains(c.row.signature, "*")) {
		return size
	}
	var shapes [][]int
	for i, v := range c.args {
		if isSequence(v) && c.params[i] != "size" {
			shapes = append(shapes, c.asArray(v).shape)
		}
	}
	if shapes == nil {
		return nil
	}
	return c.broadcastShape(shapes...)
}

// sampler is a row that draws from a distribution, and then transforms the draw unless shape is nil.
// The transform works on the script's values, so that one number takes no job.
func sampler(signature string, d distribution, transform func(c *call, draw python.Value) python.Value) *row {
	return fn(signature, func(c *call) python.Value {
		var draw python.Value
		shape, dtype := c.drawShape(), c.dtypeOr(tiles.Float64)
		if dtype == tiles.Float64 && isTiny(shape) {
			draw = c.tiny(dtype, shape, func() python.Value { return python.Float(c.next(d)) })
		} else {
			draw = c.newArray(d.draw(c.generator().Random, dtype, shape...))
		}
		if transform != nil {
			draw = transform(c, draw)
		}
		switch a := draw.(*array); {
		case shape == nil:
			return c.item(a)
		case slices.Equal(a.shape, shape):
			return c.ndarray(a)
		default:
			return c.newArray(a.expression().BroadcastTo(shape...))
		}
	})
}

func isTiny(shape []int) bool {
	return !slices.ContainsFunc(shape, func(length int) bool { return length < 1 || length > maxTiny }) &&
		len(shape) <= patience && strided.Count(shape) <= maxTiny
}

// tiny is an array of numbers that are drawn one by one, or a scalar if the shape is nil.
func (c *call) tiny(dtype tiles.DType, shape []int, next func() python.Value) *array {
	if shape == nil {
		return c.scalarOf(dtype, next())
	}
	d := tiles.NewDense(dtype, shape...)
	for i := range d.Size() {
		setNumber(d, i, next())
	}
	return c.fromMemory(d)
}

func (c *call) parameter(name string, otherwise float64) python.Value {
	switch v := c.arg(name); {
	case v == nil:
		return python.Float(otherwise)
	case isSequence(v):
		return c.asArray(v)
	default:
		return v
	}
}

// scale is a parameter that must not be negative.
func (c *call) scale(name string) python.Value {
	v := c.parameter(name, 1)
	if number := knownNumber(v); number != nil && c.float(number) < 0 {
		fail(python.ValueError, "%s < 0", name)
	}
	return v
}

func (c *call) apply(op python.Op, x, y python.Value) python.Value {
	return must(c.th.Binary(op, x, y))
}

func (c *call) affine(offset, scale, x python.Value) python.Value {
	return c.apply(python.Add, offset, c.apply(python.Mul, scale, x))
}

func (c *call) function(ufunc string, x python.Value) python.Value {
	if result := c.quickUnary(ufunc, x); result != nil {
		return result
	}
	return c.result(expr.Apply(ufunc, c.expression(x)))
}

func gaussian(mean, deviation string) func(c *call, z python.Value) python.Value {
	return func(c *call, z python.Value) python.Value {
		return c.affine(c.parameter(mean, 0), c.scale(deviation), z)
	}
}

func exponential(c *call, u python.Value) python.Value {
	return c.apply(python.Mul, c.scale("scale"), c.function("absolute", c.function("log", c.apply(python.Sub, python.Int(1), u))))
}

func integers(c *call) python.Value {
	low, high := c.need("low"), c.arg("high")
	if high == nil {
		low, high = python.Int(0), low
	}
	if c.flag("endpoint") {
		high = c.apply(python.Add, high, python.Int(1))
	}
	shape, dtype := c.drawShape(), c.dtypeOr(tiles.Int64)
	var result *array
	if first, width, ok := c.narrowRange(low, high); ok && dtype == tiles.Int64 && isTiny(shape) {
		result = c.tiny(dtype, shape, func() python.Value { return python.Int(first + c.below(width)) })
	} else {
		result = c.result(c.generator().Integers(dtype, c.weak(low), c.weak(high), shape...))
	}
	if shape == nil && c.generator().class == randomStateType && !c.has("dtype") {
		return c.item(result)
	}
	return result
}

// narrowRange reports whether two bounds are integers between which [call.below] can draw evenly.
func (c *call) narrowRange(low, high python.Value) (first, width int, ok bool) {
	first, lowErr := c.th.Index(low)
	last, highErr := c.th.Index(high)
	width = last - first
	return first, width, lowErr == nil && highErr == nil && first < last && 0 < width && width <= 1<<32
}

// below draws one integer from 0 up to but excluding n.
func (c *call) below(n int) int { return int(c.next(uniform) * float64(n)) }
