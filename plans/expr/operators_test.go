package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func glom(t *testing.T, options plans.Options, a expr.Array) *tiles.Dense {
	t.Helper()
	d, err := plantest.Glom(t, options, a)
	if err != nil {
		t.Fatalf("%v, with tiles of %d bytes: %v", a, options.Tile, err)
	}
	return d
}

func checkSame(t *testing.T, got, want expr.Array) {
	t.Helper()
	values := glom(t, plans.Options{}, want)
	for _, options := range tilings() {
		if problem := difference(glom(t, options, got), values); problem != "" {
			t.Errorf("%v, with tiles of %d bytes: %s", got, options.Tile, problem)
		}
	}
}

func box(bounds ...int) tiles.Extent {
	return tiles.Extent{Lo: bounds[:len(bounds)/2], Hi: bounds[len(bounds)/2:]}
}

var (
	errRefused = errors.New("refused")

	larger = expr.RegisterCombiner("test.larger", "1", func(old, update float64) float64 { return max(old, update) })
	latter = expr.RegisterCombiner("test.latter", "1", func(_, update float64) float64 { return update })
	broken = expr.RegisterCombiner("test.broken", "1", func(_, _ float64) float64 { panic("cannot merge") })

	// lastElement reduces a whole tile.
	lastElement = expr.Register("test.last", "1", func(t *expr.Task) error {
		t.Out.SetFloat64(0, t.Args[0].Float64(t.Args[0].Size()-1))
		return nil
	})
	columnSums = expr.Register("test.column-sums", "1", func(t *expr.Task) error {
		sums := tiles.Values[float64](t.Out)
		for i, v := range tiles.Values[float64](t.Args[0]) {
			sums[i%len(sums)] += v
		}
		return nil
	})
	// fold emits each element of a vector at its index modulo a length.
	fold = expr.RegisterWith("test.fold", "1", func(t *expr.Task, length int) error {
		for i, v := range tiles.Values[float64](t.Args[0]) {
			at := (t.ArgsAt[0].Lo[0] + i) % length
			if err := t.Emit(box(at, at+1), tiles.Wrap([]float64{v}, 1)); err != nil {
				return err
			}
		}
		return nil
	})
	// swapHalves fills each tile of a vector from the other half.
	swapHalves = expr.RegisterWith("test.swap", "1", func(t *expr.Task, half int) error {
		at := t.ArgsAt[0]
		from := (at.Lo[0] + half) % (2 * half)
		data, err := t.Fetch(box(from, from+at.Size()))
		if err != nil {
			return err
		}
		return t.Emit(at, data)
	})
	// inPlace emits a task's first region where it lies.
	inPlace = expr.Register("test.in-place", "1", func(t *expr.Task) error { return t.Emit(t.ArgsAt[0], t.Args[0]) })

	misbehave = expr.RegisterWith("test.misbehave", "2", func(t *expr.Task, how string) error {
		switch how {
		case "error":
			return errRefused
		case "panic":
			panic("out of ideas")
		case "shape":
			t.Out = tiles.NewDense(tiles.Int8, 1)
		case "emit":
			_ = t.Emit(box(99, 100), tiles.NewDense(tiles.Float64, 1))
		case "fetch":
			_, err := t.Fetch(box(0, 99))
			return err
		}
		return nil
	})
)

func waves(shape ...int) expr.Array { return expr.Apply("sin", expr.Count(tiles.Float64, shape...)) }

func TestMapBroadcasts(t *testing.T) {
	x, y := waves(5, 1, 3), waves(4, 1)
	checkSame(t, expr.Map(larger, tiles.Float64, x.Neg(), y).Sum(0), x.Neg().Maximum(y).Sum(0))
	checkSame(t, expr.Map(larger, tiles.Float64, x.Index(x.Gt(expr.Int(0))), expr.Float(0.5)), x.Index(x.Gt(expr.Int(0))).Maximum(expr.Float(0.5)))
	checkSame(t, expr.Map(larger, tiles.Float64, waves(0, 3), x), waves(5, 0, 3))
}

func TestReduceTiles(t *testing.T) {
	x := waves(13, 5)
	checkSame(t, x.ReduceTiles(expr.Reducer{Local: columnSums, Combine: sum}, 0), x.Sum(0))
	checkSame(t, x.Retile(2, 3).ReduceTiles(expr.Reducer{Local: lastElement, Combine: latter}), x.Index(expr.Int(-1), expr.Int(-1)))
}

func TestShuffle(t *testing.T) {
	x := waves(42).Sub(expr.Int(2))
	into := func(combine, reduce expr.Func) expr.Target {
		return expr.Target{DType: tiles.Float64, Shape: []int{9}, Combine: combine, Reduce: reduce}
	}
	padded := func(a expr.Array) expr.Array { return a.Pad([][2]int{{0, 2}}, "constant", expr.Array{}) }
	rows := x.Reshape(6, 7)
	checkSame(t, expr.Shuffle(x, fold(7), into(sum, sum)), padded(rows.Sum(0)))
	checkSame(t, expr.Shuffle(x, fold(7), into(expr.Func{}, larger)), padded(rows.Max(0)))
	checkSame(t, expr.Shuffle(x, fold(7), into(expr.Func{}, expr.Func{})), padded(rows.Index(expr.Int(-1))))
	checkSame(t, expr.Shuffle(x.Retile(14), fold(7), into(sum, expr.Func{})), padded(rows.Index(expr.Range(4, 6)).Sum(0)))
	checkSame(t, expr.Shuffle(waves(0), fold(7), into(sum, sum)), expr.Zeros(tiles.Float64, 9))
	checkSame(t, expr.Shuffle(x.Retile(3), swapHalves(21), expr.Target{DType: tiles.Float64, Shape: []int{42}, Tile: []int{5}}), x.Roll(21, 0))
}

func TestOuterProduct(t *testing.T) {
	a, b := waves(11), waves(6).Exp()
	checkSame(t, expr.OuterProduct(a, b, distances, expr.Target{DType: tiles.Float64, Shape: []int{11, 6}}), a.ExpandDims(1).Sub(b).Abs())
}

func TestLoopOverOverlappingRegions(t *testing.T) {
	x, target := waves(9, 4), expr.Target{DType: tiles.Float64, Shape: []int{9, 4}, Reduce: sum}
	for name, first := range map[string][]int{"regular": {0, 2, 4, 6}, "descending": {5, 4, 3, 2}, "irregular": {4, 0, 5, 5}} {
		t.Run(name, func(t *testing.T) {
			want := expr.Zeros(tiles.Float64, 9, 4)
			for _, row := range first {
				want = want.Update("add", x.Index(expr.Range(row, row+4), expr.Range(1, 3)), expr.Range(row, row+4), expr.Range(1, 3))
			}
			checkSame(t, expr.Loop(box(10, 14), []expr.Array{x}, func(index []int) []tiles.Extent {
				row := first[index[0]-10]
				return []tiles.Extent{box(row, 1, min(row+4, 9), 3)}
			}, inPlace, target), want)
		})
	}
}

var positives = expr.Primitive{Args: []string{"x"}, Func: expr.Register("test.positives", "1", func(t *expr.Task) error {
	kept := slices.DeleteFunc(slices.Clone(tiles.Values[float64](t.Arg("x"))), func(v float64) bool { return v <= 0 })
	t.Out = tiles.Wrap(kept, len(kept))
	return nil
})}

func TestPrimitiveWithoutShape(t *testing.T) {
	x := waves(6, 5)
	if _, err := positives.Apply(x).Shape(); !errors.Is(err, expr.ErrNotShapeable) {
		t.Errorf("Shape gives %v, want ErrNotShapeable", err)
	}
	checkSame(t, positives.Apply(x).Log(), x.Index(x.Gt(expr.Int(0))).Log())
	checkSame(t, positives.Apply(waves(0)), waves(0))
}

func TestFailuresNameTheirCause(t *testing.T) {
	x, target := waves(8).Retile(8), expr.Target{DType: tiles.Float64, Shape: []int{8}}
	withHidden := expr.RegisterWith("test.hidden", t.TempDir(), func(*expr.Task, struct{ hidden int }) error { return nil })
	for _, tc := range []struct {
		array expr.Array
		class error
		want  string
	}{
		{expr.Map(misbehave("error"), tiles.Int8, x), errRefused, `function "test.misbehave" version "2" on tile [0:8]`},
		{expr.Map(misbehave("panic"), tiles.Int8, x), nil, `"test.misbehave" version "2" on tile [0:8]: panic: out of ideas`},
		{expr.Map(misbehave("shape"), tiles.Int8, x), tiles.ErrValue, "gave int8[1] where int8[8] is expected"},
		{expr.Map(misbehave("emit"), tiles.Int8, x), nil, "only the function of a Shuffle"},
		{expr.Map(expr.Func{}, tiles.Int8, x), tiles.ErrValue, "the zero Func"},
		{expr.Map(withHidden(struct{ hidden int }{1}), tiles.Int8, x), tiles.ErrType, "use exported fields"},
		{expr.Shuffle(x, misbehave("emit"), target), tiles.ErrIndex, "reading [[0:8]]: IndexError: the update from [99] to [100]"},
		{expr.Shuffle(x, misbehave("panic"), target), nil, "reading [[0:8]]: panic: out of ideas"},
		{expr.Shuffle(x, misbehave("fetch"), target), tiles.ErrIndex, "outside shape [8]"},
		{expr.Shuffle(x, inPlace, expr.Target{DType: tiles.Int8, Shape: []int{8}}), tiles.ErrType, "the target is int8"},
		{expr.Shuffle(x, fold(2), expr.Target{DType: tiles.Float64, Shape: []int{2}, Combine: broken}), nil, `"test.broken" version "1": panic`},
		{expr.Shuffle(x, fold(2), expr.Target{DType: tiles.Float64, Shape: []int{2}, Reduce: broken}), nil, `"test.broken" version "1" on tile`},
		{expr.Loop(box(0, 2), []expr.Array{x}, func([]int) []tiles.Extent { return []tiles.Extent{box(0, 9)} }, inPlace, target), tiles.ErrIndex, "outside source 0"},
		{waves(0).ReduceTiles(expr.Reducer{Local: lastElement, Combine: latter}), tiles.ErrValue, "zero-size array"},
		{positives.Apply(x, x), tiles.ErrType, `takes the arguments ["x"]`},
		{expr.Primitive{Func: misbehave("")}.Apply(), tiles.ErrValue, "left Out nil"},
	} {
		_, err := plantest.Glom(t, plans.Options{}, tc.array)
		if err == nil || (tc.class != nil && !errors.Is(err, tc.class)) ||
			!strings.Contains(err.Error(), tc.want) || !strings.HasPrefix(err.Error(), "operators_test.go:") {
			t.Errorf("got %v, want a placed %v with %q", err, tc.class, tc.want)
		}
	}
}

func TestTilesLike(t *testing.T) {
	if tile, err := waves(10, 9).Retile(4, 9).TilesLike(5, 2); err != nil || !slices.Equal(tile, []int{2, 2}) {
		t.Errorf("got %v, %v, want [2 2]", tile, err)
	}
	planner, _ := plantest.New(t, plans.Options{Tile: 80})
	kept, err := planner.Force(t.Context(), waves(100))
	if err != nil {
		t.Fatal(err)
	}
	own, _ := kept[0].TilesLike(100)
	if tile, err := kept[0].TilesLike(300); err != nil || tile[0] != 3*own[0] || own[0] > 10 {
		t.Errorf("a kept array in tiles of %v gives %v, %v", own, tile, err)
	}
	if _, err := waves(10).TilesLike(5); !errors.Is(err, tiles.ErrValue) {
		t.Errorf("an array that is not cut gives %v, want a ValueError", err)
	}
}
