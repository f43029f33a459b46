package messages

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// FrameBytes is the payload at which a sender should end a frame, and the most
// that [Item.Split] puts in one item. Heartbeats queue behind larger frames.
const FrameBytes = 1 << 20

// ErrMalformed is wrapped by every error about a frame's or an edge's contents.
var ErrMalformed = errors.New("malformed message")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrMalformed, fmt.Errorf(format, args...))
}

// An Item is a tile's descriptor, with all or a run of the tile's bytes.
type Item struct {
	Producer *Producer
	// Walk is the phase of the producer's graph, such as "decode", or empty.
	Walk string
	// ID tells the tile from the others of its signal.
	ID    uint64
	DType DType
	// Dims and Strides describe the whole tile. Strides count elements.
	Dims, Strides []int64
	// Data starts Offset bytes into the tile, which spans Total bytes.
	Offset, Total int64
	Data          []byte
}

// NewItem describes a whole tile whose elements are in row-major order.
// The item shares dims and data with the caller.
func NewItem(producer *Producer, id uint64, dtype DType, dims []int64, data []byte) Item {
	strides := make([]int64, len(dims))
	stride := int64(1)
	for axis, dim := range slices.Backward(dims) {
		strides[axis] = stride
		stride *= dim
	}
	return Item{
		Producer: producer, ID: id, DType: dtype,
		Dims: dims, Strides: strides, Total: int64(len(data)), Data: data,
	}
}

// Split yields the item in pieces of at most [FrameBytes], without copying.
// There is always at least one. A receiver joins them by copying each piece's
// Data to its Offset in a buffer of Total bytes.
func (it Item) Split() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		rest := it
		for len(rest.Data) > FrameBytes {
			piece := rest
			piece.Data = rest.Data[:FrameBytes:FrameBytes]
			if !yield(piece) {
				return
			}
			rest.Data = rest.Data[FrameBytes:]
			rest.Offset += FrameBytes
		}
		yield(rest)
	}
}

// check reports whether the item's layout spans exactly Total bytes, and its
// data lies within them.
func (it *Item) check() error {
	if it.DType <= 0 || int(it.DType) >= len(wireDTypes) {
		return fmt.Errorf("unknown dtype %d", it.DType)
	}
	span, ok := spanBytes(it.Dims, it.Strides, wireDTypes[it.DType].size)
	switch {
	case !ok:
		return fmt.Errorf("dims %v with strides %v are no layout", it.Dims, it.Strides)
	case span != it.Total:
		return fmt.Errorf("dims %v with strides %v span %d bytes, not %d", it.Dims, it.Strides, span, it.Total)
	case it.Offset < 0 || it.Offset > it.Total-int64(len(it.Data)):
		return fmt.Errorf("%d bytes at offset %d lie outside a tile of %d", len(it.Data), it.Offset, it.Total)
	}
	return nil
}

// spanBytes returns the distance from a layout's first byte to just past its
// last. It fails on negative numbers and on overflow.
func spanBytes(dims, strides []int64, elementSize uint64) (span int64, ok bool) {
	if len(dims) != len(strides) {
		return 0, false
	}
	elements, overflow, empty := uint64(1), uint64(0), false
	for axis, dim := range dims {
		if dim < 0 || strides[axis] < 0 {
			return 0, false
		}
		high, reach := bits.Mul64(uint64(dim-1), uint64(strides[axis]))
		var carry uint64
		elements, carry = bits.Add64(elements, reach, 0)
		overflow |= high | carry
		empty = empty || dim == 0
	}
	if empty {
		return 0, true
	}
	high, size := bits.Mul64(elements, elementSize)
	return int64(size), overflow|high == 0 && size <= math.MaxInt64
}

type wireDType struct {
	name string
	size uint64
}

// TimeUnits are NumPy's names for the units of the dtypes that follow DTYPE_DATETIME64 and DTYPE_TIMEDELTA64.
var TimeUnits = [...]string{"generic", "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"}

// TimeNames are NumPy's names for the dtypes from DTYPE_DATETIME64 on.
func TimeNames() (names []string) {
	for _, kind := range []string{"datetime64", "timedelta64"} {
		names = append(names, kind)
		for _, unit := range TimeUnits[1:] {
			names = append(names, kind+"["+unit+"]")
		}
	}
	return names
}

func withTimes(dtypes []wireDType) []wireDType {
	for _, name := range TimeNames() {
		dtypes = append(dtypes, wireDType{name, 8})
	}
	return dtypes
}

var wireDTypes = withTimes([]wireDType{
	DType_DTYPE_BOOL:    {"bool", 1},
	DType_DTYPE_INT8:    {"int8", 1},
	DType_DTYPE_INT16:   {"int16", 2},
	DType_DTYPE_INT32:   {"int32", 4},
	DType_DTYPE_INT64:   {"int64", 8},
	DType_DTYPE_UINT8:   {"uint8", 1},
	DType_DTYPE_UINT16:  {"uint16", 2},
	DType_DTYPE_UINT32:  {"uint32", 4},
	DType_DTYPE_UINT64:  {"uint64", 8},
	DType_DTYPE_FLOAT16: {"float16", 2},
	DType_DTYPE_FLOAT32: {"float32", 4},
	DType_DTYPE_FLOAT64: {"float64", 8},

	DType_DTYPE_COMPLEX64:  {"complex64", 8},
	DType_DTYPE_COMPLEX128: {"complex128", 16},
})

func resolveDType(name string) (DType, error) {
	i := slices.IndexFunc(wireDTypes, func(t wireDType) bool { return t.name == name })
	if i <= 0 {
		return DType_DTYPE_INVALID, fmt.Errorf("unknown dtype %.32q", name)
	}
	return DType(i), nil
}
