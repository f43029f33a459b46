package zarr

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/troupe-array/troupe/tiles"
)

// The attributes with which xarray says how values are packed, and in which version 2 has the names of the axes.
const (
	ScaleFactor  = "scale_factor"
	AddOffset    = "add_offset"
	fillValue    = "_FillValue"
	missingValue = "missing_value"
	unsigned     = "_Unsigned"
	trueDType    = "dtype"
	units        = "units"
	calendar     = "calendar"
	dimensionsV2 = "_ARRAY_DIMENSIONS"
)

// Labels are what a file says of an array beyond its elements, in a form that both versions share.
type Labels struct {
	// Dims is nil, or has a name for each axis. A name may be empty.
	Dims []string
	// Attrs are JSON values. Packing has those of them that say how stored values are decoded.
	Attrs, Packing map[string]any
}

// SplitAttrs tells the attributes that describe values from those that pack them.
func SplitAttrs(all map[string]any) (attrs, packing map[string]any) {
	attrs, packing = object{}, object{}
	names := []string{ScaleFactor, AddOffset, fillValue, missingValue, unsigned}
	if _, isTime := clockOf(all); isTime {
		names = append(names, units, calendar, trueDType)
	}
	for name, value := range all {
		if slices.Contains(names, name) || name == trueDType && value == "bool" {
			packing[name] = value
		} else {
			attrs[name] = value
		}
	}
	return attrs, packing
}

// labelsOf reads an array's metadata and its attributes.
func labelsOf(d *document, attributes object) (l Labels) {
	l.Attrs, l.Packing = SplitAttrs(attributes)
	names, _ := d.fields["dimension_names"].([]any)
	if listed, ok := l.Attrs[dimensionsV2].([]any); ok {
		if delete(l.Attrs, dimensionsV2); names == nil {
			names = listed
		}
		// To xarray, version 2's fill value is a mask. To others it is only what an unwritten chunk holds.
		if fill := d.fields["fill_value"]; d.Format == 2 && fill != nil {
			l.Packing[fillValue] = fill
		}
	}
	if len(names) == len(d.Shape) && names != nil {
		l.Dims = make([]string, len(names))
		for axis, name := range names {
			l.Dims[axis], _ = name.(string)
		}
	}
	if text, ok := l.Packing[fillValue].(string); ok {
		if bits, err := base64.StdEncoding.DecodeString(text); err == nil && len(bits) == 8 {
			l.Packing[fillValue] = math.Float64frombits(binary.LittleEndian.Uint64(bits))
		}
	}
	return l
}

// documents adds the labels to an array's metadata, and gives the files that hold both.
func (l Labels) documents(version int, dtype tiles.DType, metadata object) map[string]object {
	attributes := object{}
	maps.Copy(attributes, l.Attrs)
	maps.Copy(attributes, l.Packing)
	mask, masked := numberOf(l.Packing[fillValue])
	if masked && dtype.Kind() == 'f' && version == 3 {
		attributes[fillValue] = base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint64(nil, math.Float64bits(mask)))
	}
	if version == 3 {
		if metadata["attributes"] = attributes; l.Dims != nil {
			metadata["dimension_names"] = l.Dims
		}
		return map[string]object{nodeV3: metadata}
	}
	if l.Dims != nil {
		attributes[dimensionsV2], metadata["fill_value"] = l.Dims, nil // or xarray would mask every zero
		if masked {
			if metadata["fill_value"] = l.Packing[fillValue]; math.IsNaN(mask) || math.IsInf(mask, 0) {
				metadata["fill_value"] = nonFiniteName(mask)
			}
			delete(attributes, fillValue)
		}
	}
	if len(attributes) == 0 {
		return map[string]object{arrayV2: metadata}
	}
	return map[string]object{arrayV2: metadata, attributesV2: attributes}
}

// numberOf reads a JSON number, a name such as "NaN", or a list of one of them.
func numberOf(value any) (float64, bool) {
	if list, ok := value.([]any); ok && len(list) == 1 {
		value = list[0]
	}
	f, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	return f, err == nil
}

// Scaling is the factor and the offset that the labels give.
func (l Labels) Scaling() (scale, offset float64, err error) {
	numbers := []float64{1, 0}
	for i, name := range []string{ScaleFactor, AddOffset} {
		if value := l.Packing[name]; value != nil {
			var ok bool
			if numbers[i], ok = numberOf(value); !ok {
				return 0, 0, fmt.Errorf("its %s, %.40q, is not a number; with raw=True it is read as it is stored", name, fmt.Sprint(value))
			}
		}
	}
	return numbers[0], numbers[1], nil
}
