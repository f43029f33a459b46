package expr

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Retile has a stored in tiles of the given shape, in place of those the planner would choose.
func (a Array) Retile(tile ...int) Array {
	tile = slices.Clone(tile)
	return op("retile", tile).on(a, func(x *node) *node { return ops.Retile(x, tile) })
}

// Checkpoint has every tile of a written to the runtime's store once it is computed.
func (a Array) Checkpoint() Array {
	return op("checkpoint").on(a, func(x *node) *node {
		return graph.Hinted("checkpoint", ops.Strong(x), graph.Hints{Checkpoint: true})
	})
}

// TilesLike is the tile that cuts another shape as a is cut: each side is scaled by the ratio of
// the lengths, and rounded up. An array is cut once it comes from Retile, or a runtime keeps it.
func (a Array) TilesLike(shape ...int) ([]int, error) {
	x, err := a.shaped()
	if err != nil {
		return nil, err
	}
	if len(shape) != x.Rank() || slices.ContainsFunc(shape, func(length int) bool { return length < 0 }) {
		return nil, fmt.Errorf("%w: shape %v cannot be cut like shape %v", tiles.ErrValue, shape, x.Shape)
	}
	tile := slices.Clone(x.Tile)
	if x.Kept != nil {
		grid, err := tiles.GridOf(x.Kept.Grid)
		if err != nil {
			return nil, err
		}
		if grid.Len() > 0 {
			tile = grid.Extent(0).Shape()
		}
	}
	if len(tile) != x.Rank() || slices.Contains(tile, 0) {
		return nil, fmt.Errorf("%w: the array is not cut into tiles yet; Retile it or force it first", tiles.ErrValue)
	}
	for axis, length := range shape {
		side := big.NewInt(int64(tile[axis]))
		side.Mul(side, big.NewInt(int64(length))).Add(side, big.NewInt(int64(x.Shape[axis]-1)))
		tile[axis] = max(int(side.Quo(side, big.NewInt(int64(x.Shape[axis]))).Int64()), 1)
	}
	return tile, nil
}

// tiling is how an array is cut for a user's function.
type tiling struct {
	shape []int
	dtype tiles.DType
	// chosen is the user's tile, or nil.
	chosen []int
}

func tilingOf(x *node) tiling {
	t := tiling{shape: x.Shape, dtype: x.DType}
	if !slices.Contains(x.Tile, 0) {
		t.chosen = x.Tile
	}
	return t
}

// tile is the user's choice, or else as much of the last axes as fits.
func (t tiling) tile(e graph.Expander) []int {
	if t.chosen != nil {
		return slices.Clone(t.chosen)
	}
	tile, room := make([]int, len(t.shape)), e.TileBytes()/t.dtype.Size()
	for axis, length := range slices.Backward(t.shape) {
		tile[axis] = max(min(length, room), 1)
		room /= tile[axis]
	}
	return tile
}

// exactly has a function called once for each tile of the given shape.
func exactly(tile []int) graph.Hints { return graph.Hints{Tile: tile, Align: tile, Stored: true} }
