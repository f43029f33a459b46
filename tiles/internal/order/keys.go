package order

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Lane is equally spaced elements of an array.
type Lane struct {
	DType          nd.DType
	Data           []byte
	Offset, Stride int
}

// Mapping is a way to turn floats into keys. Either puts NaN last.
type Mapping uint8

const (
	// Exact keys can be turned back. They have -0 below +0, and tell NaNs apart.
	Exact Mapping = iota
	// Tied keys are equal for both zeros, and for all NaNs.
	Tied
)

// The bits of infinity, in each float dtype.
const (
	infinity16 int16 = 0x7c00
	infinity32 int32 = 0x7f80_0000
	infinity64 int64 = 0x7ff0_0000_0000_0000
)

// Keys fills keys from the start of the lane. They fit a signed integer of the dtype's size.
func (l Lane) Keys(keys []int64, mapping Mapping) { Keys(keys, l, mapping) }

// Keys is [Lane.Keys] for any keys that are no narrower than the elements.
func Keys[K Key](keys []K, l Lane, mapping Mapping) {
	switch l.DType {
	case nd.Float16:
		floatKeys(keys, l, mapping, infinity16, math.MaxInt16)
	case nd.Float32:
		floatKeys(keys, l, mapping, infinity32, math.MaxInt32)
	case nd.Float64:
		floatKeys(keys, l, mapping, infinity64, math.MaxInt64)
	case nd.Int8:
		integerKeys[int8](keys, l, 0)
	case nd.Int16:
		integerKeys[int16](keys, l, 0)
	case nd.Int32:
		integerKeys[int32](keys, l, 0)
	case nd.Int64:
		integerKeys[int64](keys, l, 0)
	case nd.Bool, nd.Uint8:
		integerKeys[int8](keys, l, math.MinInt8)
	case nd.Uint16:
		integerKeys[int16](keys, l, math.MinInt16)
	case nd.Uint32:
		integerKeys[int32](keys, l, math.MinInt32)
	case nd.Uint64:
		integerKeys[int64](keys, l, math.MinInt64)
	}
}

// complexKeys gives each complex number a pair of tied keys. Those with a NaN come last: x+NaN·i by x, then NaN+yi by y.
func (l Lane) complexKeys(firsts, seconds []int64) {
	part, nan := Lane{l.DType.Part(), l.Data, 2 * l.Offset, 2 * l.Stride}, int64(math.MaxInt64)
	if part.DType == nd.Float32 {
		nan = math.MaxInt32
	}
	part.Keys(firsts, Tied)
	part.Offset++
	part.Keys(seconds, Tied)
	for i, second := range seconds {
		if second == nan && firsts[i] != nan {
			firsts[i], seconds[i] = nan-1, firsts[i]
		}
	}
}

// Values turns exact keys back into packed elements of a dtype.
func Values[K Key](out []byte, dtype nd.DType, keys []K) {
	flip := int64(0)
	if dtype.Kind() != 'i' {
		flip = -1 << (8*dtype.Size() - 1)
	}
	switch size := dtype.Size(); {
	case dtype == nd.Float16:
		floatValues(out, keys, infinity16, math.MaxInt16)
	case dtype == nd.Float32:
		floatValues(out, keys, infinity32, math.MaxInt32)
	case dtype == nd.Float64:
		floatValues(out, keys, infinity64, math.MaxInt64)
	case size == 1:
		integerValues(out, keys, int8(flip))
	case size == 2:
		integerValues(out, keys, int16(flip))
	case size == 4:
		integerValues(out, keys, int32(flip))
	default:
		integerValues(out, keys, flip)
	}
}

// word holds the bits of an element.
type word interface{ int8 | int16 | int32 | int64 }

func integerKeys[W word, K Key](keys []K, l Lane, flip W) {
	data, at := nd.As[W](l.Data), l.Offset
	for i := range keys {
		keys[i] = K(data[at] ^ flip)
		at += l.Stride
	}
}

func integerValues[W word, K Key](out []byte, keys []K, flip W) {
	values := nd.As[W](out)[:len(keys)]
	for i, key := range keys {
		values[i] = W(key) ^ flip
	}
}

func floatKeys[W word, K Key](keys []K, l Lane, mapping Mapping, infinity, magnitude W) {
	data, at := nd.As[W](l.Data), l.Offset
	if mapping == Tied {
		for i := range keys {
			size, sign := int64(data[at]&magnitude), int64(data[at])>>63
			if keys[i] = K(size ^ sign - sign); size > int64(infinity) {
				keys[i] = K(magnitude)
			}
			at += l.Stride
		}
		return
	}
	// Negative NaNs would come first. Taking their number off wraps them round to the end.
	nans := magnitude - infinity
	if l.Stride == 1 && unsafe.Sizeof(nans) == unsafe.Sizeof(K(0)) {
		done := mirrorVectors(keys, nd.As[K](l.Data)[at:][:len(keys)], 0, K(-nans))
		keys, at = keys[done:], at+done
	}
	for i := range keys {
		keys[i] = K(mirrored(data[at], magnitude) - nans)
		at += l.Stride
	}
}

func floatValues[W word, K Key](out []byte, keys []K, infinity, magnitude W) {
	values, nans := nd.As[W](out)[:len(keys)], magnitude-infinity
	if unsafe.Sizeof(nans) == unsafe.Sizeof(K(0)) {
		done := mirrorVectors(nd.As[K](out), keys, K(nans), 0)
		values, keys = values[done:], keys[done:]
	}
	for i, key := range keys {
		values[i] = mirrored(W(key)+nans, magnitude)
	}
}

// mirrored reverses the order of the negative numbers.
func mirrored[W word](bits, magnitude W) W { return bits ^ W(int64(bits)>>63)&magnitude }
