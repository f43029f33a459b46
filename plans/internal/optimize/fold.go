package optimize

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// foldLimit is the most positions that a node may have and be computed by the planner.
	foldLimit = 256
	// maxKernels bounds the kernels that a folder remembers.
	maxKernels = 1024
)

// isFoldable reports whether n is a small operation, and the given arguments are constants.
func isFoldable(n *graph.Node, args []*graph.Node, limits stage.Limits) bool {
	hinted := n.Tile != nil || n.Cuts != nil || n.Stored || n.Checkpoint
	return len(args) > 0 && !hinted && n.Op.GetCall() == nil && n.Op.GetFileWrite() == nil &&
		graph.Count(n.Space) <= min(foldLimit, max(limits.Tile/8, 1)) &&
		!slices.ContainsFunc(args, func(arg *graph.Node) bool { return !isLeaf(arg) && (!arg.IsView() || !isLeaf(arg.Args[0])) }) &&
		// A repeated scalar is best left as it is.
		(!n.IsView() || args[0].Op.GetLiteral() != nil)
}

// isLeaf reports whether n is a literal or a scalar constant.
func isLeaf(n *graph.Node) bool {
	return n.Op.GetLiteral() != nil || n.Op.GetMap() != nil && len(n.Args) == 0
}

// Known is the value of a scalar constant or a literal, or nil.
func Known(n *graph.Node) *tiles.Dense {
	if n.Op.GetLiteral() == nil && (!n.IsConst() || n.Size() > 1) {
		return nil
	}
	value := tiles.NewDense(n.DType, n.Shape...)
	fill(value, n)
	return value
}

// fill copies a whole leaf.
func fill(into *tiles.Dense, leaf *graph.Node) {
	if leaf.IsConst() {
		copy(into.Bytes(), leaf.Constant().Bytes())
		return
	}
	copy(into.Bytes(), leaf.Op.GetLiteral().GetData())
}

// folder computes operations on constants. A loop repeats the same few with other
// values, so it keeps their kernels, which read the constants as their files.
type folder struct {
	hasher  graph.Hasher
	kernels map[graph.Hash]*tiles.Kernel
	leaves  []*graph.Node
	scratch []byte
}

var folders = sync.Pool{New: func() any { return &folder{kernels: map[graph.Hash]*tiles.Kernel{}} }}

// fold is the value of a foldable node. It is nil if that fails, which leaves the job to report why.
func fold(n *graph.Node) *tiles.Dense {
	f, _ := folders.Get().(*folder)
	defer folders.Put(f)
	kernel := f.kernel(n)
	if kernel == nil {
		return nil
	}
	f.leaves = f.leaves[:0]
	for _, arg := range n.Args {
		if arg.IsView() {
			arg = arg.Args[0]
		}
		f.leaves = append(f.leaves, arg)
	}
	if len(f.scratch) < kernel.ScratchBytes() {
		f.scratch = tiles.NewDense(tiles.Uint8, kernel.ScratchBytes()).Bytes()
	}
	value := tiles.NewDense(n.DType, n.Shape...)
	if kernel.Run(context.Background(), tiles.Task{Outputs: []*tiles.Dense{value}, Scratch: f.scratch, Files: f}) != nil {
		return nil
	}
	return value
}

func (f *folder) kernel(n *graph.Node) *tiles.Kernel {
	outline := f.hasher.Outline(n)
	if kernel := f.kernels[outline]; kernel != nil {
		return kernel
	}
	kernels, err := tiles.Compile(emit.Alone(n))
	if err != nil {
		return nil
	}
	if len(f.kernels) >= maxKernels {
		clear(f.kernels)
	}
	f.kernels[outline] = kernels[0]
	return kernels[0]
}

func (f *folder) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	if leaf := f.leaves[source]; into.Size() == leaf.Size() {
		fill(into, leaf)
	} else {
		whole := tiles.WrapBytes(leaf.DType, leaf.Op.GetLiteral().GetData(), leaf.Shape...)
		tiles.CopyOverlap(into, region, whole, tiles.Whole(leaf.Shape...))
	}
	return nil
}

func (*folder) WriteRegion(int, tiles.Extent, *tiles.Dense) error { return errors.ErrUnsupported }
