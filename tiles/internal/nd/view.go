package nd

import "unsafe"

// View is a strided window on borrowed memory.
//
// Element (i, j, …) is number Offset + i*Strides[0] + j*Strides[1] + … of Data.
// Strides count elements, and may be zero (a broadcast) or negative (a flip).
// A bool is one byte, 0 or 1.
type View struct {
	DType   DType
	Data    []byte
	Offset  int
	Shape   []int
	Strides []int
}

// Packed views data as a row-major array.
func Packed(t DType, data []byte, shape ...int) View {
	return View{DType: t, Data: data, Shape: shape, Strides: RowMajor(make([]int, len(shape)), shape)}
}

// RowMajor fills strides with those of a packed array, and returns it.
func RowMajor(strides, shape []int) []int {
	stride := 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= shape[axis]
	}
	return strides
}

// Count is the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// Len is the number of elements in v.
func (v View) Len() int { return Count(v.Shape) }

// IsPacked reports whether v's elements are adjacent and in row-major order.
func (v View) IsPacked() bool {
	stride := 1
	for axis := len(v.Shape) - 1; axis >= 0; axis-- {
		if v.Shape[axis] != 1 && v.Strides[axis] != stride {
			return false
		}
		stride *= v.Shape[axis]
	}
	return true
}

// Bytes is the memory of a packed view.
func (v View) Bytes() []byte {
	size := v.DType.Size()
	return v.Data[v.Offset*size:][:v.Len()*size]
}

// Element is a Go type that holds one element. [Half] holds a float16.
type Element interface {
	~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// As reads data as elements of type T, without copying.
func As[T Element](data []byte) []T {
	var zero T
	n := len(data) / int(unsafe.Sizeof(zero))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
}

// BytesOf reads values as bytes, without copying.
func BytesOf[T Element](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// InBounds reports whether every element of v, which is not empty, lies in its Data.
func (v *View) InBounds() bool {
	if len(v.Strides) != len(v.Shape) {
		return false
	}
	lowest, highest := v.Offset, v.Offset
	for axis, stride := range v.Strides {
		reach := (v.Shape[axis] - 1) * stride
		lowest, highest = lowest+min(reach, 0), highest+max(reach, 0)
	}
	return lowest >= 0 && (highest+1)*v.DType.Size() <= len(v.Data)
}

// Line is the number of bytes in a cache line.
const Line = 64

// WholeLines rounds a size up to a multiple of [Line].
func WholeLines(bytes int) int { return (bytes + Line - 1) / Line * Line }

// Aligned allocates n bytes that begin a cache line.
func Aligned(n int) []byte { return AlignedIn(make([]byte, n+Line-1), n) }

// AlignedIn is n bytes of room, which has Line-1 more, from the start of a cache line.
func AlignedIn(room []byte, n int) []byte {
	skip := int(-uintptr(unsafe.Pointer(&room[0])) % Line)
	return room[skip : skip+n : skip+n]
}
