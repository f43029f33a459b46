package printing

import (
	"math"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// Scalar is the str of element i of d.
func Scalar(d *tiles.Dense, i int) string {
	switch d.DType().Kind() {
	case 'b':
		if d.Int64(i) != 0 {
			return "True"
		}
		return "False"
	case 'i':
		return strconv.FormatInt(d.Int64(i), 10)
	case 'c':
		return complexScalar(d.Complex128(i), d.DType().Part())
	case 'M', 'm':
		return tiles.FormatTime(d.Int64(i), d.DType())
	case 'u':
		return strconv.FormatUint(uint64(d.Int64(i)), 10)
	}
	return floatScalar(d.Float64(i), d.DType())
}

// ScalarRepr is the repr of element i of d.
func ScalarRepr(d *tiles.Dense, i int) string {
	if d.DType() == tiles.Bool {
		return "np." + Scalar(d, i) + "_"
	}
	if d.DType().IsTime() {
		return timeRepr(d.Int64(i), d.DType())
	}
	return "np." + d.DType().String() + "(" + strings.Trim(Scalar(d, i), "()") + ")"
}

func floatScalar(f float64, dtype tiles.DType) string {
	if !isFinite(f) {
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	}
	if size := math.Abs(f); f != 0 && (size < 1e-4 || size >= positionalLimit(dtype)) {
		return shortest(f, 'e', dtype)
	}
	text := shortest(f, 'f', dtype)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// positionalLimit is where a scalar starts to be written with an exponent.
func positionalLimit(dtype tiles.DType) float64 {
	switch dtype {
	case tiles.Float16:
		return 1e3
	case tiles.Float32:
		return 1e6
	}
	return 1e16
}

// shortest writes the fewest digits that tell f from its neighbours in dtype. The notation is 'e' or 'f'.
func shortest(f float64, notation byte, dtype tiles.DType) string {
	if dtype == tiles.Float16 {
		return strconv.FormatFloat(shortestHalf(f), notation, -1, 64)
	}
	return strconv.FormatFloat(f, notation, -1, 8*dtype.Size())
}

// shortestHalf is the decimal number with the fewest digits that rounds to the float16 f.
func shortestHalf(f float64) float64 {
	for digits := 0; ; digits++ {
		text := strconv.FormatFloat(f, 'e', digits, 64)
		_, power, _ := strings.Cut(text, "e")
		exponent, _ := strconv.Atoi(power)
		nearest, _ := strconv.ParseFloat(text, 64)
		// Above a power of two the gap is wider, so the next decimal up may fit where the nearest does not.
		above := nearest + math.Copysign(math.Pow10(exponent-digits), f)
		above, _ = strconv.ParseFloat(strconv.FormatFloat(above, 'e', digits, 64), 64)
		for _, decimal := range [...]float64{nearest, above} {
			if rounded(decimal, tiles.Float16) == f {
				return decimal
			}
		}
	}
}

// rounded is the value of dtype that is nearest to f.
func rounded(f float64, dtype tiles.DType) float64 {
	d := tiles.NewDense(dtype)
	d.SetFloat64(0, f)
	return d.Float64(0)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
