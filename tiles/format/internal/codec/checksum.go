package codec

import (
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const checksumBytes = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

var checksums = map[string]struct {
	sum   func([]byte) uint32
	first bool // by default it precedes the data
}{
	"crc32c":     {sum: func(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }},
	"crc32":      {sum: crc32.ChecksumIEEE, first: true},
	"adler32":    {sum: adler32.Checksum, first: true},
	"fletcher32": {sum: fletcher32},
}

// Checksum finds a checksum by Zarr's name for it. Its location is "start", "end", or empty for the usual one.
func Checksum(name, location string) (Codec, bool) {
	kind, known := checksums[name]
	decode := func(dst, src []byte) (int, error) {
		if len(src) < checksumBytes {
			return 0, raw.ErrTruncated
		}
		data, stored := src[:len(src)-checksumBytes], src[len(src)-checksumBytes:]
		if location == "start" || location == "" && kind.first {
			stored, data = src[:checksumBytes], src[checksumBytes:]
		}
		if kind.sum(data) != binary.LittleEndian.Uint32(stored) {
			return 0, errors.New("the checksum is wrong: the file is damaged")
		}
		if len(data) > len(dst) {
			return 0, errTooLong
		}
		return copy(dst, data), nil
	}
	return Codec{Name: name, Decode: decode, Ratio: 1, Overhead: checksumBytes}, known
}

// fletcher32 is HDF5's variant: big-endian words, and sums that wrap from 65535 to 1.
func fletcher32(data []byte) uint32 {
	var low, high uint32
	for i := 0; i < len(data); i += 2 {
		if low += uint32(data[i]) << 8; i+1 < len(data) {
			low += uint32(data[i+1])
		}
		low = low&0xffff + low>>16
		high += low
		high = high&0xffff + high>>16
	}
	return high<<16 | low
}
