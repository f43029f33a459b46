package python

import (
	"math"
	"math/cmplx"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
)

// Complex is a complex.
type Complex complex128

// ComplexType is the type of [Complex].
var ComplexType = &Type{Name: "complex"}

func init() {
	ComplexType.New = Func("complex(real?, imag?)", newComplex)
	ComplexType.Methods = Methods(Method("conjugate(self)", func(_ *Thread, z Complex, _ []Value) (Value, error) {
		return Complex(cmplx.Conj(complex128(z))), nil
	}))
}

// HasComplex is a foreign value that complex() accepts.
type HasComplex interface {
	Complex(th *Thread) (Complex, error)
}

func newComplex(th *Thread, a []Value) (Value, error) {
	if s, ok := a[0].(Str); ok && a[1] == nil {
		z, err := strconv.ParseComplex(strings.NewReplacer("j", "i", "J", "i").Replace(strings.TrimSpace(string(s))), 128)
		if err != nil {
			return nil, Errorf(ValueError, "complex() arg is a malformed string")
		}
		return Complex(z), nil
	}
	var parts [2]Complex
	for i, v := range a {
		var err error
		if v == nil {
			continue
		}
		if parts[i], err = th.toComplex(v); err != nil {
			return nil, err
		}
	}
	switch x, y := parts[0], parts[1]; {
	case a[1] == nil:
		return x, nil
	case imag(x) == 0: // adding it would lose the sign of a zero
		return Complex(complex(real(x)-imag(y), real(y))), nil
	default:
		return Complex(complex(real(x)-imag(y), imag(x)+real(y))), nil
	}
}

func (th *Thread) toComplex(v Value) (Complex, error) {
	if z, ok := v.(HasComplex); ok {
		return z.Complex(th)
	}
	f, err := th.Float(v)
	return Complex(complex(f, 0)), err
}

// Type returns complex.
func (Complex) Type() *Type { return ComplexType }

// Complex implements [HasComplex].
func (z Complex) Complex(*Thread) (Complex, error) { return z, nil }

// Binary implements [HasBinary].
func (z Complex) Binary(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	if _, ok := other.(Complex); !ok && !isNumber(other) {
		return nil, nil
	}
	x := z
	y, err := th.toComplex(other)
	if reflected {
		x, y = y, x
	}
	switch {
	case err != nil:
		return nil, err
	case op == Add:
		return x + y, nil
	case op == Sub:
		return x - y, nil
	case op == Mul:
		return x.times(y), nil
	case op == Div && y == 0:
		return nil, Errorf(ZeroDivisionError, "complex division by zero")
	case op == Div:
		return x / y, nil
	case op == Pow:
		return x.power(y)
	case op == Eq || op == Ne:
		return Bool((x == y) == (op == Eq)), nil
	}
	return nil, nil
}

// times rounds each product, so that no machine fuses it with the sum.
func (z Complex) times(w Complex) Complex {
	return Complex(complex(float64(real(z)*real(w))-float64(imag(z)*imag(w)), float64(real(z)*imag(w))+float64(imag(z)*real(w))))
}

func (z Complex) power(exponent Complex) (Value, error) {
	const maxMultiplied = 100 // as in CPython, small whole powers are exact where they can be
	n := real(exponent)
	if z == 0 && (n < 0 || imag(exponent) != 0) {
		return nil, Errorf(ZeroDivisionError, "0.0 to a negative or complex power")
	}
	if imag(exponent) != 0 || n != math.Trunc(n) || math.Abs(n) > maxMultiplied {
		return z.polarPower(exponent), nil
	}
	result := Complex(1)
	for rest := int(math.Abs(n)); rest > 0; rest, z = rest/2, z.times(z) {
		if rest%2 == 1 {
			result = result.times(z)
		}
	}
	if n < 0 {
		return 1 / result, nil
	}
	return result, nil
}

// polarPower takes CPython's steps, so that it rounds alike.
func (z Complex) polarPower(exponent Complex) Complex {
	if z == 0 {
		return 0
	}
	size, angle := rounded.Hypot(real(z), imag(z)), rounded.Atan2(imag(z), real(z))
	length, phase := rounded.Pow(size, real(exponent)), float64(angle*real(exponent))
	if imag(exponent) != 0 {
		length /= rounded.Exp(angle * imag(exponent))
		phase += float64(imag(exponent) * rounded.Log(size))
	}
	return Complex(complex(length*rounded.Cos(phase), length*rounded.Sin(phase)))
}

// Unary implements [HasUnary].
func (z Complex) Unary(_ *Thread, op Op) (Value, error) {
	switch op {
	case Neg:
		return -z, nil
	case Pos:
		return z, nil
	case Abs:
		return Float(rounded.Hypot(real(z), imag(z))), nil
	}
	return nil, nil
}

// Truth implements [HasTruth].
func (z Complex) Truth(*Thread) (bool, error) { return z != 0, nil }

// Key implements [HasKey].
func (z Complex) Key(*Thread) (Value, error) {
	if imag(z) == 0 {
		return Float(real(z)), nil
	}
	return Tuple{ComplexType, Float(real(z)), Float(imag(z))}, nil
}

// Attr implements [HasAttrs].
func (z Complex) Attr(_ *Thread, name string) (Value, error) {
	return z.part(name), nil
}

func (z Complex) part(name string) Value {
	switch name {
	case "real":
		return Float(real(z))
	case "imag":
		return Float(imag(z))
	}
	return nil
}

// AttrNames implements [HasAttrs].
func (Complex) AttrNames() []string { return []string{"real", "imag"} }

// Repr implements [HasRepr].
func (z Complex) Repr(*Thread) (string, error) {
	re, im := strings.TrimSuffix(FloatRepr(real(z)), ".0"), strings.TrimSuffix(FloatRepr(imag(z)), ".0")
	if re == "0" {
		return im + "j", nil
	}
	return "(" + joinParts(re, im) + ")", nil
}

func joinParts(re, im string) string {
	if im[0] != '-' {
		im = "+" + strings.TrimLeft(im, "+ ")
	}
	return re + im + "j"
}

// Format implements [HasFormat].
func (z Complex) Format(th *Thread, spec string) (string, error) {
	if spec == "" {
		return z.Repr(th)
	}
	layout, digits, ok := strings.Cut(spec, ".")
	if !ok || !strings.ContainsAny(digits, "eEfFgG") {
		return "", Refusef("a complex takes only a format with a precision and a type, such as .3f")
	}
	if sign := strings.IndexAny(layout, "+ "); sign >= 0 && !strings.ContainsAny(layout[sign:], "<>^") {
		layout, digits = layout[:sign]+layout[sign+1:], layout[sign:sign+1]+"."+digits
	} else {
		digits = "." + digits
	}
	re, err := th.Format(Float(real(z)), digits)
	if err != nil {
		return "", err
	}
	im, _ := th.Format(Float(imag(z)), digits) // the format has just proved valid
	if !strings.ContainsAny(layout, "<>^") {
		layout = ">" + layout
	}
	return th.Format(Str(joinParts(re, im)), layout)
}
