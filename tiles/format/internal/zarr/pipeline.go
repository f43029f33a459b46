package zarr

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/codec"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// maxChunk is the most bytes that are decoded at once. Blosc and LZ4 have the same limit.
const maxChunk = 2 << 30

// pipeline is how chunks of one shape are stored: their axes are reordered, they
// become either packed elements or a shard of smaller chunks, and codecs encode the bytes.
type pipeline struct {
	shape  []int
	order  []int      // stored axis i is axis order[i] of the chunk
	layout raw.Layout // in the stored order
	// decoded is the layout once the filters have been undone.
	decoded raw.Layout
	filters []filter
	shard   *shard
	codecs  []codec.Codec
	names   []string
}

// shard is a file of inner chunks, with an index of their offsets and lengths.
type shard struct {
	inner, index *pipeline
	indexFirst   bool
	indexBytes   int64
}

func newPipeline(dtype tiles.DType, shape []int, steps []extension) (*pipeline, error) {
	if raw.CheckShape(shape) != nil || slices.Contains(shape, 0) {
		return nil, fmt.Errorf("no chunk can have the shape %s", raw.Tuple(shape))
	}
	p := &pipeline{shape: shape, order: identity(len(shape)), layout: raw.Layout{Stored: dtype, Shape: shape}}
	serialized := false
	for _, step := range steps {
		var err error
		name := strings.TrimPrefix(step.Name, "numcodecs.")
		serializes := name == "bytes" || name == "endian" || name == "sharding_indexed"
		switch {
		case serialized && (serializes || name == "transpose"):
			err = errors.New("it is out of order")
		case name == "transpose":
			err = p.transpose(step.Configuration.Order)
		case name == "sharding_indexed":
			err = p.divide(step.Configuration)
		case serializes:
			err = p.setEndian(step.Configuration.Endian)
		case slices.Contains(filterNames, name):
			err = p.addFilter(name, step.Configuration, serialized)
		default:
			err = p.addCodec(name, step.Configuration)
		}
		if err != nil {
			return nil, fmt.Errorf("codec %.40q: %w", step.Name, err)
		}
		if serialized = serialized || serializes; !serializes {
			p.names = append(p.names, name)
		}
	}
	if !serialized {
		return nil, errors.New(`the codecs lack "bytes"`)
	}
	p.decoded = raw.Layout{Stored: dtype, Shape: p.layout.Shape}
	if !p.plain() && max(p.layout.Size(), p.decoded.Size()) > maxChunk {
		return nil, fmt.Errorf("a chunk of %s has %d bytes, and the limit is %d", raw.Tuple(shape), p.decoded.Size(), maxChunk)
	}
	return p, nil
}

// plain reports whether parts of a chunk can be read without decoding all of it.
func (p *pipeline) plain() bool { return len(p.codecs) == 0 && len(p.filters) == 0 }

func identity(n int) []int {
	axes := make([]int, n)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

func permuted(values, order []int) []int {
	moved := make([]int, len(order))
	for i, axis := range order {
		moved[i] = values[axis]
	}
	return moved
}

func (p *pipeline) transpose(text json.RawMessage) error {
	axes := identity(len(p.shape))
	var order []int
	switch string(text) {
	case `"C"`:
		order = axes
	case `"F"`:
		order = raw.Reversed(axes)
	default:
		if json.Unmarshal(text, &order) != nil || !slices.Equal(slices.Sorted(slices.Values(order)), axes) {
			return fmt.Errorf("%.60q is not an order of %d axes", text, len(axes))
		}
	}
	if slices.ContainsFunc(p.filters, func(f filter) bool { return f.delta }) {
		return errors.New("it is not supported after delta")
	}
	p.order, p.layout.Shape = permuted(p.order, order), permuted(p.layout.Shape, order)
	return nil
}

func (p *pipeline) setEndian(endian string) error {
	if endian != "" && endian != "little" && endian != "big" {
		return fmt.Errorf("%.20q is not a byte order", endian)
	}
	if p.layout.BigEndian = endian == "big" && p.layout.Stored.Size() > 1; p.layout.BigEndian {
		p.names = append(p.names, "big-endian")
	}
	return nil
}

func (p *pipeline) divide(s settings) (err error) {
	shape := p.layout.Shape
	var counts []int
	for axis, n := range s.ChunkShape {
		if len(s.ChunkShape) == len(shape) && n > 0 && shape[axis]%n == 0 {
			counts = append(counts, shape[axis]/n)
		}
	}
	if len(counts) != len(shape) || len(s.ChunkShape) != len(shape) {
		return fmt.Errorf("chunks of %s do not divide shards of %s", raw.Tuple(s.ChunkShape), raw.Tuple(shape))
	}
	if len(p.filters) > 0 {
		return errors.New("it is not supported after a filter")
	}
	sh := &shard{indexFirst: s.IndexLocation == "start"}
	if sh.inner, err = newPipeline(p.layout.Stored, s.ChunkShape, s.Codecs); err != nil {
		return err
	}
	if sh.index, err = newPipeline(tiles.Uint64, append(counts, 2), s.IndexCodecs); err != nil {
		return err
	}
	sh.indexBytes = sh.index.layout.Size()
	for _, c := range sh.index.codecs {
		if sh.indexBytes += int64(c.Overhead); c.Ratio > 1 {
			return errors.New("its index is compressed, which the format forbids")
		}
	}
	p.shard, p.names = sh, append(p.names, sh.inner.names...)
	return nil
}

func (p *pipeline) addCodec(name string, s settings) error {
	c, known := codec.Compressor(name)
	if !known {
		c, known = codec.Checksum(name, s.Location)
	}
	if name == "shuffle" {
		if c, known = codec.Shuffle(4), true; s.ElementSize != nil {
			c = codec.Shuffle(*s.ElementSize)
		}
	}
	if !known {
		return errors.New("it is not supported; store the array with zstd, blosc, gzip, zlib, lz4 or bz2")
	}
	p.codecs = append(p.codecs, c)
	return nil
}

// innermost is the shape of the pieces that are decoded whole, with its axes in the chunk's order.
func (p *pipeline) innermost() []int {
	if p.shard == nil || !p.plain() {
		return p.shape
	}
	shape := make([]int, len(p.shape))
	for i, n := range p.shard.inner.innermost() {
		shape[p.order[i]] = n
	}
	return shape
}

// serialBound is at least the length of a chunk before its codecs.
func (p *pipeline) serialBound() int {
	if p.shard == nil {
		return int(p.layout.Size())
	}
	chunks := nd.Count(p.shard.index.shape) / 2
	return min(int(p.shard.indexBytes)+min(chunks, maxChunk)*p.shard.inner.bound(len(p.shard.inner.codecs)), maxChunk)
}

// bound is at least the length of a chunk after its first few codecs.
func (p *pipeline) bound(codecs int) int {
	size := min(p.serialBound(), maxChunk)
	for range codecs {
		size = min(size+size/4+1024, maxChunk+maxChunk/4) // compressors expand what they cannot shrink
	}
	return size
}
