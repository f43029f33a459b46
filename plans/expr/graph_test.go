package expr_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestErrorsStickWithTheirLine(t *testing.T) {
	bad := waves(3).Add(waves(4))
	for _, a := range []expr.Array{bad.Sum().Exp(), expr.Concatenate(0, waves(2), bad), bad.Split(2, 0)[1], bad.Nonzero()[0]} {
		if err := a.Err(); err != bad.Err() || !errors.Is(err, tiles.ErrValue) || !strings.HasPrefix(err.Error(), "graph_test.go:") { //nolint:errorlint // The very same error.
			t.Errorf("got %v, want %v", err, bad.Err())
		}
	}
	if err := (expr.Array{}).Exp().Err(); err == nil {
		t.Error("the zero Array gives no error")
	}
}

func TestEqualIsStructural(t *testing.T) {
	build := func() []expr.Array {
		x := waves(4, 4)
		picked := x.Index(x.Gt(expr.Int(0)))
		return []expr.Array{
			x, x.T(), x.Sum(0), x.Sum(1), x.Add(expr.Int(1)), x.Add(expr.Int(2)), x.CumSum(0), x.CumSum(1),
			picked, picked.Roll(1, 0), picked.Roll(2, 0), floats(1, 2), floats(1, 3),
			expr.NewRandom(1).Normal(tiles.Float64, 4), expr.NewRandom(2).Normal(tiles.Float64, 4),
			expr.Map(misbehave("a"), tiles.Int8, x), expr.Map(misbehave("b"), tiles.Int8, x),
			expr.Shuffle(x, fold(2), expr.Target{DType: tiles.Float64, Shape: []int{3}}),
			expr.Shuffle(x, fold(3), expr.Target{DType: tiles.Float64, Shape: []int{3}}),
		}
	}
	for i, a := range build() {
		for j, b := range build() {
			if a.Equal(b) != (i == j) || (a.Hash() == b.Hash()) != (i == j) {
				t.Errorf("array %d, %v, and array %d, %v: Equal is %v", i, a, j, b, a.Equal(b))
			}
		}
	}
}

func TestRewritingKeepsTypes(t *testing.T) {
	x := waves(3).Exp()
	checkSame(t, x.Visit(expr.Array.Neg), waves(3).Neg().Exp())
	ravel := func(a expr.Array) expr.Array { return a.ExpandDims(0) }
	for _, a := range []expr.Array{x.Visit(ravel), expr.Rewrite([]expr.Array{x}, ravel)[0]} {
		if !errors.Is(a.Err(), tiles.ErrValue) {
			t.Errorf("a change of shape gives %v, want a ValueError", a)
		}
	}
}

func TestSharedGraphsStaySmall(t *testing.T) {
	x := floats(1, 2)
	for range 200 {
		x = x.Add(x)
	}
	if nodes, lines := len(expr.DAG(x)), strings.Count(expr.Listing(x), "\n"); nodes != 201 || lines != 201 || len(x.String()) > 400 {
		t.Errorf("%d nodes, %d lines, and the summary %v", nodes, lines, x)
	}
}

func TestLazify(t *testing.T) {
	for want, v := range map[string]any{
		"int64() 3":       3,
		"float32() 0.1":   float32(0.1),
		"bool() true":     true,
		"uint8(2,) array": []byte{1, 2},
		"[int64(2,) array, int64(0,) broadcast(0)]": [][]int{{1, 2}, {}},
		`(float64() 1.5, "two")`:                    [2]any{1.5, "two"},
		`{"a": <nil>, "b": [uint64() 7]}`:           map[string]any{"b": []any{uint(7)}, "a": nil},
	} {
		if got := expr.Lazify(v).String(); got != want {
			t.Errorf("Lazify(%#v) is %s, want %s", v, got, want)
		}
	}
	if list := expr.WithArrays(expr.List{expr.Int(1), nil}, nil); expr.Arrays(list)[0].Err() == nil {
		t.Errorf("too few arrays give %v, want an error", list)
	}
}

func TestLoadAndRead(t *testing.T) {
	x, path := waves(5, 3), filepath.Join(t.TempDir(), "x.npz")
	planner, _ := plantest.New(t, plans.Options{})
	if err := planner.Save(t.Context(), path, x, format.SaveOptions{Key: "x"}); err != nil {
		t.Fatal(err)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	checkSame(t, expr.Load(path), x)
	checkSame(t, expr.Read(bytes.NewReader(contents), "x.npz", format.Options{Key: "x"}), x)
	if err := expr.LoadWith(path, format.Options{Key: "y"}).Sum().Err(); !errors.Is(err, format.ErrKey) {
		t.Errorf("a wrong key gives %v", err)
	}
	if err := expr.Load(path + ".npy").Err(); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "graph_test.go:") {
		t.Errorf("a missing file gives %v", err)
	}
}
