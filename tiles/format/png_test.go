package format_test

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// pixels saves an array as PNG, and decodes it into bytes of the same shape.
func pixels(t *testing.T, d *tiles.Dense) *tiles.Dense {
	var file bytes.Buffer
	target := must(format.Encode(&file, "a.png", d.DType(), d.Shape(), format.SaveOptions{}))
	writeTiles(t, target, d, []int{2, 3, 2}[:len(d.Shape())])
	check(target.Commit())
	picture, channels := must(png.Decode(&file)), append(d.Shape(), 1)[2]
	var levels []uint8
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			c := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
			levels = append(levels, []uint8{c.R, c.G, c.B, c.A}[:channels]...)
		}
	}
	return tiles.Wrap(levels, d.Shape()...)
}

func TestPNGRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for i := range trials() {
		d := tiles.NewDense(tiles.Uint8, append(randomLengths(r, 2, 1, 9), [][]int{nil, {1}, {3}, {4}}[i%4]...)...)
		for i := range d.Bytes() {
			d.Bytes()[i] = byte(r.Uint32())
		}
		wantSame(t, pixels(t, d), d)
	}
}

func TestPNGLevels(t *testing.T) {
	for _, tc := range []struct {
		d    *tiles.Dense
		want []uint8
	}{
		{tiles.Wrap([]bool{false, true}, 1, 2), []uint8{0, 255}},
		{tiles.Wrap([]float64{-1, 0, 4, math.NaN(), math.Inf(1)}, 1, 5), []uint8{0, 51, 255, 0, 255}},
		{tiles.Wrap([]float32{0.2, 0.4, 0.6}, 1, 1, 3), []uint8{51, 102, 153}},
		{tiles.Wrap([]int64{10, 20, 30}, 1, 1, 3), []uint8{10, 20, 30}},
		{tiles.Wrap([]int64{0, 200, 1000}, 1, 1, 3), []uint8{0, 51, 255}},
	} {
		wantSame(t, pixels(t, tc.d), tiles.Wrap(tc.want, tc.d.Shape()...))
	}
}
