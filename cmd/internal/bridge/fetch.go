package bridge

import (
	"slices"
	"sync"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// fetch sends the elements of the operands. Large ones go tile by tile, so that only Python has them whole.
func (x *exchange) fetch() {
	const gathered = 16 << 20
	out := &regionBatch{link: x.link}
	arrays, bytes := make([]*ndarray.Array, len(x.operands)), 0
	for i, o := range x.operands {
		arrays[i], bytes = o.array, bytes+o.array.Size()*o.array.DType().Size()
	}
	if bytes <= gathered {
		for i, d := range x.values(arrays) {
			ndarray.Check(out.add(i, tiles.Whole(d.Shape()...), d))
		}
		ndarray.Check(out.flush())
		return
	}
	wanted, targets := make([]expr.Array, len(arrays)), make([]*format.Target, len(arrays))
	for i, a := range arrays {
		wanted[i] = a.Snapshot()
		targets[i] = format.Through(a.DType(), a.Shape(), func(at tiles.Extent, data *tiles.Dense) error { return out.add(i, at, data) })
	}
	x.guest.Space().Anticipate(wanted...)
	x.makeRoom()
	ndarray.Check(x.Engine.Write(x.th.Context(), targets, wanted))
	ndarray.Check(out.flush())
}

// A regionBatch joins the small regions that tasks write, since each frame wakes Python.
type regionBatch struct {
	link    *link
	adding  sync.Mutex
	regions []region
	data    []byte
}

func (b *regionBatch) add(array int, at tiles.Extent, data *tiles.Dense) error {
	r := region{array, slices.Clone(at.Lo), slices.Clone(at.Hi)}
	if len(data.Bytes()) >= slotBytes {
		return b.link.send(&reply{Regions: []region{r}}, data.Bytes())
	}
	b.adding.Lock()
	defer b.adding.Unlock()
	if len(b.data)+len(data.Bytes()) > slotBytes {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.regions, b.data = append(b.regions, r), append(b.data, data.Bytes()...)
	return nil
}

func (b *regionBatch) flush() error {
	regions, data := b.regions, b.data
	if b.regions, b.data = regions[:0], data[:0]; len(regions) == 0 {
		return nil
	}
	return b.link.send(&reply{Regions: regions}, data)
}
