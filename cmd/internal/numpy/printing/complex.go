package printing

import (
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// complexWords lines up the real parts and the imaginary ones apart.
func (o Options) complexWords(d *tiles.Dense) []string {
	re, im := tiles.NewDense(d.DType().Part(), d.Size()), tiles.NewDense(d.DType().Part(), d.Size())
	for i := range d.Size() {
		re.SetFloat64(i, real(d.Complex128(i)))
		im.SetFloat64(i, imag(d.Complex128(i)))
	}
	words := o.floatWords(re)
	o.Sign = "+"
	for i, word := range o.floatWords(im) {
		number := trimRight(word)
		words[i] += number + "j" + word[len(number):]
	}
	return words
}

func complexScalar(z complex128, part tiles.DType) string {
	re, im := strings.TrimSuffix(floatScalar(real(z), part), ".0"), strings.TrimSuffix(floatScalar(imag(z), part), ".0")
	switch {
	case re == "0":
		return im + "j"
	case im[0] != '-':
		im = "+" + im
	}
	return "(" + re + im + "j)"
}
