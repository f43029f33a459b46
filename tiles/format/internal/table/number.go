package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"unsafe"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// nan is NumPy's NaN. Go's has another payload.
var nan = math.Float64frombits(0x7ff8 << 48)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parseShort reads a decimal of up to 15 digits. Both they and the power of ten
// are exact as floats, so one division rounds correctly.
func parseShort(text []byte, point byte) (value float64, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= len(powersOfTen) {
		return 0, false
	}
	var digits int64
	decimals := -1
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == point && decimals < 0 && len(text) > 1:
			decimals = len(text) - i - 1
		default:
			return 0, false
		}
	}
	if value = float64(digits); decimals > 0 {
		value /= powersOfTen[decimals]
	}
	if negative {
		value = -value
	}
	return value, true
}

// parseFloat reads what Python's float does, without spaces or underscores.
func parseFloat(text []byte) (float64, bool) {
	if value, ok := parseShort(text, '.'); ok {
		return value, true
	}
	bare := text
	if len(bare) > 0 && (bare[0] == '-' || bare[0] == '+') {
		bare = bare[1:]
	}
	switch {
	case len(bare) == 0, len(bare) > 1 && bare[1]|0x20 == 'x', bytes.IndexByte(bare, '_') >= 0:
		return 0, false
	case len(bare) == 3 && bytes.EqualFold(bare, []byte("nan")):
		if text[0] == '-' {
			return math.Copysign(nan, -1), true
		}
		return nan, true
	}
	value, err := strconv.ParseFloat(borrowed(text), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// borrowed is text as a string that must not outlive the call it is passed to.
func borrowed(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// parseInteger returns the bits of an integer that fits a dtype. Any int64 fits bool, and a date is its count.
func parseInteger(text []byte, dtype tiles.DType) (uint64, error) {
	switch dtype.Kind() {
	case 'M':
		count, _, err := tiles.ParseDatetime(string(text), dtype.Unit())
		return uint64(count), err
	case 'u':
		return strconv.ParseUint(borrowed(bytes.TrimPrefix(text, []byte("+"))), 10, 8*dtype.Size())
	case 'b':
		n, err := strconv.ParseInt(borrowed(text), 10, 64)
		return min(uint64(n), 1), err
	}
	n, err := strconv.ParseInt(borrowed(text), 10, 8*dtype.Size())
	return uint64(n), err
}

// floatBits rounds a value to a float dtype.
func floatBits(value float64, dtype tiles.DType) uint64 {
	switch dtype {
	case tiles.Float32:
		return uint64(math.Float32bits(float32(value)))
	case tiles.Float16:
		return uint64(nd.HalfOf(value))
	}
	return math.Float64bits(value)
}

// packer writes elements of one size, given their bits.
type packer struct {
	w       io.Writer
	size    int
	pending []byte
	err     error
}

func (p *packer) add(bits uint64) {
	if len(p.pending) >= 2*bufferSize { // in a long row
		p.err = p.flush(0)
	}
	p.pending = binary.LittleEndian.AppendUint64(p.pending, bits)[:len(p.pending)+p.size]
}

// flush writes what is pending, if there are at least so many bytes.
func (p *packer) flush(least int) error {
	if p.err != nil {
		p.pending = p.pending[:0]
	}
	if len(p.pending) < least || p.err != nil {
		return p.err
	}
	_, err := p.w.Write(p.pending)
	p.pending = p.pending[:0]
	return err
}
