package neural

import (
	"golang.org/x/sys/cpu"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// levelFor is that of a dtype's product kernel. All of int8's give the same bits.
func levelFor(dtype nd.DType) isa.Level {
	switch level := isa.Current(); {
	case dtype == nd.Int8 && level == isa.AVX512 && !cpu.X86.HasAVX512VNNI:
		return isa.AVX2
	case dtype == nd.Int8 && level == isa.NEON && !cpu.ARM64.HasASIMDDP:
		return isa.Go
	default:
		return level
	}
}

func product(dtype nd.DType, run *productRun) {
	switch level := levelFor(dtype); {
	case level == isa.Go:
		portableProduct(dtype, run)
	case dtype == nd.Float32:
		vectorProductFloat32(level, run)
	case dtype == BFloat16:
		vectorProductBFloat16(level, run)
	case dtype == nd.Float16:
		vectorProductFloat16(level, run)
	default:
		vectorProductInt8(level, run)
	}
}

func quantize(run *quantizeRun) {
	if level := isa.Current(); level == isa.Go {
		portableQuantize(run)
	} else {
		vectorQuantize(level, run)
	}
}

func weigh(run *weighRun) {
	if level := isa.Current(); level == isa.Go {
		portableWeigh(run)
	} else {
		vectorWeigh(level, run)
	}
}

// turnSome returns how many pairs it has turned.
func turnSome(run *turnRun) int {
	level := min(isa.Current(), isa.AVX2)
	if level == isa.Go {
		return 0
	}
	vectorTurn(level, run)
	return run.pairs &^ (level.VectorBytes()/4 - 1)
}
