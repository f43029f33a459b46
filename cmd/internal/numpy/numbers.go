package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// numberAt is an element as a Python number. That of a time is its count.
func numberAt(d *tiles.Dense, i int) python.Value {
	switch d.DType().Kind() {
	case 'b':
		return python.Bool(d.Int64(i) != 0)
	case 'i', 'M', 'm':
		return python.Int(d.Int64(i))
	case 'c':
		return python.Complex(d.Complex128(i))
	case 'u':
		return python.FromUint64(uint64(d.Int64(i)))
	}
	return python.Float(d.Float64(i))
}

// setNumber sets an element to a Python number, as NumPy converts it.
func setNumber(d *tiles.Dense, i int, number python.Value) {
	integer := isInteger(d.DType()) || d.DType().IsTime()
	if d.DType() == tiles.Datetime64(tiles.Generic) && number != python.Int(tiles.NaT) {
		fail(python.ValueError, "Converting an integer to a NumPy datetime requires a specified unit")
	}
	switch n := number.(type) {
	case python.Complex:
		if t := d.DType(); !t.IsComplex() && t != tiles.Bool {
			fail(python.TypeError, "a complex number cannot become %v; take its real part", t)
		}
		d.SetComplex128(i, complex128(n))
	case python.Bool:
		if d.SetInt64(i, 0); n {
			d.SetInt64(i, 1)
		}
	case python.Float:
		if integer {
			setNumber(d, i, must(python.Truncate(float64(n))))
			return
		}
		d.SetFloat64(i, float64(n))
	case python.Int:
		if integer && !ndarray.Holds(d.DType(), int64(n)) {
			fail(python.OverflowError, "Python integer %d out of bounds for %v", n, d.DType())
		}
		d.SetInt64(i, int64(n))
	case *python.BigInt:
		switch rounded, _ := n.Big().Float64(); {
		case d.DType() == tiles.Uint64 && n.Big().IsUint64():
			d.SetInt64(i, int64(n.Big().Uint64()))
		case integer:
			fail(python.OverflowError, "Python int too large to convert to %v", d.DType())
		default:
			d.SetFloat64(i, rounded)
		}
	}
}

func floatBits(f float64) resident.Bits { return resident.Bits{Low: math.Float64bits(f)} }

func complexBits(z complex128) resident.Bits {
	return resident.Bits{Low: math.Float64bits(real(z)), High: math.Float64bits(imag(z))}
}

func intBits(n int64) resident.Bits { return resident.Bits{Low: uint64(n)} }

// slot is scratch for one element.
func (s *Session) slot(dtype tiles.DType) *tiles.Dense {
	if s.numbers[dtype] == nil {
		s.numbers[dtype] = tiles.NewDense(dtype)
	}
	return s.numbers[dtype]
}

// numberFrom is numberAt for an element's bits.
func (s *Session) numberFrom(dtype tiles.DType, bits resident.Bits) python.Value {
	if dtype == tiles.Float64 {
		return python.Float(math.Float64frombits(bits.Low))
	}
	d := s.slot(dtype)
	resident.Store(d.Bytes(), 0, dtype.Size(), bits)
	return numberAt(d, 0)
}

// bitsOf is setNumber for an element's bits. It takes a scalar that is known as the Python number of its value.
func (s *Session) bitsOf(number python.Value, dtype tiles.DType) resident.Bits {
	switch n := number.(type) {
	case python.Float:
		if dtype == tiles.Float64 {
			return floatBits(float64(n))
		}
	case python.Int:
		if dtype == tiles.Int64 {
			return intBits(int64(n))
		}
	case *array:
		if n.dtype == dtype {
			return n.bits
		}
		if n.dtype.IsTime() || dtype.IsTime() {
			return s.timeBits(n, dtype)
		}
		n = s.convertible(n, dtype)
		number = s.numberFrom(n.dtype, n.bits)
	}
	d := s.slot(dtype)
	setNumber(d, 0, number)
	return ndarray.NumberOf(d, 0).Bits
}
