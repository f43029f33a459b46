package zarr

import (
	"context"
	"fmt"
	"math"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Unpacker turns the values that xarray stored into those that it reads.
type Unpacker struct {
	// DType is the type of the results.
	DType tiles.DType

	array         *Array
	packed        tiles.DType // the stored dtype, with the sign that it is meant to have
	masks         []*tiles.Dense
	scaled        bool
	scale, offset float64
	clock         *clock
}

// Unpacker is nil if the array's values are stored as they are meant.
func (a *Array) Unpacker() (u *Unpacker, err error) {
	packing := a.Labels.Packing
	u = &Unpacker{array: a, packed: a.DType, scaled: packing[ScaleFactor] != nil || packing[AddOffset] != nil}
	if u.scale, u.offset, err = a.Labels.Scaling(); err != nil {
		return nil, err
	}
	if kind := a.DType.Kind(); kind == 'i' && packing[unsigned] == "true" {
		u.packed, _ = tiles.ParseDType("u" + a.DType.String())
	} else if kind == 'u' && packing[unsigned] == "false" {
		u.packed, _ = tiles.ParseDType(a.DType.String()[1:])
	}
	masked := u.addMasks(packing[fillValue])
	masked = u.addMasks(packing[missingValue]) || masked
	switch u.DType = u.packed; {
	case a.DType == tiles.Bool:
	case (a.DType.IsComplex() || a.DType.IsTime()) && (masked || u.scaled):
		return nil, fmt.Errorf("packed %v is not supported; with raw=True it is read as it is stored", a.DType)
	case packing[units] != nil && !a.DType.IsComplex() && !a.DType.IsTime():
		if u.clock, _ = clockOf(packing); u.clock != nil {
			u.DType = u.clock.dtype
		}
	case packing[trueDType] == "bool" && a.DType.Size() == 1:
		u.DType = tiles.Bool
	case u.scaled, masked && u.packed.Kind() != 'f' && u.packed.Size() > 2:
		u.DType = tiles.Float64
	case masked && u.packed.Kind() != 'f':
		u.DType = tiles.Float32
	}
	if u.DType == a.DType && (a.DType == tiles.Bool || !u.scaled && u.masks == nil) {
		return nil, nil
	}
	return u, nil
}

// addMasks takes a value, or a list, that stands for NaN. It reports whether there is one besides NaN itself.
func (u *Unpacker) addMasks(value any) (found bool) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, v := range values {
		if f, ok := numberOf(v); !ok || math.IsNaN(f) {
			continue
		}
		found = true
		for _, dtype := range []tiles.DType{u.array.DType, u.packed} {
			if mask := tiles.NewDense(dtype); setNumber(mask, fmt.Sprint(v)) {
				u.masks = append(u.masks, mask)
				break
			}
		}
	}
	return found
}

// String says what is done to the stored values.
func (u *Unpacker) String() string {
	text := u.array.DType.String()
	if u.scaled {
		text += fmt.Sprintf(" × %g + %g", u.scale, u.offset)
	}
	if u.clock != nil {
		return fmt.Sprintf("%s in %.60q", text, u.array.Labels.Packing[units])
	}
	if u.masks != nil {
		text += fmt.Sprintf(" with NaN for %g", u.masks[0].Float64(0))
	}
	return text
}

// Read is [Array.Read] of the unpacked values.
func (u *Unpacker) Read(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
	// No result is narrower than a stored value, so they are unpacked in place, from the end.
	stored := into.Bytes()[:into.Size()*u.packed.Size()]
	if err := u.array.Read(ctx, region, tiles.WrapBytes(u.array.DType, stored, into.Shape()...)); err != nil {
		return err
	}
	switch {
	case u.clock != nil:
		return u.unpackTimes(stored, into)
	case u.DType == tiles.Bool:
		(&raw.Layout{Stored: tiles.Bool}).Decode(stored)
	case u.packed == tiles.Float16:
		u.unpackHalves(stored, into)
	case u.DType == tiles.Float32:
		unpackTo(u, stored, nd.As[float32](into.Bytes()))
	case u.DType == tiles.Float64:
		unpackTo(u, stored, nd.As[float64](into.Bytes()))
	}
	return nil
}

func (u *Unpacker) unpackHalves(stored []byte, into *tiles.Dense) {
	from := tiles.WrapBytes(tiles.Float16, stored, into.Size())
	for i := into.Size() - 1; i >= 0; i-- {
		value := from.Float64(i)
		for _, mask := range u.masks {
			if value == mask.Float64(0) {
				value = nan
			}
		}
		if u.scaled {
			value = float64(value*u.scale) + u.offset
		}
		into.SetFloat64(i, value)
	}
}

func unpackTo[To float32 | float64](u *Unpacker, stored []byte, to []To) {
	map[tiles.DType]func(*Unpacker, []byte, []To){
		tiles.Int8: unpack[int8, To], tiles.Int16: unpack[int16, To], tiles.Int32: unpack[int32, To], tiles.Int64: unpack[int64, To],
		tiles.Uint8: unpack[uint8, To], tiles.Uint16: unpack[uint16, To], tiles.Uint32: unpack[uint32, To], tiles.Uint64: unpack[uint64, To],
		tiles.Float32: unpack[float32, To], tiles.Float64: unpack[float64, To],
	}[u.packed](u, stored, to)
}

func unpack[From int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64, To float32 | float64](
	u *Unpacker, stored []byte, to []To,
) {
	from, masks := nd.As[From](stored)[:len(to)], make([]From, len(u.masks))
	for i, mask := range u.masks {
		masks[i] = nd.As[From](mask.Bytes())[0]
	}
	scale, offset, missing := To(u.scale), To(u.offset), To(nan)
	if offset == 0 {
		offset = To(math.Copysign(0, -1)) // which changes nothing that it is added to
	}
	for i := len(to) - 1; i >= 0; i-- {
		// The conversion forbids a fused multiply-add, which would round differently.
		value := To(To(from[i])*scale) + offset //nolint:unconvert // see above
		for _, mask := range masks {
			if from[i] == mask {
				value = missing
			}
		}
		to[i] = value
	}
}
