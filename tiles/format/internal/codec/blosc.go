package codec

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const (
	bloscHeader  = 16
	bloscVersion = 2 // the format that Blosc 1.x writes

	byteShuffled = 1 << 0
	storedPlain  = 1 << 1
	bitShuffled  = 1 << 2
	neverSplit   = 1 << 4

	// A block is split into a stream for each byte of an element only within these limits.
	mostStreams, shortestStream = 16, 128
)

var (
	bloscCompressors = [8]func(dst, src []byte) (int, error){decodeBloscLZ, decodeLZ4, decodeSnappy, decodeZlib, decodeZstd}
	errCorrupt       = errors.New("the data is corrupt")
)

// bloscFrame is a header, the offset of each block, and the blocks.
type bloscFrame struct {
	data                []byte
	flags               byte
	typeSize, blockSize int
}

func decodeBlosc(dst, src []byte) (int, error) {
	if len(src) < bloscHeader || lengthAt(src, 12) > len(src) {
		return 0, raw.ErrTruncated
	}
	f := bloscFrame{data: src, flags: src[2], typeSize: int(src[3]), blockSize: lengthAt(src, 8)}
	size := lengthAt(src, 4)
	switch {
	case src[0] == 0 || src[0] > bloscVersion:
		return 0, fmt.Errorf("its format version is %d, and 1 and %d are supported", src[0], bloscVersion)
	case size > len(dst):
		return 0, errTooLong
	case f.flags&storedPlain != 0:
		return copy(dst[:size], src[bloscHeader:]), nil
	case f.typeSize == 0 || f.blockSize == 0 || bloscCompressors[f.flags>>5] == nil:
		return 0, errCorrupt
	}
	scratch := raw.Borrow(min(f.blockSize, size))
	defer scratch.Return()
	for i, start := 0, 0; start < size; i, start = i+1, start+f.blockSize {
		block := dst[start:min(start+f.blockSize, size)]
		if err := f.decodeBlock(i, block, scratch.Bytes[:len(block)]); err != nil {
			return 0, err
		}
	}
	return size, nil
}

// lengthAt is the 32-bit number at an offset, or more than any length if the data ends too soon.
func lengthAt(data []byte, offset int) int {
	if offset+4 > len(data) {
		return 1 << 32
	}
	return int(binary.LittleEndian.Uint32(data[offset:]))
}

func (f bloscFrame) decodeBlock(i int, block, scratch []byte) error {
	elements := len(block) / f.typeSize
	switch {
	case f.flags&byteShuffled != 0 && f.typeSize > 1:
		if err := f.decompress(i, scratch); err != nil {
			return err
		}
	case f.flags&bitShuffled != 0 && elements%8 == 0: // Blosc leaves other blocks unshuffled
		if err := f.decompress(i, block); err != nil {
			return err
		}
		gatherBits(scratch, block, f.typeSize)
	default:
		return f.decompress(i, block)
	}
	unshuffle(block, scratch, f.typeSize)
	return nil
}

// decompress fills a block from its streams, each of which is a length and that many bytes.
func (f bloscFrame) decompress(i int, block []byte) error {
	streams := 1
	if f.flags&neverSplit == 0 && len(block) == f.blockSize && f.typeSize <= mostStreams && len(block)/f.typeSize >= shortestStream {
		streams = f.typeSize
	}
	if len(block)%streams != 0 {
		return errCorrupt
	}
	offset, size := lengthAt(f.data, bloscHeader+4*i), len(block)/streams
	for ; len(block) > 0; block = block[size:] {
		start := offset + 4
		if offset = start + lengthAt(f.data, offset); offset > len(f.data) {
			return errCorrupt
		}
		if stream := f.data[start:offset]; len(stream) == size {
			copy(block, stream)
		} else if n, err := bloscCompressors[f.flags>>5](block[:size], stream); err != nil {
			return err
		} else if n != size {
			return errCorrupt
		}
	}
	return nil
}

// decodeBloscLZ reads runs of literals and matches. A control byte's top three bits are
// a match's length, or zero for literals; the rest start its distance, or count the literals.
func decodeBloscLZ(dst, src []byte) (int, error) {
	const longMatch, farMatch = 7, 1<<13 - 1
	in, out := 0, 0
	next := func() int {
		if in++; in > len(src) {
			return 0
		}
		return int(src[in-1])
	}
	for in < len(src) {
		control := next()
		length, low := control>>5, control&31
		if length == 0 || in == 1 {
			if length = low + 1; in+length > len(src) || out+length > len(dst) {
				return 0, errCorrupt
			}
			copy(dst[out:], src[in:in+length])
			in, out = in+length, out+length
			continue
		}
		for more := length == longMatch; more; {
			extra := next()
			length, more = length+extra, extra == 255
		}
		distance := low<<8 | next()
		if distance == farMatch {
			distance += next() << 8
			distance += next()
		}
		from, end := out-distance-1, out+length+2
		if in > len(src) || from < 0 || end > len(dst) {
			return 0, errCorrupt
		}
		for out < end { // a match may overlap itself
			out += copy(dst[out:end], dst[from:out])
		}
	}
	return out, nil
}
