package neural

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// An int8 panel is blocks of blockDepth weights of each row. A block has the rows' weights four at
// a time, raised by weightBias since the instruction that multiplies them wants no sign, and then
// a float32 scale for each row. x is rounded likewise, so a block's sum is one of integers.
const (
	blockDepth = 64
	blockBytes = PanelRows * (blockDepth + 4)
	weightBias = 128
	biases     = weightBias * 0x01010101
)

// quantized is a block of one row of x.
type quantized struct {
	values [blockDepth]int8
	// A value that is not finite spoils the scale, and so is not hidden.
	scale float32
	// offset makes up for the weights' bias.
	offset int32
}

// quantizeRun is the argument of the kernel that rounds whole blocks of float32s.
type quantizeRun struct {
	from   unsafe.Pointer
	to     *quantized
	blocks int
}

// QuantizedLength is how many float32s' room a quantized row takes.
func QuantizedLength(depth int) int {
	return ceilDiv(depth, blockDepth) * int(unsafe.Sizeof(quantized{})) / 4
}

func blocksOf(row []float32) []quantized {
	return unsafe.Slice((*quantized)(unsafe.Pointer(&row[0])), len(row)/QuantizedLength(blockDepth))
}

// Quantize rounds the rows of x, for a product with int8 panels.
func Quantize(to, x Rows, depth int) {
	for row := range x.Count {
		quantizeRow(blocksOf(to.row(row)), x.Data[row*x.Stride:][:depth])
	}
}

func quantizeRow(to []quantized, row []float32) {
	whole := len(row) / blockDepth
	if whole > 0 {
		quantize(&quantizeRun{unsafe.Pointer(&row[0]), &to[:whole][0], whole})
	}
	if rest := row[whole*blockDepth:]; len(rest) > 0 {
		var padded [blockDepth]float32
		copy(padded[:], rest)
		quantize(&quantizeRun{unsafe.Pointer(&padded), &to[whole], 1})
	}
}

func spreadQuantized(to []uint32, row []float32) {
	var block [1]quantized
	for k := 0; k < len(row); k += blockDepth {
		quantizeRow(block[:], row[k:min(k+blockDepth, len(row))])
		own, words := to[k/blockDepth*blockBytes/4:], (*[blockDepth/4 + 1]uint32)(unsafe.Pointer(&block))
		for i, word := range words[:blockDepth/4] {
			own[i*PanelRows] = word ^ biases
		}
		own[blockDepth/4*PanelRows] = words[blockDepth/4]
	}
}

func weightAt(block []byte, row, k int) int {
	return int(block[4*(k/4*PanelRows+row)+k%4]) - weightBias
}

func scalesOf(block []byte) []float32 {
	return nd.As[float32](block[PanelRows*blockDepth : blockBytes])
}
