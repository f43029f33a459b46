package function

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/label"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A mask is labelled in slabs along its first axis. Each block is one slab.

// neighboursOf reads steps from Ints.
func neighboursOf(spec Spec) (steps label.Neighbours) {
	var all []int
	for i := range spec.Call.GetInts() {
		all = append(all, spec.param(i))
	}
	return slices.Collect(slices.Chunk(all, len(spec.Args[0].Shape)))
}

// bindLabel numbers the connected parts of a slab.
func bindLabel(spec Spec) (Func, error) {
	if err := spec.check(1, 0); err != nil {
		return Func{}, err
	}
	steps := neighboursOf(spec)
	return Func{Scratch: func(b *Block) int { return 5*b.Out.Len() + 4 }, Run: func(b *Block) error {
		parents, room := b.Scratch[:4*b.Out.Len()+4], b.Scratch[4*b.Out.Len()+4:]
		steps.Number(nd.As[int32](b.Out.Bytes()), rowMajor(b.Args[0], room), b.Out.Shape, nd.As[int32](parents))
		return nil
	}}, nil
}

// bindLinks reads a slab's labels and the plane before it. It gives a row with the number
// of labels, the number of links between the two, and as many of those as fit.
func bindLinks(spec Spec) (Func, error) {
	if err := spec.check(1, 0); err != nil {
		return Func{}, err
	}
	steps, planes := neighboursOf(spec), slices.Concat([]int{2}, spec.Args[0].Shape[1:])
	return Func{Scratch: packedArgument, Run: func(b *Block) error {
		out, labels := nd.As[int64](b.Out.Bytes()), nd.As[int32](rowMajor(b.Args[0], b.Scratch))
		var links []int64
		if b.At[0] > 0 {
			links, labels = steps.Links(labels[:nd.Count(planes)], planes), labels[nd.Count(planes[1:]):]
		}
		clear(out)
		out[0], out[1] = int64(slices.Max(labels)), int64(len(links))
		copy(out[2:], links)
		return nil
	}}, nil
}

// bindRelabel gives a slab's labels their final numbers. Its second argument is a row with the slab's number of
// labels, the first new number, and ascending pairs of a label and the number of the earlier part that it joins.
func bindRelabel(spec Spec) (Func, error) {
	scratch := func(b *Block) int { return byteLen(b.Args[1]) + 4*b.Out.Len() + 4 }
	return Func{Scratch: scratch, Run: func(b *Block) error {
		row := nd.As[int32](rowMajor(b.Args[1], b.Scratch))
		final, next, joins := nd.As[int32](b.Scratch[byteLen(b.Args[1]):])[:row[0]+1], row[1], row[2:]
		final[0] = 0
		for own := int32(1); own <= row[0]; own++ {
			if len(joins) > 0 && joins[0] == own {
				final[own], joins = joins[1], joins[2:]
			} else {
				final[own], next = next, next+1
			}
		}
		out := nd.As[int32](b.Out.Bytes())
		for i, own := range nd.As[int32](rowMajor(b.Args[0], b.Out.Bytes())) {
			out[i] = final[own]
		}
		return nil
	}}, spec.check(2, 0)
}
