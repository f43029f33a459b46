package plans_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestAMaskTakesItsValuesInOrderUnderAnyTiling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 120 {
		shape := []int{1 + random.IntN(40), 1 + random.IntN(9), 1 + random.IntN(4)}[:1+random.IntN(3)]
		first := random.IntN(len(shape))
		end := first + 1 + random.IntN(len(shape)-first)
		before, picked, after := tiles.Whole(shape[:first]...).Size(), tiles.Whole(shape[first:end]...).Size(), tiles.Whole(shape[end:]...).Size()
		flags, share, idle, count := make([]bool, picked), random.Float64()*1.2, random.IntN(picked), 0
		for i := idle; i < picked; i++ {
			if flags[i] = random.Float64() < share; flags[i] {
				count++
			}
		}
		want, next := make([]int64, before*picked*after), int64(0)
		for i := range want {
			if want[i] = int64(-i); flags[i/after%picked] {
				want[i], next = next, next+1
			}
		}
		x := expr.Count(tiles.Int64, len(want)).Neg().Reshape(shape...)
		values := expr.Count(tiles.Int64, int(next)).Reshape(slices.Concat(shape[:first], []int{count}, shape[end:])...)
		items := append(slices.Repeat([]expr.Index{expr.Whole()}, first), expr.FromDense(tiles.Wrap(flags, shape[first:end]...)))
		tile := int64(32) << random.IntN(7)
		planner, _ := plantest.New(t, plans.Options{Tile: tile})
		got, err := planner.Glom(t.Context(), x.Set(values, items...))
		if err != nil || !slices.Equal(tiles.Values[int64](got[0]), want) {
			t.Fatalf("a mask on axes %d up to %d of %v, in tiles of %d B, gives %v, %v", first, end, shape, tile, got, err)
		}
	}
}

func TestSettingByAMaskIsOnePass(t *testing.T) {
	planner, x, _, nodes := keptSquare(t)
	got := glom(t, planner, x.Set(expr.Count(tiles.Float64, side*side/3).Sub(expr.Int(7)), x.Mod(expr.Int(3)).Eq(expr.Int(0))))
	for _, node := range *nodes {
		if label := node.GetLabel(); got[0] != -7 || strings.Contains(label, "reshape") || strings.Contains(label, "scan") {
			t.Errorf("got %v after a node %q", got, label)
		}
	}
}

func TestATableThatIsOftenPickedFromIsJoined(t *testing.T) {
	const length = 100_000
	planner, _, _, nodes := keptSquare(t)
	table, err := planner.Force(t.Context(), expr.Count(tiles.Int64, length).Neg())
	if err != nil {
		t.Fatal(err)
	}
	for picks, joined := range map[int]bool{length / 2: false, 3 * length: true} {
		positions := expr.Count(tiles.Int64, picks).Mul(expr.Int(7919)).Mod(expr.Int(length))
		wrong := glom(t, planner, table[0].Index(positions).Add(positions).Any())[0]
		if label := (*nodes)[0].GetLabel(); wrong != 0 || strings.Contains(label, "joined") != joined {
			t.Errorf("%d picks begin with the node %q, and a wrong one is there: %v", picks, label, wrong)
		}
	}
}
