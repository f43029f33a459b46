package expr_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestGeometryFollows(t *testing.T) {
	const home = "spacing (2, 3, 4), origin (10, 20, 30) in RAS, axes RAS"
	x := expr.Zeros(tiles.Float64, 4, 4, 4).Add(expr.Arange(tiles.Float64, 0, 4, 1)).
		WithGeometry(format.NewGeometry([4][4]float64{{0: 2, 3: 10}, {1: 3, 3: 20}, {2: 4, 3: 30}, {3: 1}}))
	padded := x.Pad([][2]int{{1, 1}, {0, 0}, {0, 0}}, "edge", expr.Array{})
	series := expr.Stack(-1, x, x)
	for name, tc := range map[string]struct {
		result expr.Array
		want   string
	}{
		"transpose":      {x.Transpose(1, 0, 2), "spacing (3, 2, 4), origin (10, 20, 30) in RAS, axes ARS"},
		"flip":           {x.Flip(0).Mul(x.Max()), "spacing (2, 3, 4), origin (16, 20, 30) in RAS, axes LAS"},
		"pad":            {padded, "spacing (2, 3, 4), origin (8, 20, 30) in RAS, axes RAS"},
		"wide pad":       {x.Pad([][2]int{{9, 0}}, "reflect", expr.Array{}), "spacing (2, 3, 4), origin (-8, -7, -6) in RAS, axes RAS"},
		"plane":          {x.Index(expr.Int(2)), "spacing (3, 4), origin (14, 20, 30) in RAS, axes AS"},
		"stencil":        {padded.Index(expr.Range(2, 6)).Sub(padded.Index(expr.Range(0, 4))), home},
		"roll":           {x.Roll(1, 0), home},
		"stack and mean": {expr.Stack(0, x, x).Mean(0), home},
		"there and back": {x.Ravel().Neg().Reshape(4, 4, 4), home},
		"back, turned":   {x.Reshape(2, 32).Reshape(4, 4, 4).Transpose(1, 0, 2), "spacing (3, 2, 4), origin (10, 20, 30) in RAS, axes ARS"},
		"voxels as rows": {series.Reshape(-1, 2).Mean(1).Reshape(4, 4, 4), home},
		"broadcast":      {x.Mean(2).Add(x), home},
		"flat":           {x.Ravel(), "<nil>"},
		"scalar":         {x.Sum(), "<nil>"},
	} {
		if got := fmt.Sprint(tc.result.Geometry()); got != tc.want || tc.result.Err() != nil {
			t.Errorf("%s: got %s and error %v, want %s", name, got, tc.result.Err(), tc.want)
		}
	}
}

func TestLabelsFollow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.zarr")
	target, err := format.Create(path, tiles.Int16, []int{5, 3, 4}, format.SaveOptions{
		Dims: []string{"t", "y", "x"}, Attrs: map[string]any{"units": "K", "scale_factor": 2},
	})
	if err != nil || target.Commit() != nil {
		t.Fatal(err)
	}
	x, raw := expr.Load(path), expr.LoadWith(path, format.Options{Raw: true})
	for name, tc := range map[string]struct {
		result expr.Array
		want   string
	}{
		"slice":      {x.Index(expr.Int(0)).Transpose(), "{[x y] map[units:K] map[] false}"},
		"mean":       {x.Mean(0), "{[y x] map[units:K] map[] false}"},
		"selection":  {x.Take(expr.Arange(tiles.Int64, 0, 2, 1), 0), "{[t y x] map[units:K] map[] false}"},
		"anomaly":    {x.Mean(0).Sub(x), "{[t y x] map[] map[] false}"},
		"stack":      {expr.Stack(0, x, x), "{[ t y x] map[units:K] map[] false}"},
		"flat":       {x.Reshape(5, 12), "{[] map[units:K] map[] false}"},
		"raw":        {raw.Index(expr.Range(1, 5)), "{[t y x] map[units:K] map[scale_factor:2] true}"},
		"raw sum":    {raw.Add(raw), "{[t y x] map[] map[] true}"},
		"raw, wider": {raw.AsType(tiles.Float32), "{[t y x] map[units:K] map[] false}"},
	} {
		if got := fmt.Sprint(tc.result.Annotation().Labels()); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
