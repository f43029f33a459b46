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
	if f.Wide {
		return
	}
	const degree, middle = 624, 397
	splat := func(bits uint64) simd.Op { return f.Splat(simd.Int32, bits) }
	key := func(i int) simd.Op { return simd.Field(reg.RDI, "twister_key").Offset(4 * i) }
	xor := func(x, y simd.Op) simd.Op { return f.New("VPXOR", x, y) }

	f.Kernel("twist")
	top, matrix, second, third := splat(1<<31), splat(0x9908b0df), splat(0x9d2c5680), splat(0xefc60000)
	f.Set("MOVQ", simd.Imm(degree), reg.RCX)
	f.Repeat(reg.RCX, f.Lanes(simd.Int32), func() {
		y := f.New("VPOR", f.New("VPAND", key(0), top), f.New("VPANDN", key(1), top))
		odd := f.New("VPSRAD", simd.Imm(31), f.New("VPSLLD", simd.Imm(31), y))
		y = xor(key(middle), xor(f.New("VPSRLD", simd.Imm(1), y), f.New("VPAND", matrix, odd)))
		f.Set("VMOVUPS", y, key(0))
		f.Set("VMOVUPS", y, key(degree))
		y = xor(y, f.New("VPSRLD", simd.Imm(11), y))
		y = xor(y, f.New("VPAND", second, f.New("VPSLLD", simd.Imm(7), y)))
		y = xor(y, f.New("VPAND", third, f.New("VPSLLD", simd.Imm(15), y)))
		f.Set("VMOVUPS", xor(y, f.New("VPSRLD", simd.Imm(18), y)), simd.Field(reg.RDI, "twister_words"))
		f.Emit("ADDQ", simd.Imm(f.Bytes), reg.RDI)
	})
	f.Return()
}
