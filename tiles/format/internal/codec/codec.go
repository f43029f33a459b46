// Package codec decodes the compressors, checksums and shuffles that Zarr applies to a chunk's bytes.
//
// Every decoder writes into memory that its caller has sized, and fails rather than outgrow it.
package codec

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Codec is one step from stored bytes towards elements.
type Codec struct {
	Name string
	// Decode returns the number of bytes that it wrote to dst.
	Decode func(dst, src []byte) (int, error)
	// Ratio is the most that decoding can multiply a length by. It is 1 if the
	// codec does not compress, and then encoding adds exactly Overhead bytes.
	Ratio, Overhead int
}

const (
	zstdRatio = 1 << 15
	lz4Ratio  = 256
)

var errTooLong = errors.New("it decodes to more bytes than a chunk has")

var named = []Codec{
	{Name: "zstd", Decode: decodeZstd, Ratio: zstdRatio},
	{Name: "gzip", Decode: decodeGzip, Ratio: raw.DeflateRatio},
	{Name: "zlib", Decode: decodeZlib, Ratio: raw.DeflateRatio},
	{Name: "bz2", Decode: decodeBzip2, Ratio: raw.Bzip2Ratio},
	{Name: "lz4", Decode: decodeSizedLZ4, Ratio: lz4Ratio},
	{Name: "blosc", Decode: decodeBlosc, Ratio: zstdRatio},
}

// Compressor finds a compressor by Zarr's name for it.
func Compressor(name string) (Codec, bool) {
	for _, c := range named {
		if c.Name == name {
			return c, true
		}
	}
	return Codec{}, false
}

// The options of the shared coders are constants that they accept.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
		return d
	})
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(256<<10))
		return e
	})
)

// EncodeZstd compresses src, with a checksum. The caller returns the buffer.
func EncodeZstd(src []byte) *raw.Buffer {
	b := raw.Borrow(zstdEncoder().MaxEncodedSize(len(src)))
	b.Bytes = b.Bytes[:copy(b.Bytes, zstdEncoder().EncodeAll(src, b.Bytes[:0]))]
	return b
}

func decodeZstd(dst, src []byte) (int, error) {
	out, err := zstdDecoder().DecodeAll(src, dst[:0:len(dst)])
	if len(out) > len(dst) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return 0, errTooLong
	}
	return copy(dst, out), raw.Truncated(err) // usually they are the same memory, and nothing moves
}

var gzipReaders, zlibReaders sync.Pool

func decodeGzip(dst, src []byte) (int, error) {
	z, ok := gzipReaders.Get().(*gzip.Reader)
	if !ok {
		z = new(gzip.Reader)
	}
	defer gzipReaders.Put(z)
	if err := z.Reset(bytes.NewReader(src)); err != nil {
		return 0, raw.Truncated(err)
	}
	return drain(dst, z)
}

type zlibReader interface {
	io.Reader
	zlib.Resetter
}

func decodeZlib(dst, src []byte) (int, error) {
	var z io.Reader
	var err error
	if used, ok := zlibReaders.Get().(zlibReader); ok {
		z, err = used, used.Reset(bytes.NewReader(src), nil)
	} else {
		z, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return 0, raw.Truncated(err)
	}
	defer zlibReaders.Put(z)
	return drain(dst, z)
}

func decodeBzip2(dst, src []byte) (int, error) {
	return drain(dst, bzip2.NewReader(bytes.NewReader(src)))
}

// drain reads a stream to its end, where its checksum is.
func drain(dst []byte, r io.Reader) (int, error) {
	for filled := 0; ; {
		room := dst[filled:]
		if len(room) == 0 {
			room = make([]byte, 1)
		}
		n, err := r.Read(room)
		switch filled += n; {
		case filled > len(dst):
			return 0, errTooLong
		case errors.Is(err, io.EOF):
			return filled, nil
		case err != nil:
			return 0, raw.Truncated(err)
		}
	}
}

// decodeSizedLZ4 reads numcodecs' form of LZ4: a length, and one block.
func decodeSizedLZ4(dst, src []byte) (int, error) {
	if len(src) < 4 {
		return 0, raw.ErrTruncated
	}
	if int(binary.LittleEndian.Uint32(src)) > len(dst) {
		return 0, errTooLong
	}
	return decodeLZ4(dst, src[4:])
}

func decodeLZ4(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }

func decodeSnappy(dst, src []byte) (int, error) {
	if n, err := snappy.DecodedLen(src); err == nil && n > len(dst) {
		return 0, errTooLong
	}
	out, err := snappy.Decode(dst[:len(dst):len(dst)], src)
	return copy(dst, out), err
}
