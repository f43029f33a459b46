package ndarray

import (
	"math"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Function is elementwise. It remembers a formula for each kind of operands that it has met.
type Function struct {
	space *Space
	name  string
	build func(operands []expr.Array) expr.Array
	// isPower marks a function that has cheaper forms for some exponents.
	isPower  bool
	variants []variant
	exacts   []exact
}

type variant struct {
	key     uint64
	formula *direct.Formula
}

// Function takes its meaning from what build makes of up to three operands.
func (s *Space) Function(build func(operands []expr.Array) expr.Array) *Function {
	return &Function{space: s, build: build}
}

// Ufunc is the function of expr.Apply with a name.
func (s *Space) Ufunc(name string) *Function {
	f := s.Function(func(x []expr.Array) expr.Array { return expr.Apply(name, x...) })
	f.name, f.isPower = name, name == "power" || name == "float_power"
	return f
}

// Where is np.where.
func (s *Space) Where() *Function { return s.choose }

// Cast is astype.
func (s *Space) Cast(to tiles.DType) *Function {
	if s.casts[to] == nil {
		s.casts[to] = s.Function(func(x []expr.Array) expr.Array { return x[0].AsType(to) })
	}
	return s.casts[to]
}

// output converts a ufunc's result for an array that it is written to, where NumPy would.
func (s *Space) output(to tiles.DType) *Function {
	if s.outputs[to] == nil {
		s.outputs[to] = s.Function(func(x []expr.Array) expr.Array { return x[0].Into(expr.Zeros(to, 2)) })
	}
	return s.outputs[to]
}

// The bits of an operand's byte in a key, above its dtype.
const (
	singleBit = dtypes << iota
	weakBit
)

func (v *Value) kind() uint64 {
	switch {
	case v.Array != nil:
		return uint64(v.DType)
	case v.Weak:
		return uint64(v.DType) | singleBit | weakBit
	}
	return uint64(v.DType) | singleBit
}

// formula is nil if the function refuses such operands.
func (f *Function) formula(args []Value) *direct.Formula {
	var key uint64
	for i := range args {
		key = key<<8 | args[i].kind()
	}
	if f.isPower && len(args) == 2 && args[1].Array == nil {
		key |= f.space.exponentKey(&args[1]) << 32
	}
	if formula, known := f.lookUp(key); known {
		return formula
	}
	kinds := make([]direct.Kind, len(args))
	for i := range args {
		kinds[i] = direct.Kind{DType: args[i].DType, Single: args[i].Array == nil, Weak: args[i].Weak}
	}
	if key>>32 != 0 {
		kinds[1].Fixed = args[1].Operand()
	}
	return f.learn(key, kinds)
}

func (f *Function) lookUp(key uint64) (*direct.Formula, bool) {
	for i := range f.variants {
		if f.variants[i].key == key {
			return f.variants[i].formula, true
		}
	}
	return nil, false
}

func (f *Function) learn(key uint64, kinds []direct.Kind) *direct.Formula {
	formula := f.space.evaluator.Formula(f.build, kinds)
	f.variants = append(f.variants, variant{key, formula})
	return formula
}

// of is the formula for one array of a dtype.
func (f *Function) of(dtype tiles.DType) *direct.Formula {
	if formula, known := f.lookUp(uint64(dtype)); known {
		return formula
	}
	return f.learn(uint64(dtype), []direct.Kind{{DType: dtype}})
}

// exponentKey tells apart the exponents whose value may change the formula, and is 0 for the others.
func (s *Space) exponentKey(exponent *Value) uint64 {
	const far = 8
	bits, _ := s.converted(exponent, tiles.Float64)
	if halves := 2 * math.Float64frombits(bits.Low); !exponent.DType.IsComplex() && math.Abs(halves) <= 2*far && halves == math.Trunc(halves) {
		return uint64(halves + 2*far + 1)
	}
	return 0
}

// Operand is [Value.Expression], but a weak number stays weak.
func (v *Value) Operand() expr.Array {
	switch {
	case v.Weak && v.DType == tiles.Int64:
		return expr.Int(int(v.Bits.Low))
	case v.Weak && v.DType == tiles.Float64:
		return expr.Float(math.Float64frombits(v.Bits.Low))
	case v.Weak && v.DType == tiles.Complex128:
		return expr.Complex(complex(math.Float64frombits(v.Bits.Low), math.Float64frombits(v.Bits.High)))
	}
	return v.Expression()
}

// Converted is a number in another dtype. It is not OK if the number is a weak one that does not fit.
func (s *Space) Converted(v Value, to tiles.DType) Value {
	if bits, ok := s.converted(&v, to); ok {
		return Value{DType: to, Bits: bits}
	}
	return Value{}
}

func (s *Space) converted(v *Value, to tiles.DType) (_ resident.Bits, ok bool) {
	switch {
	case v.DType == to || to == 0:
		return v.Bits, true
	case v.DType == tiles.Int64 && to == tiles.Float64:
		return resident.Bits{Low: math.Float64bits(float64(int64(v.Bits.Low)))}, true
	case v.Weak && (to.Kind() == 'i' || to.Kind() == 'u') && (v.DType != tiles.Int64 || !Holds(to, int64(v.Bits.Low))):
		return resident.Bits{}, false
	}
	formula := s.Cast(to).of(v.DType)
	if formula == nil {
		return resident.Bits{}, false
	}
	code := formula.Code()
	code.Single[0] = v.Bits
	bits, err := code.RunSingle()
	return bits, err == nil
}

// Holds reports whether an integer dtype has the value n.
func Holds(dtype tiles.DType, n int64) bool {
	spare := 64 - 8*dtype.Size()
	if dtype.Kind() == 'u' {
		return n >= 0 && uint64(n)<<spare>>spare == uint64(n)
	}
	return n<<spare>>spare == n
}

// single is a formula's value for numbers. The dtype is 0 if there is none.
func (s *Space) single(formula *direct.Formula, args []Value) (_ resident.Bits, _ tiles.DType) {
	code := formula.Code()
	for i := range args {
		bits := args[i].Bits
		if args[i].DType != formula.Args[i] {
			var ok bool
			if bits, ok = s.converted(&args[i], formula.Args[i]); !ok {
				return resident.Bits{}, 0
			}
		}
		code.Single[i] = bits
	}
	bits, err := code.RunSingle()
	if err != nil {
		return resident.Bits{}, 0
	}
	return bits, formula.Result
}
