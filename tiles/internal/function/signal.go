package function

import (
	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/filter"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// readLane copies the float64s along v's last axis, from an offset.
func readLane(to []float64, v *nd.View, offset int) {
	data, stride := nd.As[float64](v.Data), v.Strides[len(v.Shape)-1]
	if stride == 1 {
		copy(to, data[offset:])
		return
	}
	for i := range to {
		to[i] = data[offset+i*stride]
	}
}

// withTable runs a function on the lanes of a block's arguments but the last, which is a table that they share.
func withTable(b *Block, visit func(out []float64, at place, table []float64)) {
	last := len(b.Args) - 1
	table, lanes := nd.As[float64](rowMajor(b.Args[last], b.Scratch)), Block{Out: b.Out, Args: b.Args[:last]}
	eachItem(&lanes, len(b.Out.Shape)-1, func(out []byte, at place) { visit(nd.As[float64](out), at, table) })
}

// bindRecursion takes lanes, their states and the rows of a [filter.Recursive]. It gives each lane's outputs, and then its state.
func bindRecursion(spec Spec) (Func, error) {
	return Func{Scratch: func(b *Block) int { return byteLen(b.Args[2]) }, Run: func(b *Block) error {
		const cached = 2048
		x, n := &b.Args[0], laneLength(&b.Args[0])
		withTable(b, func(out []float64, at place, rows []float64) {
			readLane(out[n:], &b.Args[1], at[1])
			for from := 0; from < n; from += cached {
				part := out[from:min(from+cached, n)]
				readLane(part, x, at[0]+from*x.Strides[len(x.Shape)-1])
				filter.Recursive(part, out[n:], rows, laneLength(&b.Args[2])-1)
			}
		})
		return nil
	}}, spec.check(3, 0)
}

// bindPolyphase resamples lanes by the rows of its second argument. For output m, the quotient of m*Ints[0] + Ints[1]
// by their number says where in the lane the products start, and the remainder says with which row.
func bindPolyphase(spec Spec) (Func, error) {
	return Func{Scratch: func(b *Block) int { return byteLen(b.Args[1]) + 8*laneLength(&b.Args[0]) }, Run: func(b *Block) error {
		last, up, reach := len(b.At)-1, b.Args[1].Shape[0], b.Args[1].Shape[1]
		lane := nd.As[float64](b.Scratch[byteLen(b.Args[1]):])[:laneLength(&b.Args[0])]
		first, stride, turn := b.At[last]*spec.param(0)+spec.param(1), spec.param(0)/up, spec.param(0)%up
		withTable(b, func(out []float64, at place, phases []float64) {
			readLane(lane, &b.Args[0], at[0])
			from, phase := first/up-b.ArgsAt[0][last], first%up
			for i := range out {
				out[i] = floats.Dot(lane[from:from+reach], phases[phase*reach:][:reach])
				if from, phase = from+stride, phase+turn; phase >= up {
					from, phase = from+1, phase-up
				}
			}
		})
		return nil
	}}, spec.check(2, 2)
}
