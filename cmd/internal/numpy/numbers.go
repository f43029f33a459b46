package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

// numberAt is an element as a Python number.
func numberAt(d *tiles.Dense, i int) python.Value {
	switch d.DType().Kind() {
	case 'b':
		return python.Bool(d.Int64(i) != 0)
	case 'i':
		return python.Int(d.Int64(i))
	case 'u':
		return python.FromUint64(uint64(d.Int64(i)))
	}
	return python.Float(d.Float64(i))
}

// setNumber sets an element to a Python number, as NumPy converts it.
func setNumber(d *tiles.Dense, i int, number python.Value) {
	integer := isInteger(d.DType())
	switch n := number.(type) {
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
		if integer && !holds(d.DType(), int64(n)) {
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

// holds reports whether an integer dtype has the value n.
func holds(dtype tiles.DType, n int64) bool {
	spare := 64 - 8*dtype.Size()
	if dtype.Kind() == 'u' {
		return n >= 0 && uint64(n)<<spare>>spare == uint64(n)
	}
	return n<<spare>>spare == n
}
