package ndimage_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func random(shape ...int) expr.Array { return expr.NewRandom(1).Uniform(tiles.Float64, shape...) }

func glom(t *testing.T, options plans.Options, a expr.Array) *tiles.Dense {
	t.Helper()
	values, err := plantest.Glom(t, options, a)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// The values are compared with SciPy's in the tests of the script modules.
func TestTilingChangesNoBit(t *testing.T) {
	image, none := random(41, 37), expr.Array{}
	mask := image.Gt(expr.Float(0.42))
	labels, _ := mask.Label(none)
	diagonal, _ := random(20, 7, 6).Gt(expr.Float(0.85)).Label(expr.Structure(3, 3))
	arrays := map[string]expr.Array{
		"label": labels, "label in 3-D": diagonal, "holes": mask.FillHoles(expr.MorphologyOptions{}), "distances": mask.Distances(1, 0.3),
		"winograd": random(2, 8, 9, 7).Stencil(random(3, 8, 3, 3), 1, "same"),
		"strided":  random(2, 2, 9, 7).Stencil(random(3, 2, 4, 2), 3, "same"),
		"maxpool":  random(2, 2, 9, 7).MaxPool(3, 2),
	}
	for _, mode := range []string{"reflect", "constant", "nearest", "mirror", "wrap"} {
		opts := expr.FilterOptions{Modes: []string{mode}, Origins: []int{-2, 1}, Fill: 0.5}
		arrays["correlate "+mode] = image.CorrelateFilter(random(5, 4), opts)
		arrays["uniform "+mode] = image.UniformFilter([]int{7, 50}, opts)
		arrays["rank "+mode] = image.RankFilter(random(4, 3).Gt(expr.Float(0.3)), 2, opts)
	}
	for name, a := range arrays {
		want := glom(t, plans.Options{}, a)
		for _, tile := range []int64{56, 600} {
			if !bytes.Equal(glom(t, plans.Options{Tile: tile}, a).Bytes(), want.Bytes()) {
				t.Errorf("%s differs in tiles of %d bytes", name, tile)
			}
		}
	}
}

func TestLayers(t *testing.T) {
	image := expr.Arange(tiles.Int64, 1, 10, 1).Reshape(1, 1, 3, 3)
	corners := expr.FromDense(tiles.Wrap([]int64{1, 0, 0, 10}, 1, 1, 2, 2))
	for name, tc := range map[string]struct {
		a    expr.Array
		want []int64
	}{
		"valid":                       {image.Stencil(corners, 1, "valid"), []int64{51, 62, 84, 95}},
		"same pads the far edge":      {image.Stencil(corners, 2, "same"), []int64{51, 3, 7, 9}},
		"pooling clips the far edges": {image.MaxPool(2, 2), []int64{5, 6, 8, 9}},
	} {
		if got := tiles.Values[int64](glom(t, plans.Options{Tile: 16}, tc.a)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestBadArguments(t *testing.T) {
	image, images := random(4, 4), random(1, 2, 4, 4)
	lopsided, _ := image.Label(random(3, 3).Gt(expr.Float(0.5)))
	blinking := expr.MorphologyOptions{Structure: expr.FromDense(tiles.Wrap([]bool{true, false, true}, 3)), Iterations: -1}
	for name, a := range map[string]expr.Array{
		"unknown mode":        image.UniformFilter([]int{3}, expr.FilterOptions{Modes: []string{"edge"}}),
		"negative size":       image.UniformFilter([]int{-3}, expr.FilterOptions{}),
		"huge size":           image.UniformFilter([]int{1 << 30}, expr.FilterOptions{}),
		"huge order":          image.GaussianFilter(expr.Gaussian{Sigmas: []float64{1}, Orders: []int{1 << 30}}, expr.FilterOptions{}),
		"huge iterations":     image.Erode(expr.MorphologyOptions{Iterations: 1 << 30}),
		"too many sigmas":     image.GaussianFilter(expr.Gaussian{Sigmas: []float64{1, 1, 1}}, expr.FilterOptions{}),
		"rank of weights":     image.CorrelateFilter(random(3), expr.FilterOptions{}),
		"lopsided structure":  lopsided,
		"endless morphology":  expr.FromDense(tiles.Wrap([]bool{true, false}, 2)).Dilate(blinking),
		"unknown statistic":   image.Measure("mode", expr.Array{}, expr.Array{}),
		"channels of filters": images.Stencil(random(1, 3, 2, 2), 1, "same"),
		"filter too large":    images.Stencil(random(1, 2, 5, 2), 1, "valid"),
		"no stride":           images.MaxPool(2, 0),
	} {
		if _, err := plantest.Glom(t, plans.Options{}, a); !errors.Is(err, tiles.ErrValue) {
			t.Errorf("%s: got %v, want a ValueError", name, err)
		}
	}
}
