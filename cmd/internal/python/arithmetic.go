package python

import (
	"math"
	"math/big"

	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
)

// arithmetic applies an operator to two built-in numbers. It returns nil if they lack it.
func (th *Thread) arithmetic(op Op, x, y Value) (Value, error) {
	if a, ok := x.(Bool); ok {
		if b, ok := y.(Bool); ok && (op == And || op == Or || op == Xor) {
			z, _ := quickInt(op, a.asInt(), b.asInt())
			return Bool(z == 1), nil
		}
		x = th.NewInt(a.asInt())
	}
	if b, ok := y.(Bool); ok {
		y = th.NewInt(b.asInt())
	}
	if v := th.quickArithmetic(op, x, y); v != nil {
		return v, nil
	}
	_, xFloat := x.(Float)
	_, yFloat := y.(Float)
	switch {
	case op.IsComparison():
		return Bool(compareNumbers(op, x, y)), nil
	case xFloat || yFloat:
		return th.floatArithmetic(op, x, y)
	case op == DivMod:
		if quotient := th.quickArithmetic(FloorDiv, x, y); quotient != nil {
			return NewTuple(quotient, th.quickArithmetic(Mod, x, y)), nil
		}
	case op == Pow && bigIn(&th.operands[1], y).Sign() < 0:
		return th.floatArithmetic(op, x, y)
	}
	return bigArithmetic(op, bigIn(&th.operands[0], x), bigIn(&th.operands[1], y))
}

// compareNumbers compares exactly, even a large int with a float.
func compareNumbers(op Op, x, y Value) bool {
	a, aExact := asExactFloat(x)
	b, bExact := asExactFloat(y)
	if aExact && bExact || a != a || b != b {
		return ordered(op, a, b)
	}
	return ordered(op, toBigFloat(x).Cmp(toBigFloat(y)), 0)
}

func asExactFloat(n Value) (Float, bool) {
	if i, ok := n.(Int); ok {
		return Float(i), exactFloat(i)
	}
	f, ok := n.(Float)
	return f, ok
}

func toBigFloat(n Value) *big.Float {
	if f, ok := n.(Float); ok {
		return big.NewFloat(float64(f))
	}
	return new(big.Float).SetInt(ToBig(n))
}

// bigIn is [ToBig], with somewhere to put an [Int].
func bigIn(room *big.Int, n Value) *big.Int {
	if small, ok := n.(Int); ok {
		return room.SetInt64(int64(small))
	}
	return n.(*BigInt).Big()
}

// newBig returns a zero with room for a few words, since most numbers that outgrow an Int do so by little.
func newBig() *big.Int {
	z := new(struct {
		big.Int
		words [4]big.Word
	})
	return z.SetBits(z.words[:0])
}

func bigArithmetic(op Op, x, y *big.Int) (Value, error) {
	z := newBig()
	switch op {
	case Add:
		z.Add(x, y)
	case Sub:
		z.Sub(x, y)
	case Mul:
		if err := CheckBits(float64(x.BitLen() + y.BitLen())); err != nil {
			return nil, err
		}
		z.Mul(x, y)
	case And:
		z.And(x, y)
	case Or:
		z.Or(x, y)
	case Xor:
		z.Xor(x, y)
	case Div:
		return bigRatio(x, y)
	case FloorDiv, Mod, DivMod:
		return bigDivision(op, x, y)
	case LShift, RShift:
		return bigShift(op, x, y)
	case Pow:
		return bigPower(x, y)
	default:
		return nil, nil
	}
	return FromBig(z), nil
}

func bigRatio(x, y *big.Int) (Value, error) {
	if y.Sign() == 0 {
		return nil, Errorf(ZeroDivisionError, "division by zero")
	}
	f, _ := new(big.Float).SetPrec(53).Quo(new(big.Float).SetInt(x), new(big.Float).SetInt(y)).Float64()
	if math.IsInf(f, 0) {
		return nil, Errorf(OverflowError, "integer division result too large for a float")
	}
	return Float(f), nil
}

func bigDivision(op Op, x, y *big.Int) (Value, error) {
	switch {
	case y.Sign() == 0 && op == Mod:
		return nil, Errorf(ZeroDivisionError, "integer modulo by zero")
	case y.Sign() == 0:
		return nil, Errorf(ZeroDivisionError, "integer division or modulo by zero")
	}
	quotient, rest := newBig().QuoRem(x, y, newBig())
	if rest.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	return divisionResult(op, FromBig(quotient), FromBig(rest)), nil
}

func divisionResult(op Op, quotient, rest Value) Value {
	switch op {
	case FloorDiv:
		return quotient
	case Mod:
		return rest
	default:
		return NewTuple(quotient, rest)
	}
}

func bigShift(op Op, x, y *big.Int) (Value, error) {
	count, _ := y.Float64()
	switch {
	case count < 0:
		return nil, Errorf(ValueError, "negative shift count")
	case op == RShift || x.Sign() == 0:
		return FromBig(new(big.Int).Rsh(x, uint(min(count, 2*maxBits)))), nil
	}
	if err := CheckBits(float64(x.BitLen()) + count); err != nil {
		return nil, err
	}
	return FromBig(new(big.Int).Lsh(x, uint(count))), nil
}

func bigPower(x, y *big.Int) (Value, error) {
	if x.BitLen() <= 1 && y.BitLen() > 1 { // for 0, 1 and -1, only the exponent's parity matters
		y = big.NewInt(2 + int64(y.Bit(0)))
	}
	exponent, _ := y.Float64()
	if err := CheckBits(float64(x.BitLen()-1) * exponent); err != nil {
		return nil, err
	}
	return FromBig(new(big.Int).Exp(x, y, nil)), nil
}

func (th *Thread) floatArithmetic(op Op, xNumber, yNumber Value) (Value, error) {
	x, err := toFloat(xNumber)
	if err != nil {
		return nil, err
	}
	y, err := toFloat(yNumber)
	if err != nil {
		return nil, err
	}
	switch {
	case op == Pow:
		return th.floatPower(x, y)
	case y == 0 && zeroDivisions[op] != "":
		return nil, Errorf(ZeroDivisionError, "%s", zeroDivisions[op])
	case op == FloorDiv || op == Mod || op == DivMod:
		quotient, rest := floatDivision(x, y)
		return divisionResult(op, th.NewFloat(Float(quotient)), th.NewFloat(Float(rest))), nil
	}
	return th.quickArithmetic(op, Float(x), Float(y)), nil
}

var zeroDivisions = map[Op]string{
	Div:      "float division by zero",
	FloorDiv: "float floor division by zero",
	Mod:      "float modulo",
	DivMod:   "float divmod()",
}

// floatDivision returns divmod(x, y). The rest has the sign of y.
func floatDivision(x, y float64) (quotient, rest float64) {
	rest = rounded.Mod(x, y)
	quotient = (x - rest) / y
	if rest == 0 {
		rest = math.Copysign(0, y)
	} else if (rest < 0) != (y < 0) {
		quotient, rest = quotient-1, rest+y
	}
	if quotient == 0 {
		return math.Copysign(0, x/y), rest
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return whole, rest
}

func (th *Thread) floatPower(x, y float64) (Value, error) {
	z := rounded.Pow(x, y)
	switch {
	case math.IsInf(y, 0) || math.IsInf(x, 0) || x != x || y != y:
	case x == 0 && y < 0:
		return nil, Errorf(ZeroDivisionError, "0.0 cannot be raised to a negative power")
	case math.IsNaN(z):
		return Complex(complex(x, 0)).power(Complex(complex(y, 0)))
	case math.IsInf(z, 0):
		return nil, Errorf(OverflowError, "(34, 'Numerical result out of range')")
	}
	return th.NewFloat(Float(z)), nil
}

// unaryArithmetic applies an operator to a built-in number. It returns nil for ~ on a float.
func unaryArithmetic(op Op, x Value) Value {
	switch n := x.(type) {
	case Bool:
		return unaryArithmetic(op, n.asInt())
	case Float:
		return [...]Value{-n, x, nil, Float(math.Abs(float64(n)))}[op-Neg]
	case Int:
		if n != math.MinInt64 {
			return [...]Int{-n, n, ^n, max(n, -n)}[op-Neg]
		}
	}
	apply := [...]func(z, x *big.Int) *big.Int{(*big.Int).Neg, (*big.Int).Set, (*big.Int).Not, (*big.Int).Abs}
	return FromBig(apply[op-Neg](new(big.Int), ToBig(x)))
}
