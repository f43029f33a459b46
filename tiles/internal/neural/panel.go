// Package neural has the kernels of a language model: products with weights that stay
// as narrow as they were stored, and attention over a paged cache.
//
// A matrix of [out, depth] is held as panels of [PanelRows] rows each, in which the weights
// that one element of x meets are adjacent. Each result is then a float32 sum of short sums, in
// the order of the depth, whatever else is computed with it. The keys and values of a page of the
// cache are such panels too, so one kernel does all the multiplying.
package neural

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

//go:generate go run -C ../asmgen ./neural

const (
	// PanelRows is how many rows of a matrix one panel holds. The last is filled up with zeros.
	PanelRows = 16
	// BFloat16 is the dtype of a panel of the upper halves of float32s. A row's weights lie
	// in pairs, of which a shift widens the first and a mask the second.
	BFloat16 = nd.Uint16
)

// PanelLength is the number of elements in a panel of float32, float16, [BFloat16] or int8.
func PanelLength(dtype nd.DType, depth int) int {
	switch dtype {
	case nd.Int8:
		return ceilDiv(depth, blockDepth) * blockBytes
	case BFloat16:
		return PanelRows * (depth + depth%2)
	default:
		return PanelRows * depth
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Pack fills a panel from some packed rows, which are float16 for a float16 panel and else float32.
func Pack(dtype nd.DType, panel, rows []byte, count, depth int) {
	if count < PanelRows {
		clear(panel)
	}
	for row := range count {
		switch dtype {
		case nd.Float32:
			spread(nd.As[float32](panel)[row:], nd.As[float32](rows)[row*depth:][:depth])
		case nd.Float16:
			spread(nd.As[uint16](panel)[row:], nd.As[uint16](rows)[row*depth:][:depth])
		case BFloat16:
			spreadPairs(nd.As[uint32](panel)[row:], nd.As[uint32](rows)[row*depth:][:depth])
		default:
			spreadQuantized(nd.As[uint32](panel)[row:], nd.As[float32](rows)[row*depth:][:depth])
		}
	}
}

func spread[T float32 | uint16](to, row []T) {
	for k, weight := range row {
		to[k*PanelRows] = weight
	}
}

func spreadPairs(to, row []uint32) {
	for k := 1; k < len(row); k += 2 {
		to[k/2*PanelRows] = row[k-1]>>16 | row[k]&^0xffff
	}
	if last := len(row) - 1; last%2 == 0 {
		to[last/2*PanelRows] = row[last] >> 16
	}
}

// Unpack widens one row of a panel.
func Unpack(dtype nd.DType, to []float32, panel []byte, row int) {
	switch dtype {
	case nd.Float32:
		for k, from := 0, nd.As[float32](panel); k < len(to); k++ {
			to[k] = from[k*PanelRows+row]
		}
	case nd.Float16:
		for k, from := 0, nd.As[nd.Half](panel); k < len(to); k++ {
			to[k] = from[k*PanelRows+row].Float32()
		}
	case BFloat16:
		for k, from := 0, nd.As[uint32](panel); k < len(to); k++ {
			to[k] = math.Float32frombits(from[k>>1*PanelRows+row] >> (k & 1 * 16) << 16)
		}
	default:
		for k := range to {
			block := panel[k/blockDepth*blockBytes:][:blockBytes]
			to[k] = float32(weightAt(block, row, k%blockDepth)) * scalesOf(block)[row]
		}
	}
}
