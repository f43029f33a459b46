package checkpoint

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// This file is the stored format, which docs/checkpoints.md describes. Any
// change to it needs a new number, a new fixture, and a reader for the old one.
const (
	formatNumber = 1
	markerText   = "troupe checkpoint store, format %d\n"

	// The first byte of each kind of key.
	recordKind = 'r'
	headKind   = 'h'
	chunkKind  = 'c'
	baitKind   = 'x' // a key that is written only to be dropped

	// A tile of up to inlineBytes lies in its head; a larger one in chunks.
	inlineBytes = 448
	chunkBytes  = 256 << 10

	headOverhead   = 24
	recordOverhead = 25
	maxFingerprint = 255
	maxLabel       = 256
)

// A Key names a tile.
type Key struct {
	// Fingerprint identifies one output of one node. It has 1 to 255 bytes.
	Fingerprint []byte
	// Tile is the tile's number in that output's grid.
	Tile int64
}

// String returns the start of the fingerprint and the tile's number.
func (k Key) String() string { return fmt.Sprintf("%.8x/%d", k.Fingerprint, k.Tile) }

func (k Key) check() error {
	if n := len(k.Fingerprint); n == 0 || n > maxFingerprint {
		return fmt.Errorf("a fingerprint has 1 to %d bytes, not %d", maxFingerprint, n)
	}
	if k.Tile < 0 {
		return fmt.Errorf("tile number %d is negative", k.Tile)
	}
	return nil
}

// keyPrefix begins every key of one kind and fingerprint, and no other key.
func keyPrefix(kind byte, fingerprint []byte) []byte {
	key := make([]byte, 0, 2+len(fingerprint)+8+4)
	return append(append(key, kind, byte(len(fingerprint))), fingerprint...)
}

func (k Key) headKey() []byte {
	return binary.BigEndian.AppendUint64(keyPrefix(headKind, k.Fingerprint), uint64(k.Tile))
}

func (k Key) chunkKey(chunk int) []byte {
	key := binary.BigEndian.AppendUint64(keyPrefix(chunkKind, k.Fingerprint), uint64(k.Tile))
	return binary.BigEndian.AppendUint32(key, uint32(chunk))
}

// parseHeadKey undoes headKey. The result shares raw's memory.
func parseHeadKey(raw []byte) (Key, bool) {
	if len(raw) < 2 || len(raw) != 2+int(raw[1])+8 {
		return Key{}, false
	}
	end := len(raw) - 8
	return Key{Fingerprint: raw[2:end], Tile: int64(binary.BigEndian.Uint64(raw[end:]))}, true
}

// A head is what the index knows about a tile.
type head struct {
	size   int
	sum    uint64
	inline []byte
}

func headOf(data []byte) head {
	h := head{size: len(data), sum: xxh3.Hash(data)}
	if h.size <= inlineBytes {
		h.inline = data
	}
	return h
}

func (h head) chunks() int {
	if h.size <= inlineBytes {
		return 0
	}
	return (h.size + chunkBytes - 1) / chunkBytes
}

// encode seals the head with a checksum that covers the key too, so that a
// value found under the wrong key is noticed.
func (h head) encode(key []byte) []byte {
	value := make([]byte, 0, headOverhead+len(h.inline))
	value = binary.BigEndian.AppendUint64(value, uint64(h.size))
	value = binary.BigEndian.AppendUint64(value, h.sum)
	value = append(value, h.inline...)
	return binary.BigEndian.AppendUint64(value, xxh3.HashSeed(value, xxh3.Hash(key)))
}

func decodeHead(key, value []byte) (head, error) {
	end := len(value) - 8
	if len(value) < headOverhead || binary.BigEndian.Uint64(value[end:]) != xxh3.HashSeed(value[:end], xxh3.Hash(key)) {
		return head{}, fmt.Errorf("%w: its head fails its checksum", ErrDamaged)
	}
	return head{
		size: int(binary.BigEndian.Uint64(value)), sum: binary.BigEndian.Uint64(value[8:]), inline: value[16:end],
	}, nil
}

func (r *Record) encode() []byte {
	value := make([]byte, 0, recordOverhead+len(r.Label))
	for _, n := range []int64{r.Tiles, r.Bytes, r.LastUsed.UnixNano()} {
		value = binary.BigEndian.AppendUint64(value, uint64(n))
	}
	var flags byte
	if r.Result {
		flags = 1
	}
	label := strings.ToValidUTF8(r.Label[:min(len(r.Label), maxLabel)], "")
	return append(append(value, flags), label...)
}

// decode leaves the record blank if the value is not one, since a record only
// describes tiles and nothing's correctness rests on it.
func (r *Record) decode(value []byte) {
	if len(value) < recordOverhead {
		return
	}
	r.Tiles = int64(binary.BigEndian.Uint64(value))
	r.Bytes = int64(binary.BigEndian.Uint64(value[8:]))
	r.LastUsed = time.Unix(0, int64(binary.BigEndian.Uint64(value[16:])))
	r.Result = value[24]&1 != 0
	r.Label = string(value[recordOverhead:])
}
