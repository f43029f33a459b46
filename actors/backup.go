package actors

import (
	"fmt"
	"io/fs"
	"runtime"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A backup is the driver's copy of a kept array, which takes the place of its
// lineage. To the program that brings it back, it is a source.
type backup struct {
	store env.Store
	name  string
	dtype tiles.DType
	grid  tiles.Grid
	// node makes the array from the backup.
	node *messages.Node
	// small holds an array that is not worth a store.
	small *tiles.Dense
}

func newBackup(store env.Store, made *messages.Node, o *output) *backup {
	b := &backup{store: store, name: fmt.Sprint("backup ", o.kept.handle), dtype: o.dtype, grid: o.grid}
	if o.bytes() <= dag.SmallResultBytes {
		b.small = tiles.NewDense(o.dtype, o.grid.Shape()...)
	}
	b.node = copyNode("read backup", &messages.Op{Kind: &messages.Op_FileRead{FileRead: &messages.FileRead{}}}, made.Outputs[o.ref.Output], made.Site)
	return b
}

// copyNode makes an array of the given layout out of what an op reads, tile by tile.
func copyNode(label string, op *messages.Op, layout *messages.Output, site *messages.Site) *messages.Node {
	read, copied := &messages.Step{Op: op, Dtype: layout.Dtype}, &messages.Output{Dtype: layout.Dtype, Grid: layout.Grid}
	n := &messages.Node{Label: label, Domain: layout.Grid, Steps: []*messages.Step{read}, Outputs: []*messages.Output{copied}, Site: site}
	for i, axis := range layout.Grid.GetAxes() {
		read.Space, copied.Axes = append(read.Space, axis.Size), append(copied.Axes, int32(i))
		n.Block = append(n.Block, max(axis.Size, 1))
	}
	return n
}

func (b *backup) put(index int, tile *tiles.Dense) error {
	if b.small != nil {
		tiles.CopyOverlap(b.small, tiles.Whole(b.grid.Shape()...), tile, b.grid.Extent(index))
		return nil
	}
	return troupe.Retry(func() error {
		return b.store.Put(env.Record{Key: env.Key{Name: b.name, Index: index}, Data: tile.Bytes()})
	})
}

// ReadRegion implements [tiles.Files].
func (b *backup) ReadRegion(_ int, region tiles.Extent, into *tiles.Dense) error {
	if b.small != nil {
		tiles.CopyOverlap(into, region, b.small, tiles.Whole(b.grid.Shape()...))
		return nil
	}
	defer runtime.KeepAlive(b)
	for index := range b.grid.Overlapping(region) {
		at := b.grid.Extent(index)
		tile := tiles.NewDense(b.dtype, at.Shape()...)
		if err := b.store.Get(env.Key{Name: b.name, Index: index}, tile.Bytes()); err != nil {
			return fmt.Errorf("%w, and so is the driver's copy: %w", ErrLost, err)
		}
		tiles.CopyOverlap(into, region, tile, at)
	}
	return nil
}

// WriteRegion implements [tiles.Files].
func (*backup) WriteRegion(int, tiles.Extent, *tiles.Dense) error { return fs.ErrPermission }

// recipe makes the array again, as output 0 of node 0.
func (b *backup) recipe() (*recipe, error) {
	program := &messages.Program{Nodes: []*messages.Node{b.node}}
	kernels, err := tiles.Compile(program)
	return &recipe{program: program, kernels: kernels, files: b}, err
}

// deleteWhenUnreachable frees the store once no lineage leads to the backup.
func (b *backup) deleteWhenUnreachable() {
	if b.small != nil {
		return
	}
	store, keys := b.store, make([]env.Key, b.grid.Len())
	for i := range keys {
		keys[i] = env.Key{Name: b.name, Index: i}
	}
	// A failure only leaves the tiles until the store is removed.
	runtime.AddCleanup(b, func(keys []env.Key) { go store.Delete(keys...) }, keys) //nolint:errcheck // see above
}
