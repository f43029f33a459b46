// Package neural has the kernels of a language model: products with weights that stay
// as narrow as they were stored, and attention over a paged cache.
//
// A matrix of [out, depth] is held as panels of [PanelRows] rows each, in which the weights
// that one element of x meets are adjacent. Each result is then a float32 sum in the order
// of the depth, whatever else is computed with it. The keys and values of a page of the
// cache are such panels too, so one kernel does all the multiplying.
package neural

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

//go:generate go run -C ../asmgen ./neural -out ../neural/neural_amd64.s

const (
	// PanelRows is how many rows of a matrix one panel holds. The last is filled up with zeros.
	PanelRows = 16
	// BFloat16 is the dtype of a panel of the upper halves of float32s. A row's weights lie
	// in pairs, of which a shift widens the first and a mask the second.
	BFloat16 = nd.Uint16
	// In an int8 panel, each row's next blockDepth weights share a float32 scale. The scales come first.
	blockDepth = 64
	scaleBytes = 4 * PanelRows
)

// PanelLength is the number of elements in a panel of float32, float16, [BFloat16] or int8.
func PanelLength(dtype nd.DType, depth int) int {
	switch dtype {
	case nd.Int8:
		return PanelRows*depth + scaleBytes*ceilDiv(depth, blockDepth)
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
			weights := nd.As[float32](rows)[row*depth:][:depth]
			for k := 0; k < depth; k += blockDepth {
				quantize(panel[PanelLength(dtype, k):], row, weights[k:min(k+blockDepth, depth)])
			}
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

// quantize rounds a row's part of a block. A weight that is not finite spoils the scale, and so is not hidden.
func quantize(block []byte, row int, weights []float32) {
	const sign, rounder = 1 << 31, 3 << 22
	var largest uint32
	for _, w := range weights {
		largest = max(largest, math.Float32bits(w)&^sign)
	}
	scale := math.Float32frombits(largest) / math.MaxInt8
	nd.As[float32](block[:scaleBytes])[row] = scale
	inverse, to := min(1/scale, math.MaxFloat32), block[scaleBytes+row:]
	for k, w := range weights {
		to[k*PanelRows] = byte(math.Float32bits(float32(w*inverse) + rounder))
	}
}

// Unpack widens one row of a panel.
func Unpack(dtype nd.DType, to []float32, panel []byte, row int) {
	for k := range to {
		switch at := k * PanelRows; dtype {
		case nd.Float32:
			to[k] = nd.As[float32](panel)[at+row]
		case nd.Float16:
			to[k] = nd.As[nd.Half](panel)[at+row].Float32()
		case BFloat16:
			to[k] = math.Float32frombits(nd.As[uint32](panel)[k/2*PanelRows+row] >> (k % 2 * 16) << 16)
		default:
			block := panel[PanelLength(dtype, k-k%blockDepth):]
			to[k] = float32(int8(block[scaleBytes+k%blockDepth*PanelRows+row])) * nd.As[float32](block)[row]
		}
	}
}
