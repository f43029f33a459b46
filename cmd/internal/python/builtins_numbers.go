package python

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

func numberBuiltins() Members {
	return Funcs(
		Borrower("abs(x, /)", func(th *Thread, a []Value, lent bool) (Value, error) {
			if lent && isCounted(a[0]) {
				return asCounted(a[0]).Operate(Abs, nil, false)
			}
			return held(th.Unary(Abs, a[0]))
		}),
		QuickFunc("divmod(x, y, /)", func(th *Thread, a []Value) (Value, error) { return th.Binary(DivMod, a[0], a[1]) }),
		QuickFunc("pow(base, exp, mod?)", power),
		QuickFunc("round(number, ndigits?)", round),
		inBase("bin", "#b"), inBase("oct", "#o"), inBase("hex", "#x"),
		QuickFunc("chr(i, /)", func(th *Thread, a []Value) (Value, error) {
			i, err := th.Index(a[0])
			if err == nil && (i < 0 || i > utf8.MaxRune) {
				err = Errorf(ValueError, "chr() arg not in range(0x110000)")
			}
			if err != nil {
				return nil, err
			}
			s, err := th.character(a[0])
			return orError(Str(s).value(), err)
		}),
		QuickFunc("ord(c, /)", func(th *Thread, a []Value) (Value, error) {
			s, err := th.Text(a[0])
			if n := utf8.RuneCountInString(s); n != 1 && err == nil {
				err = Errorf(TypeError, "ord() expected a character, but string of length %d found", n)
			}
			r, _ := utf8.DecodeRuneInString(s)
			return orError(Int(r), err)
		}),
	)
}

func inBase(name, spec string) *Builtin {
	return QuickFunc(name+"(number, /)", func(th *Thread, a []Value) (Value, error) {
		n, err := th.Integer(a[0])
		if err != nil {
			return nil, err
		}
		return strResult(th.Format(n, spec))
	})
}

// Bigs returns arguments that must all be integers, as numbers that the caller must not change.
func (th *Thread) Bigs(values ...Value) ([]*big.Int, error) {
	numbers := make([]*big.Int, len(values))
	for i, v := range values {
		n, err := th.Integer(v)
		if err != nil {
			return nil, err
		}
		numbers[i] = ToBig(n)
	}
	return numbers, nil
}

func power(th *Thread, a []Value) (Value, error) {
	if !Given(a[2]) {
		return th.Binary(Pow, a[0], a[1])
	}
	base, baseOK := a[0].(Int)
	exponent, exponentOK := a[1].(Int)
	if m, ok := a[2].(Int); ok && baseOK && exponentOK && base >= 0 && exponent >= 0 && m > 0 {
		return th.NewInt(Int(modularPower(uint64(base), uint64(exponent), uint64(m)))), nil
	}
	n, err := th.Bigs(a...)
	if err != nil {
		return nil, err
	}
	if n[2].Sign() == 0 {
		return nil, Errorf(ValueError, "pow() 3rd argument cannot be 0")
	}
	modulus := new(big.Int).Abs(n[2])
	z := new(big.Int).Exp(new(big.Int).Mod(n[0], modulus), n[1], modulus)
	if z == nil {
		return nil, Errorf(ValueError, "base is not invertible for the given modulus")
	}
	return bigDivision(Mod, z, n[2])
}

func modularPower(base, exponent, modulus uint64) uint64 {
	times := func(x, y uint64) uint64 {
		high, low := bits.Mul64(x, y)
		return bits.Rem64(high, low, modulus)
	}
	result := 1 % modulus
	for ; exponent > 0; base, exponent = times(base, base), exponent/2 {
		if exponent%2 == 1 {
			result = times(result, base)
		}
	}
	return result
}

func round(th *Thread, a []Value) (Value, error) {
	if a[1] == None {
		a = []Value{a[0], nil}
	}
	if custom, ok := a[0].(HasRound); ok {
		return custom.Round(th, a[1])
	}
	n, err := th.Number(a[0])
	if err != nil {
		return nil, Errorf(TypeError, "type %s doesn't define __round__ method", a[0].Type().Name)
	}
	digits, err := th.IndexOr(a[1], 0)
	if err != nil {
		return nil, err
	}
	f, isFloat := n.(Float)
	switch {
	case isFloat && a[1] == nil:
		return Truncate(math.RoundToEven(float64(f)))
	case isFloat:
		return roundFloat(float64(f), digits)
	}
	if n, err = th.Integer(n); digits >= 0 || err != nil {
		return n, err
	}
	whole := ToBig(n)
	return FromBig(roundToTens(new(big.Rat).SetInt(whole), -max(digits, -whole.BitLen()-1))), nil
}

func roundFloat(f float64, digits int) (Value, error) {
	const beyond = 400 // more decimal places than a float has on either side of the point
	switch {
	case math.IsInf(f, 0) || f != f || digits > beyond:
		return Float(f), nil
	case digits >= 0:
		rounded, err := strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
		return orError(Float(rounded), err)
	}
	rounded, err := toFloat(FromBig(roundToTens(new(big.Rat).SetFloat64(f), -max(digits, -beyond))))
	return orError(Float(math.Copysign(rounded, f)), err)
}

// roundToTens returns the multiple of 10**places nearest to x; of two, the even one.
func roundToTens(x *big.Rat, places int) *big.Int {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	divisor := new(big.Int).Mul(x.Denom(), unit)
	quotient, rest := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(divisor); side > 0 || side == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient.Mul(quotient, unit)
}

func newInt(th *Thread, a []Value) (Value, error) {
	if f, ok := a[0].(Float); ok && a[1] == nil {
		return Truncate(float64(f))
	}
	s, isText := a[0].(Str)
	_, isForeign := a[0].(HasNumber)
	switch {
	case isText:
		return parseInt(th, string(s), a[1])
	case a[1] != nil:
		return nil, Errorf(TypeError, "int() can't convert non-string with explicit base")
	case a[0] == nil:
		return Int(0), nil
	case isForeign || isNumber(a[0]):
		return th.toInt(a[0])
	}
	return nil, Errorf(TypeError, "int() argument must be a string, a bytes-like object or a real number, not '%s'",
		a[0].Type().Name)
}

func parseInt(th *Thread, s string, baseArg Value) (Value, error) {
	base, err := th.IndexOr(baseArg, 10)
	switch {
	case err != nil:
		return nil, err
	case base < 0 || base == 1 || base > 36:
		return nil, Errorf(ValueError, "int() base must be >= 2 and <= 36, or 0")
	case len(s) > maxDigits && bits.OnesCount(uint(base)) != 1:
		return nil, Errorf(ValueError, "Exceeds the limit (%d digits) for integer string conversion", maxDigits)
	}
	if base == 10 {
		if n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64); err == nil {
			return th.NewInt(Int(n)), nil
		}
	}
	n, ok := text.ParseInt(s, base)
	if !ok {
		return nil, Errorf(ValueError, "invalid literal for int() with base %d: %s", base, text.Quote(s))
	}
	return FromBig(n), nil
}

func newFloat(th *Thread, a []Value) (Value, error) {
	switch v := a[0].(type) {
	case nil:
		return Float(0), nil
	case Str:
		if f, ok := text.ParseFloat(string(v)); ok {
			return Float(f), nil
		}
		return nil, Errorf(ValueError, "could not convert string to float: %s", text.Quote(string(v)))
	case Float:
		return a[0], nil
	case Int, Bool, *BigInt, HasNumber:
		f, err := th.Float(v)
		return orError(th.NewFloat(Float(f)), err)
	}
	return nil, Errorf(TypeError, "float() argument must be a string or a real number, not '%s'", a[0].Type().Name)
}

func integerMethod(name string, body func(*big.Int) Value) *Builtin {
	return QuickFunc(name+"(self)", func(th *Thread, a []Value) (Value, error) {
		n, err := th.Bigs(a[0])
		if err != nil {
			return nil, err
		}
		return body(n[0]), nil
	})
}

func init() {
	BoolType.New = QuickFunc("bool(x?, /)", func(th *Thread, a []Value) (Value, error) { return boolResult(th.Flag(a[0])) }).Borrowing()
	IntType.New = QuickFunc("int(x?, /, base?)", newInt).Borrowing()
	IntType.Methods = Methods(
		integerMethod("bit_length", func(n *big.Int) Value { return Int(n.BitLen()) }),
		integerMethod("is_integer", func(*big.Int) Value { return Bool(true) }),
		integerMethod("bit_count", func(n *big.Int) Value {
			count := 0
			for _, word := range n.Bits() {
				count += bits.OnesCount(uint(word))
			}
			return Int(count)
		}),
	)
	FloatType.New = QuickFunc("float(x?, /)", newFloat).Borrowing()
	FloatType.Methods = Methods(
		Method("is_integer(self)", func(_ *Thread, f Float, _ []Value) (Value, error) {
			return Bool(math.Mod(float64(f), 1) == 0), nil
		}),
		Method("as_integer_ratio(self)", func(_ *Thread, f Float, _ []Value) (Value, error) {
			if _, err := Truncate(float64(f)); err != nil {
				return nil, err
			}
			ratio := new(big.Rat).SetFloat64(float64(f))
			return Tuple{FromBig(ratio.Num()), FromBig(ratio.Denom())}, nil
		}),
	)
}
