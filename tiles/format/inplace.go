package format

import (
	"fmt"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// WithinZarr is a target for a box of a Zarr array that exists, from an origin on. The box must be made of whole
// chunks, and those compressed with zstd alone. It writes in place, and needs no Commit.
//
// Seam: for the Python package, since xarray writes an array's metadata itself.
func WithinZarr(dir string, dtype tiles.DType, origin, shape []int) (*Target, error) {
	u, err := zarr.Update(dir)
	if err == nil && (u.DType != dtype || len(u.Shape) != len(shape) || len(origin) != len(shape)) {
		err = fmt.Errorf("%w: %v%s is no part of its %v%s", tiles.ErrValue, dtype, raw.Tuple(shape), u.DType, raw.Tuple(u.Shape))
	}
	if err != nil {
		return nil, failure("save", dir, err)
	}
	chunk, _ := u.Chunks()
	return inPlace(dir, dtype, shape, chunk, func(region tiles.Extent, data *tiles.Dense) error {
		moved := tiles.Extent{Lo: slices.Clone(region.Lo), Hi: slices.Clone(region.Hi)}
		for axis, at := range origin {
			moved.Lo[axis], moved.Hi[axis] = moved.Lo[axis]+at, moved.Hi[axis]+at
		}
		return u.Write(moved, data)
	}), nil
}

// inPlace is a target whose write is given only whole chunks. A cluster's worker sends them in pieces, some perhaps twice.
func inPlace(name string, dtype tiles.DType, shape, chunk []int, write func(tiles.Extent, *tiles.Dense) error) *Target {
	a := &chunkAssembler{grid: tiles.NewGrid(shape, chunk), write: write, partial: map[int]*partialChunk{}}
	t := Through(dtype, shape, a.add)
	t.name, t.chunk = name, chunk
	return t
}

type chunkAssembler struct {
	grid  tiles.Grid
	write func(tiles.Extent, *tiles.Dense) error

	mu      sync.Mutex
	partial map[int]*partialChunk
}

// partialChunk has some pieces of a chunk. Any two are the same or do not meet.
type partialChunk struct {
	data    *tiles.Dense
	pieces  map[string]bool
	missing int
}

func (a *chunkAssembler) add(region tiles.Extent, data *tiles.Dense) error {
	covered := 0
	for index := range a.grid.Overlapping(region) {
		covered += a.grid.Extent(index).Size()
	}
	if covered == region.Size() {
		return a.write(region, data)
	}
	for index := range a.grid.Overlapping(region) {
		if whole := a.addTo(index, region, data); whole != nil {
			if err := a.write(a.grid.Extent(index), whole); err != nil {
				return err
			}
		}
	}
	return nil
}

// addTo returns the chunk once it is whole.
func (a *chunkAssembler) addTo(index int, region tiles.Extent, data *tiles.Dense) *tiles.Dense {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, c := a.grid.Extent(index), a.partial[index]
	if c == nil {
		c = &partialChunk{data: tiles.NewDense(data.DType(), at.Shape()...), pieces: map[string]bool{}, missing: at.Size()}
		a.partial[index] = c
	}
	if piece := at.Intersect(region); !c.pieces[piece.String()] {
		c.pieces[piece.String()], c.missing = true, c.missing-piece.Size()
		tiles.CopyOverlap(c.data, at, data, region)
	}
	if c.missing > 0 {
		return nil
	}
	delete(a.partial, index)
	return c.data
}
