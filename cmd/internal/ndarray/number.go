package ndarray

import (
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Number is a [Value] that is no array, in a form that fits in registers. The zero Number is none.
type Number struct {
	Bits resident.Bits
	Kind Kind
}

// Kind is a number's dtype, and whether it is weak.
type Kind uint8

// The kinds of Python's numbers.
const (
	WeakInt     = Kind(tiles.Int64) | singleBit | weakBit
	WeakFloat   = Kind(tiles.Float64) | singleBit | weakBit
	WeakComplex = Kind(tiles.Complex128) | singleBit | weakBit
)

// KindOf is that of a scalar.
func KindOf(dtype tiles.DType) Kind { return Kind(dtype) | singleBit }

func (n Number) value() Value {
	return Value{Bits: n.Bits, DType: tiles.DType(n.Kind % dtypes), Weak: n.Kind&weakBit != 0}
}

// exact is a formula that takes numbers of two kinds as they are.
type exact struct {
	x, y   Kind
	result tiles.DType
	code   *resident.Code
}

// OnNumbers is [Function.Map] for one number or two. It never fails, and declines with the dtype 0.
func (f *Function) OnNumbers(x, y Number) (resident.Bits, tiles.DType) {
	for i := range f.exacts {
		if e := &f.exacts[i]; e.x == x.Kind && e.y == y.Kind {
			if e.code.Single[0] = x.Bits; y.Kind != 0 {
				e.code.Single[1] = y.Bits
			}
			bits, err := e.code.RunSingle()
			if err != nil {
				return bits, 0
			}
			return bits, e.result
		}
	}
	return f.onOtherNumbers(x, y)
}

func (f *Function) onOtherNumbers(x, y Number) (resident.Bits, tiles.DType) {
	args := []Value{x.value(), y.value()}
	if y.Kind == 0 {
		args = args[:1]
	}
	formula := f.formula(args)
	if formula == nil {
		return resident.Bits{}, 0
	}
	if last := len(args) - 1; !f.isPower && formula.Args[0] == args[0].DType && formula.Args[last] == args[last].DType {
		f.exacts = append(f.exacts, exact{x.Kind, y.Kind, formula.Result, formula.Code()})
	}
	return f.space.single(formula, args)
}
