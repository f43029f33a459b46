package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

// The constants of Philox4x32-10.
const rounds = 10

var (
	multipliers = [2]uint64{0xd2511f53, 0xcd9e8d57}
	bumps       = [2]uint64{0x9e3779b9, 0xbb67ae85}
)

// block is the four 32-bit parts of a vector of counters. Each part is the low
// half of a 64-bit lane, whose high half is ignored.
type block [4]op

// words enciphers several blocks at a time, to hide the latency of a round.
func (g generator) words() {
	g.begin("words")
	// Even lanes take the first half of the counters, so that unpacking puts the words in order.
	order := make([]uint64, g.lanes())
	for lane := range order {
		order[lane] = uint64(lane/2 + lane%2*g.lanes()/2) // Small.
	}
	counters := g.New("VPADDQ", g.Data(order...), g.Broadcast(simd.Int64, g.Arg("counter")))
	for _, width := range []int{g.Bytes / 16, 1} {
		g.Repeat(left, 2*width*g.lanes(), func() {
			blocks := make([]block, width)
			for i := range blocks {
				blocks[i] = block{g.Clone(counters), g.high(counters), g.keyPart(2), g.keyPart(3)}
				g.Emit("VPADDQ", g.Splat(simd.Int64, uint64(len(order))), counters, counters)
			}
			g.encipher(blocks)
			for _, x := range blocks {
				low, high := g.join(x[0], x[1]), g.join(x[2], x[3])
				g.Copy(simd.At(out, 0), g.New("VPUNPCKLQDQ", high, low))
				g.Copy(simd.At(out, g.Bytes), g.New("VPUNPCKHQDQ", high, low))
				g.Advance(out, 2*g.Bytes)
			}
		})
	}
	g.end()
}

func (g generator) keyPart(i int) op { return g.Broadcast(simd.Int32, g.Arg("key").Offset(4*i)) }

func (g generator) encipher(blocks []block) {
	keys := [2]op{g.keyPart(0), g.keyPart(1)}
	factors := [2]op{g.Splat(simd.Int64, multipliers[0]), g.Splat(simd.Int64, multipliers[1])}
	for round := range rounds {
		for i, x := range blocks {
			p0, p1 := g.New("VPMULUDQ", factors[0], x[0]), g.New("VPMULUDQ", factors[1], x[2])
			blocks[i] = block{g.xor(g.high(p1), x[1], keys[0]), p1, g.xor(g.high(p0), x[3], keys[1]), p0}
		}
		for i := 0; i < len(keys) && round < rounds-1; i++ {
			g.Emit("VPADDD", g.Splat(simd.Int32, bumps[i]), keys[i], keys[i])
		}
	}
}

// high moves each lane's high half down.
func (g generator) high(v op) op { return g.New("VPSHUFD", simd.Imm(0b11_11_01_01), v) }

// xor overwrites x.
func (g generator) xor(x, y, z op) op {
	if g.AVX512 {
		g.Emit("VPTERNLOGD", simd.Imm(0x96), y, z, x)
	} else {
		g.Emit("VPXOR", g.New("VPXOR", y, z), x, x)
	}
	return x
}

func (g generator) join(low, high op) op {
	return g.New("VPUNPCKLDQ", g.evens(high), g.evens(low))
}

// evens gathers the low halves of each pair of lanes.
func (g generator) evens(v op) op { return g.New("VPSHUFD", simd.Imm(0b10_00_10_00), v) }
