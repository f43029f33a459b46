// Package random fills arrays from counter-based streams.
//
// Element i of a stream is a function of the key and i alone, so any part of an
// array can be made on its own, with the same values on every instruction set.
// The bits are Philox4x32-10's. They are not fit for cryptography.
package random

import "github.com/troupe-array/troupe/tiles/internal/nd"

// batch is the number of words that are made and converted at a time.
const batch = 512

// Bits fills out, a packed Uint64 view, with the stream's elements from first on.
func Bits(out nd.View, key [2]uint64, first uint64) {
	words(nd.As[uint64](out.Bytes()), key, first)
}

// Uniform fills out, a packed Float32 or Float64 view, with the stream's
// elements from first on. They are uniform on [0, 1).
func Uniform(out nd.View, key [2]uint64, first uint64) {
	if out.DType == nd.Float32 {
		uniform(nd.As[float32](out.Bytes()), key, first, 24)
	} else {
		uniform(nd.As[float64](out.Bytes()), key, first, 53)
	}
}

func uniform[T float32 | float64](out []T, key [2]uint64, first uint64, precision uint) {
	var room [batch]uint64
	unit := 1 / T(uint64(1)<<precision)
	for ; len(out) > 0; first += batch {
		bits := room[:min(batch, len(out))]
		words(bits, key, first)
		for i := uniformByVectors(out, bits); i < len(bits); i++ {
			out[i] = T(int64(bits[i]>>((64-precision)&63))) * unit
		}
		out = out[len(bits):]
	}
}

// Normal fills out, a packed Float32 or Float64 view, with the stream's elements
// from first on. They are normal, with mean 0 and variance 1.
func Normal(out nd.View, key [2]uint64, first uint64) {
	if out.DType == nd.Float32 {
		normal(nd.As[float32](out.Bytes()), key, first)
	} else {
		normal(nd.As[float64](out.Bytes()), key, first)
	}
}
