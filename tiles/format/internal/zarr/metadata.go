// Package zarr reads and writes Zarr arrays in a directory, a zip file or a store, versions 2 and 3.
//
// Regions need not match chunks. A chunk that is read in parts waits, decoded,
// in a small cache; one that is written in parts is put together in memory or,
// failing that, on disk.
package zarr

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// The names of a node's metadata.
const (
	nodeV3         = "zarr.json"
	arrayV2        = ".zarray"
	groupV2        = ".zgroup"
	attributesV2   = ".zattrs"
	consolidatedV2 = ".zmetadata"
)

// Metadata describes an array.
type Metadata struct {
	Version int
	DType   tiles.DType
	Shape   []int

	fill   *tiles.Dense
	chunks *pipeline
	keying
}

// extension is version 3's way to name and configure a part of an array.
type extension struct {
	Name          string   `json:"name"`
	Configuration settings `json:"configuration,omitzero"`
}

// settings are the options that matter to a reader, of all extensions and of version 2's codecs.
type settings struct {
	ID            string          `json:"id,omitempty"`
	ChunkShape    []int           `json:"chunk_shape,omitzero"`
	Separator     string          `json:"separator,omitempty"`
	Endian        string          `json:"endian,omitempty"`
	Order         json.RawMessage `json:"order,omitempty"`
	Codecs        []extension     `json:"codecs,omitempty"`
	IndexCodecs   []extension     `json:"index_codecs,omitempty"`
	IndexLocation string          `json:"index_location,omitempty"`
	Location      string          `json:"location,omitempty"`
	ElementSize   *int            `json:"elementsize,omitempty"`
	DType         string          `json:"dtype,omitempty"`
	AsType        string          `json:"astype,omitempty"`
	EncodeDType   string          `json:"encode_dtype,omitempty"`
	DecodeDType   string          `json:"decode_dtype,omitempty"`
	Scale         *float64        `json:"scale,omitempty"`
	Offset        float64         `json:"offset,omitempty"`
	Unit          string          `json:"unit,omitempty"`
	ScaleFactor   int             `json:"scale_factor,omitempty"`
}

// UnmarshalJSON also accepts a bare name.
func (e *extension) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &e.Name) == nil {
		return nil
	}
	type plain extension
	return json.Unmarshal(text, (*plain)(e))
}

// document is the fields of zarr.json and .zarray.
type document struct {
	Format   int             `json:"zarr_format"`
	NodeType string          `json:"node_type"`
	Shape    []int           `json:"shape"`
	Fill     json.RawMessage `json:"fill_value"`

	DataType     extension   `json:"data_type"`
	Grid         extension   `json:"chunk_grid"`
	KeyEncoding  extension   `json:"chunk_key_encoding"`
	Codecs       []extension `json:"codecs"`
	Transformers []extension `json:"storage_transformers"`

	Descr      json.RawMessage `json:"dtype"`
	Chunks     []int           `json:"chunks"`
	Order      string          `json:"order"`
	Separator  string          `json:"dimension_separator"`
	Filters    []settings      `json:"filters"`
	Compressor *settings       `json:"compressor"`

	// fields has them all, known or not.
	fields object
}

// knownFields are those of version 3's arrays and groups.
var knownFields = []string{
	"zarr_format", "node_type", "shape", "data_type", "chunk_grid", "chunk_key_encoding", "fill_value", "codecs",
	"attributes", "storage_transformers", "dimension_names", "consolidated_metadata",
}

// nan is NumPy's NaN. Go's has another payload.
var nan = math.Float64frombits(0x7ff8 << 48)

func parseDocument(text []byte) (d *document, err error) {
	d = &document{}
	if err := json.Unmarshal(strictJSON(text), d); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if d.Format != 2 && d.Format != 3 {
		return nil, fmt.Errorf("zarr_format %d is not supported; 2 and 3 are", d.Format)
	}
	d.fields, err = parseObject(text)
	return d, err
}

// checkFields refuses a field of version 3 that is unknown, unless it says that it may be ignored.
func (d *document) checkFields() error {
	for _, name := range slices.Sorted(maps.Keys(d.fields)) {
		if field, _ := d.fields[name].(object); d.Format == 3 && !slices.Contains(knownFields, name) && field["must_understand"] != false {
			return fmt.Errorf("the field %.40q is not supported, and a reader must understand it", name)
		}
	}
	return nil
}

// attributes are in the document, or in version 2 beside it.
func (d *document) attributes(read reader) (object, error) {
	if d.Format == 3 {
		attributes, _ := d.fields["attributes"].(object)
		return attributes, nil
	}
	return read.object(attributesV2)
}

func (d *document) metadata() (*Metadata, error) {
	if d.Shape == nil {
		return nil, errors.New("the metadata gives no shape")
	}
	err := cmp.Or(d.checkFields(), raw.CheckShape(d.Shape))
	if err == nil && d.Format == 2 {
		err = d.upgrade()
	}
	if err != nil {
		return nil, err
	}
	m := &Metadata{Version: d.Format, Shape: d.Shape}
	if name, isTime := strings.CutPrefix(d.DataType.Name, "numpy."); isTime && d.DataType.Configuration.ScaleFactor == 1 {
		d.DataType.Name = name + "[" + d.DataType.Configuration.Unit + "]"
	}
	if m.DType, err = tiles.ParseDType(d.DataType.Name); err != nil {
		return nil, raw.UnsupportedDType(fmt.Sprintf("%.40q", d.DataType.Name))
	}
	switch chunk := d.Grid.Configuration.ChunkShape; {
	case d.Grid.Name != "regular":
		return nil, fmt.Errorf("the chunk grid %.40q is not supported; only regular ones are", d.Grid.Name)
	case len(d.Transformers) > 0:
		return nil, fmt.Errorf("the storage transformer %.40q is not supported", d.Transformers[0].Name)
	case len(chunk) != len(d.Shape):
		return nil, fmt.Errorf("chunks of %s do not suit shape %s", raw.Tuple(chunk), raw.Tuple(d.Shape))
	}
	if err := m.keying.read(d); err != nil {
		return nil, err
	}
	if m.fill, err = parseFill(d.Fill, m.DType); err != nil {
		return nil, err
	}
	chunk := d.Grid.Configuration.ChunkShape
	for axis, n := range d.Shape {
		if n == 0 {
			chunk[axis] = max(chunk[axis], 1)
		}
	}
	m.chunks, err = newPipeline(m.DType, chunk, d.Codecs)
	return m, err
}

// upgrade restates version 2's fields as version 3's.
func (d *document) upgrade() error {
	d.Grid = extension{"regular", settings{ChunkShape: d.Chunks}}
	d.KeyEncoding = extension{"v2", settings{Separator: d.Separator}}
	var descr string
	if json.Unmarshal(d.Descr, &descr) != nil {
		return raw.UnsupportedDType(fmt.Sprintf("%.40q", d.Descr))
	}
	dtype, bigEndian, err := npy.ParseDescr(descr)
	if err != nil {
		return err
	}
	d.DataType.Name = dtype.String()
	d.Codecs = []extension{{"bytes", settings{Endian: "little"}}}
	if bigEndian {
		d.Codecs[0].Configuration.Endian = "big"
	}
	if d.Order == "F" {
		d.Codecs = slices.Insert(d.Codecs, 0, extension{"transpose", settings{Order: []byte(`"F"`)}})
	} else if d.Order != "C" && d.Order != "" {
		return fmt.Errorf(`the order %.20q is neither "C" nor "F"`, d.Order)
	}
	if d.Compressor != nil {
		d.Filters = append(d.Filters, *d.Compressor)
	}
	for _, s := range d.Filters {
		d.Codecs = append(d.Codecs, extension{s.ID, s})
	}
	return nil
}

func parseFill(value json.RawMessage, dtype tiles.DType) (*tiles.Dense, error) {
	fill := tiles.NewDense(dtype)
	var parts []json.RawMessage
	if dtype.IsComplex() && json.Unmarshal(value, &parts) == nil && len(parts) == 2 {
		for i, part := range parts {
			number, err := parseFill(part, dtype.Part())
			if err != nil {
				return nil, err
			}
			copy(fill.Bytes()[i*dtype.Part().Size():], number.Bytes())
		}
		return fill, nil
	}
	text := strings.Trim(strings.TrimPrefix(string(value), bareEscaped), `"`)
	if text == "" || text == "null" || text == "false" {
		return fill, nil
	}
	if text == "NaT" && dtype.IsTime() {
		text = strconv.FormatInt(tiles.NaT, 10)
	}
	if text == "true" {
		text = "1"
	}
	if digits, isBits := strings.CutPrefix(text, "0x"); isBits {
		bits, err := strconv.ParseUint(digits, 16, 8*dtype.Size())
		if err == nil && dtype.Kind() == 'f' {
			for i := range fill.Bytes() {
				fill.Bytes()[i] = byte(bits >> (8 * i))
			}
			return fill, nil
		}
	} else if setNumber(fill, text) {
		return fill, nil
	}
	return nil, fmt.Errorf("the fill value %.40q does not suit %v", text, dtype)
}

// setNumber reports whether an element can hold the number. Integers beyond 2⁵³ stay exact.
func setNumber(element *tiles.Dense, text string) bool {
	value, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(value) {
		value = nan
	}
	element.SetFloat64(0, value)
	if element.DType().Kind() == 'f' {
		return err == nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		element.SetInt64(0, n)
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		element.SetInt64(0, int64(n))
	}
	return err == nil && element.Float64(0) == value
}

// Chunks is the shape of the pieces that are decoded whole and, if files hold several, of the files.
func (m *Metadata) Chunks() (chunks, shards []int) {
	if m.chunks.shard != nil {
		shards = m.chunks.shape
	}
	return m.chunks.innermost(), shards
}

// Codecs names the steps from elements to bytes.
func (m *Metadata) Codecs() []string { return m.chunks.names }
