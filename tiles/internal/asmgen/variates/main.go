// Command variates writes the tables of package variates, and the kernel of its Mersenne Twister.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

func main() {
	simd.Generate("../variates", twist)
	if err := os.WriteFile("../../variates/tables.go", tables(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// twist is the twin of twister.portableTwist. Wider vectors would gain nothing.
func twist(f *simd.File) {
	if f.AVX512 {
		return
	}
	const degree, middle = 624, 397
	t := simd.Uint32
	key := func(i int) simd.Op { return f.Arg("key").Offset(4 * i) }
	xor := func(x, y simd.Op) simd.Op { return f.Of(simd.Xor, t, y, x) }
	and := func(x, y simd.Op) simd.Op { return f.Of(simd.And, t, y, x) }
	left := func(x simd.Op, n int) simd.Op { return f.Of(simd.ShiftLeft, t, x, simd.Imm(n)) }
	right := func(x simd.Op, n int) simd.Op { return f.Of(simd.ShiftRight, t, x, simd.Imm(n)) }

	f.Kernel("twist", "twister")
	top, matrix, second, third := f.Splat(t, 1<<31), f.Splat(t, 0x9908b0df), f.Splat(t, 0x9d2c5680), f.Splat(t, 0xefc60000)
	f.Assign(reg.RCX, simd.Imm(degree))
	f.CountDown(reg.RCX, f.Lanes(t), func() {
		upper := and(key(0), top)
		y := f.Of(simd.Or, t, f.Of(simd.AndNot, t, top, key(1)), upper)
		odd := f.Of(simd.ShiftRight, simd.Int32, left(y, 31), simd.Imm(31))
		y = xor(key(middle), xor(right(y, 1), and(matrix, odd)))
		f.Copy(key(0), y)
		f.Copy(key(degree), y)
		y = xor(y, right(y, 11))
		y = xor(y, and(second, left(y, 7)))
		y = xor(y, and(third, left(y, 15)))
		f.Copy(f.Arg("words"), xor(y, right(y, 18)))
		f.Advance(reg.RDI, f.Bytes)
	})
	f.Return()
}
