package zarr

import (
	"cmp"
	"errors"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

var filterNames = []string{"astype", "bitround", "delta", "fixedscaleoffset", "quantize"}

// filter is one of numcodecs' that turn elements into other elements.
type filter struct {
	encoded, decoded tiles.DType
	// With delta, each element is stored as its difference from the last.
	delta bool
	// Unless scale is 0, an element is the stored one / scale + offset.
	scale, offset float64
}

// addFilter leaves out one that only rounds. In version 2 a filter comes after the bytes, and its dtype gives their order.
func (p *pipeline) addFilter(name string, s settings, afterBytes bool) error {
	f := filter{encoded: p.layout.Stored, decoded: p.layout.Stored, delta: name == "delta"}
	bigEndian := p.layout.BigEndian
	if descr := cmp.Or(s.DecodeDType, s.DType); descr != "" {
		if dtype, big, err := parseDType(descr); err != nil || dtype != f.decoded || afterBytes && big != bigEndian {
			return errors.New("its dtype is not that of the elements that it is given")
		}
	}
	if descr := cmp.Or(s.EncodeDType, s.AsType); descr != "" {
		var err error
		if f.encoded, bigEndian, err = parseDType(descr); err != nil {
			return err
		}
	}
	if name == "fixedscaleoffset" {
		if s.Scale == nil || *s.Scale == 0 {
			return errors.New("it has no scale")
		}
		f.scale, f.offset = *s.Scale, s.Offset
	}
	if f == (filter{encoded: f.decoded, decoded: f.decoded}) && (!afterBytes || bigEndian == p.layout.BigEndian) {
		return nil
	}
	switch {
	case len(p.codecs) > 0 || p.shard != nil:
		return errors.New("it is not supported after a compressor or a shard")
	case f.encoded.IsComplex() || f.decoded.IsComplex():
		return errors.New("it is not supported for complex numbers")
	case f.encoded.IsTime() && f.decoded.IsTime() && f.encoded != f.decoded:
		return errors.New("it is not supported with a change of unit")
	case f.delta && (f.decoded == tiles.Bool || f.decoded == tiles.Float16):
		return errors.New("it is supported only for integers, float32 and float64")
	}
	p.filters, p.layout.Stored, p.layout.BigEndian = append(p.filters, f), f.encoded, afterBytes && bigEndian
	return nil
}

// parseDType takes "<f4" or "float32".
func parseDType(text string) (dtype tiles.DType, bigEndian bool, err error) {
	if dtype, bigEndian, err = npy.ParseDescr(text); err != nil {
		if named, failed := tiles.ParseDType(text); failed == nil {
			return named, false, nil
		}
	}
	return dtype, bigEndian && dtype.Size() > 1, err
}

func undoFilters(filters []filter, into, from []byte) {
	for i, f := range slices.Backward(filters) {
		to := into
		if i > 0 {
			between := raw.Borrow(len(from) / f.encoded.Size() * f.decoded.Size())
			defer between.Return()
			to = between.Bytes
		}
		f.undo(to, from)
		from = to
	}
}

func (f filter) undo(to, from []byte) {
	if f.scale != 0 {
		// NumPy divides integers in float64, and floats in their own precision.
		precision := tiles.Float64
		if f.encoded.Kind() == 'f' {
			precision = f.encoded
		}
		between := raw.Borrow(len(from) / f.encoded.Size() * precision.Size())
		defer between.Return()
		cast(precision, between.Bytes, f.encoded, from)
		f.unscale(precision, between.Bytes)
		from, f.encoded = between.Bytes, precision
	}
	if cast(f.decoded, to, f.encoded, from); f.delta {
		undoDelta(f.decoded, to)
	}
}

func (f filter) unscale(dtype tiles.DType, data []byte) {
	switch dtype {
	case tiles.Float64:
		unscale(nd.As[float64](data), f.scale, f.offset)
	case tiles.Float32:
		unscale(nd.As[float32](data), float32(f.scale), float32(f.offset))
	default:
		halves, settings := tiles.WrapBytes(dtype, data, len(data)/2), tiles.NewDense(dtype, 2)
		settings.SetFloat64(0, f.scale)
		settings.SetFloat64(1, f.offset)
		for i := range halves.Size() {
			halves.SetFloat64(i, halves.Float64(i)/settings.Float64(0))
			halves.SetFloat64(i, halves.Float64(i)+settings.Float64(1))
		}
	}
}

func unscale[T float32 | float64](values []T, scale, offset T) {
	for i, v := range values {
		values[i] = v/scale + offset
	}
}

// cast is NumPy's astype, a batch at a time through int64 or float64.
func cast(toType tiles.DType, to []byte, fromType tiles.DType, from []byte) {
	if toType == fromType {
		copy(to, from)
		return
	}
	count := len(from) / fromType.Size()
	source, target := tiles.WrapBytes(fromType, from, count), tiles.WrapBytes(toType, to, count)
	// Only a uint64 is beyond int64, which matters where it does not simply wrap.
	if fromType.Kind() != 'f' && (fromType != tiles.Uint64 || toType.Kind() != 'f') {
		castThrough(target, source, target.SetInt64, source.Int64)
	} else {
		castThrough(target, source, target.SetFloat64, source.Float64)
	}
}

// castThrough has loops of its own for the dtypes that packed data has, and takes any other element by element.
func castThrough[Wide int64 | float64](target, source *tiles.Dense, set func(int, Wide), get func(int) Wide) {
	var room [512]Wide
	for first := 0; first < source.Size(); first += len(room) {
		batch := room[:min(len(room), source.Size()-first)]
		switch from := source.Bytes(); source.DType() {
		case tiles.Uint8:
			convert(batch, from[first:])
		case tiles.Int16:
			convert(batch, nd.As[int16](from)[first:])
		case tiles.Uint16:
			convert(batch, nd.As[uint16](from)[first:])
		case tiles.Int32:
			convert(batch, nd.As[int32](from)[first:])
		case tiles.Float32:
			convert(batch, nd.As[float32](from)[first:])
		case tiles.Float64:
			convert(batch, nd.As[float64](from)[first:])
		default:
			for i := range batch {
				batch[i] = get(first + i)
			}
		}
		switch to := target.Bytes(); target.DType() {
		case tiles.Float32:
			convert(nd.As[float32](to)[first:][:len(batch)], batch)
		case tiles.Float64:
			convert(nd.As[float64](to)[first:][:len(batch)], batch)
		default:
			for i, v := range batch {
				set(first+i, v)
			}
		}
	}
}

type number interface {
	uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

func convert[To, From number](to []To, from []From) {
	for i, v := range from[:len(to)] {
		to[i] = To(v)
	}
}

func undoDelta(dtype tiles.DType, data []byte) {
	switch {
	case dtype == tiles.Float32:
		accumulate(nd.As[float32](data))
	case dtype == tiles.Float64:
		accumulate(nd.As[float64](data))
	case dtype.Size() == 1:
		accumulate(data)
	case dtype.Size() == 2:
		accumulate(nd.As[uint16](data))
	case dtype.Size() == 4:
		accumulate(nd.As[uint32](data))
	default:
		accumulate(nd.As[uint64](data))
	}
}

func accumulate[T number](values []T) {
	for i := 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
}
