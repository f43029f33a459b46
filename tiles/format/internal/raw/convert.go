package raw

import (
	"math/bits"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Decode converts the stored elements at the start of data, in place, to the tile elements that fill it.
func (l *Layout) Decode(data []byte) {
	stored := data[:len(data)/l.DType().Size()*l.Stored.Size()]
	if l.BigEndian {
		swap(stored, l.Stored.Part().Size())
	}
	switch {
	case l.Stored == tiles.Bool:
		for i, b := range stored {
			stored[i] = min(b, 1)
		}
	case l.BFloat16:
		from, to := nd.As[uint16](stored), nd.As[uint32](data)
		for i := len(from) - 1; i >= 0; i-- {
			to[i] = uint32(from[i]) << 16
		}
	case l.Slope != 0 && l.Stored.IsComplex():
		to := nd.As[complex128](data)
		from := tiles.WrapBytes(l.Stored, stored, len(to))
		for i := len(to) - 1; i >= 0; i-- {
			z := from.Complex128(i)
			to[i] = complex(float64(real(z)*l.Slope)+l.Intercept, imag(z)*l.Slope)
		}
	case l.Slope != 0:
		to := nd.As[float64](data)
		from := tiles.WrapBytes(l.Stored, stored, len(to))
		for i := len(to) - 1; i >= 0; i-- {
			// The conversion forbids a fused multiply-add, which would round differently.
			to[i] = float64(from.Float64(i)*l.Slope) + l.Intercept
		}
	}
}

func swap(data []byte, size int) {
	switch size {
	case 2:
		values := nd.As[uint16](data)
		for i, v := range values {
			values[i] = bits.ReverseBytes16(v)
		}
	case 4:
		values := nd.As[uint32](data)
		for i, v := range values {
			values[i] = bits.ReverseBytes32(v)
		}
	case 8:
		values := nd.As[uint64](data)
		for i, v := range values {
			values[i] = bits.ReverseBytes64(v)
		}
	}
}
