package function

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/neural"
)

// An array of panels is [panels, length], or [matrices, panels, length], and is never cut along its last axis.

func lastOf(values []int) int { return values[len(values)-1] }

// checkPanels refuses an array that cannot hold panels of a depth.
func (s Spec) checkPanels(panels Array, depth int) error {
	if rank := len(panels.Shape); rank < 2 || rank > 3 || lastOf(panels.Shape) != neural.PanelLength(panels.DType, depth) ||
		!slices.Contains([]nd.DType{nd.Float32, nd.Float16, neural.BFloat16, nd.Int8}, panels.DType) {
		return fmt.Errorf("function %q: %v%v is not panels of depth %d", s.Call.GetName(), panels.DType, panels.Shape, depth)
	}
	return nil
}

// matrixOf is matrix i of a stack, or the view itself if it has two axes.
func matrixOf(v nd.View, i int) nd.View {
	if len(v.Shape) == 3 {
		v.Offset, v.Shape, v.Strides = v.Offset+i*v.Strides[0], v.Shape[1:], v.Strides[1:]
	}
	return v
}

func matricesIn(v nd.View) int { return nd.Count(v.Shape[:len(v.Shape)-2]) }

func panelsOf(matrix nd.View, depth int) neural.Panels {
	size := matrix.DType.Size()
	return neural.Panels{DType: matrix.DType, Data: matrix.Data[matrix.Offset*size:], Count: matrix.Shape[0], Pitch: matrix.Strides[0] * size, Depth: depth}
}

// bindPack holds matrices as panels.
func bindPack(spec Spec) (Func, error) {
	if err := spec.check(1, 0); err != nil {
		return Func{}, err
	}
	from, depth := spec.Args[0].DType, lastOf(spec.Args[0].Shape)
	return Func{
		Scratch: func(*Block) int { return neural.PanelRows * depth * from.Size() },
		Run: func(b *Block) error {
			for i := range matricesIn(b.Out) {
				rows, panels := matrixOf(b.Args[0], i), panelsOf(matrixOf(b.Out, i), depth)
				for p := range panels.Count {
					part := rows
					part.Offset += p * neural.PanelRows * rows.Strides[0]
					part.Shape = []int{min(rows.Shape[0]-p*neural.PanelRows, neural.PanelRows), depth}
					neural.Pack(panels.DType, panels.Data[p*panels.Pitch:][:panels.Pitch], adjacent(part, b.Scratch).Bytes(), part.Shape[0], depth)
				}
			}
			return nil
		},
	}, spec.checkPanels(spec.Out, depth)
}

// adjacent is v itself if it is packed, and else a copy in room.
func adjacent(v nd.View, room []byte) nd.View {
	if v.IsPacked() {
		return v
	}
	packed := nd.Packed(v.DType, room, v.Shape...)
	nd.Copy(packed, v)
	return packed
}

// bindUnpack widens panels to float32 matrices.
func bindUnpack(spec Spec) (Func, error) {
	if err := spec.check(1, 0); err != nil {
		return Func{}, err
	}
	depth, axis := lastOf(spec.Out.Shape), len(spec.Out.Shape)-2
	return Func{Run: func(b *Block) error {
		out := nd.As[float32](b.Out.Bytes())
		for i := range matricesIn(b.Out) {
			panels := panelsOf(matrixOf(b.Args[0], i), depth)
			for row := b.At[axis]; row < b.At[axis]+b.Out.Shape[axis]; row, out = row+1, out[depth:] {
				panel := row/neural.PanelRows - b.ArgsAt[0][axis]
				neural.Unpack(panels.DType, out[:depth], panels.Data[panel*panels.Pitch:], row%neural.PanelRows)
			}
		}
		return nil
	}}, spec.checkPanels(spec.Args[0], depth)
}

// bindLookup fetches a row of a matrix's panels for each id. Its integers are the id of the
// first row, and the number of rows. Other ids give zeros.
func bindLookup(spec Spec) (Func, error) {
	if err := spec.check(2, 2); err != nil {
		return Func{}, err
	}
	first, rows, depth, table := spec.param(0), spec.param(1), lastOf(spec.Out.Shape), spec.Args[0]
	return Func{
		Scratch: func(b *Block) int { return b.Args[1].Len() * nd.Int64.Size() },
		Run: func(b *Block) (failed error) {
			out := nd.As[float32](b.Out.Bytes())
			clear(out)
			for i, id := range nd.As[int64](adjacent(b.Args[1], b.Scratch).Bytes()) {
				row := int(id) - first
				if row < 0 || row >= rows {
					continue
				}
				panel, err := b.Fetch(0, []int{row / neural.PanelRows, 0}, []int{row/neural.PanelRows + 1, table.Shape[1]})
				// It goes on, so that all the missing tiles are asked for at once.
				if failed = cmp.Or(failed, err); failed == nil {
					neural.Unpack(table.DType, out[i*depth:][:depth], panel.Bytes(), row%neural.PanelRows)
				}
			}
			return failed
		},
	}, spec.checkPanels(table, depth)
}
