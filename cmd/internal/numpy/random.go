package numpy

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A generator is a script's Generator or, if it is legacy, its RandomState.
type generator struct {
	bits   *bitGenerator
	legacy bool
}

var (
	generatorType   = class("random.Generator")
	randomStateType = class("random.RandomState")

	generatorMethods   = &table{name: "numpy.random.Generator"}
	randomStateMethods = &table{name: "numpy.random.RandomState"}
)

func (g *generator) Type() *python.Type {
	if g.legacy {
		return randomStateType
	}
	return generatorType
}

func (g *generator) Repr(*python.Thread) (string, error) {
	return g.Type().ShortName() + "(" + g.bits.Type().ShortName() + ")", nil
}

func (g *generator) Attr(_ *python.Thread, name string) (python.Value, error) {
	if name == "bit_generator" && !g.legacy {
		return g.bits, nil
	}
	return nil, nil
}

func (*generator) AttrNames() []string { return []string{"bit_generator"} }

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
	method.params = parameters(method.signature)
	return &method
}

func init() {
	generatorType.New = fn("Generator(bit_generator)", func(c *call) python.Value {
		return &generator{bits: instance[*bitGenerator](c, "bit_generator", bitGeneratorType)}
	}).builtin()
	randomStateType.New = fn("RandomState(seed?)", func(c *call) python.Value {
		bits, ok := c.arg("seed").(*bitGenerator)
		if !ok {
			bits = c.legacyBits(c.arg("seed"))
		}
		return &generator{bits, true}
	}).builtin()
	generatorType.Absent, randomStateType.Absent = "bytes multivariate_hypergeometric", "bytes random_integers tomaxint"
	random.define(python.Members{"Generator": generatorType, "RandomState": randomStateType})
	random.add(fn("default_rng(seed?)", defaultGenerator))
	modern(fn("spawn(n_children)", func(c *call) python.Value {
		return python.NewList(mapped(c.spawnBits(c.generator().bits), func(bits *bitGenerator) python.Value { return &generator{bits: bits} }))
	}))
	legacy(
		fn("seed(seed?)", func(c *call) python.Value {
			bits := c.generator().bits
			if !bits.twister {
				fail(python.TypeError, "can only re-seed a MT19937 BitGenerator")
			}
			*bits = *c.legacyBits(c.arg("seed"))
			return nil
		}),
		fn("get_state(legacy?)", legacyState),
		fn("set_state(state)", setLegacyState),
	)
}

func defaultGenerator(c *call) python.Value {
	switch seed := c.arg("seed").(type) {
	case *generator:
		if seed.legacy {
			return &generator{bits: seed.bits}
		}
		return seed
	case *bitGenerator:
		return &generator{bits: seed}
	default:
		return &generator{bits: newBits(false, c.asSeeds(seed))}
	}
}

// instance is an argument that must be of a class.
func instance[T python.Value](c *call, name string, class *python.Type) T {
	v, ok := c.need(name).(T)
	if !ok {
		fail(python.TypeError, "%s() takes a %s as '%s', not a %s", c.row.name(), class.Name, name, c.need(name).Type().Name)
	}
	return v
}

// generator is the one that a row draws from.
func (c *call) generator() *generator {
	if c.raw("self") != nil {
		return instance[*generator](c, "self", generatorType)
	}
	if c.global == nil {
		c.global = &generator{c.legacyBits(nil), true}
	}
	return c.global
}

// source is where some bits stand, once the pass over their last large draw has been made.
func (c *call) source(bits *bitGenerator) *variates.Source {
	if bits.stream.Source() == nil {
		bits.stream.SetSource(must(variates.AtMark(tiles.Values[uint64](c.gather(bits.stream.Mark())[0]))))
	}
	return bits.stream.Source()
}

// lazily is a generator for a large draw. It starts from a known state, or each draw of a loop would hold all the earlier ones.
func (c *call) lazily(g *generator) *expr.Generator {
	if !c.isRehearsal() {
		c.source(g.bits)
	}
	c.space.Outlast() // The generator's next state depends on the parameters.
	return g.bits.stream.Generator(g.legacy)
}
