// Package nrrd reads and writes the headers of NRRD volumes, and decodes their text encodings.
package nrrd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// Magic starts every header.
const Magic = "NRRD00"

const (
	maxHeader = 64 << 20
	maxRank   = 16
	// AtEnd is the ByteSkip of voxels that end their file.
	AtEnd = -1
)

// Header describes a volume.
type Header struct {
	Layout raw.Layout
	Frame  *space.Frame
	// Encoding is "raw", "text", "hex", "gzip" or "bzip2".
	Encoding string
	// Files hold equal shares of the voxels. If there are none, the voxels follow the header's Length bytes.
	Files  []string
	Length int64
	// Lines are skipped before decompression, and bytes after it.
	LineSkip, ByteSkip int64
}

// typeNames has each dtype's spellings, starting with the one that is written.
var typeNames = map[tiles.DType][]string{
	tiles.Int8:    {"int8", "int8_t", "signed char"},
	tiles.Uint8:   {"uint8", "uint8_t", "uchar", "unsigned char"},
	tiles.Int16:   {"int16", "int16_t", "short", "short int", "signed short", "signed short int"},
	tiles.Uint16:  {"uint16", "uint16_t", "ushort", "unsigned short", "unsigned short int"},
	tiles.Int32:   {"int32", "int32_t", "int", "signed int"},
	tiles.Uint32:  {"uint32", "uint32_t", "uint", "unsigned int"},
	tiles.Int64:   {"int64", "int64_t", "longlong", "long long", "long long int", "signed long long", "signed long long int"},
	tiles.Uint64:  {"uint64", "uint64_t", "ulonglong", "unsigned long long", "unsigned long long int"},
	tiles.Float32: {"float"},
	tiles.Float64: {"double"},
}

var encodings = map[string]string{
	"raw": "raw", "txt": "text", "text": "text", "ascii": "text", "hex": "hex",
	"gz": "gzip", "gzip": "gzip", "bz2": "bzip2", "bzip2": "bzip2",
}

// fields are a header's values, by their names in lower case and without spaces.
type fields map[string]string

// ReadHeader reads an attached or detached header.
func ReadHeader(r io.Reader) (*Header, error) {
	h := &Header{}
	f, err := h.readFields(bufio.NewReader(io.LimitReader(r, maxHeader)))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"type", "dimension", "sizes", "encoding"} {
		if f[name] == "" {
			return nil, fmt.Errorf("truncated, or its header is wrong: the field %q is missing", name)
		}
	}
	for _, step := range []func(fields) error{h.readShape, h.readElements, h.readSkips, h.readFiles} {
		if err := step(f); err != nil {
			return nil, err
		}
	}
	h.Frame, err = f.frame(h.Layout.Shape)
	return h, err
}

func (h *Header) readFields(r *bufio.Reader) (fields, error) {
	f := fields{}
	for number := 1; ; number++ {
		line, err := r.ReadString('\n')
		if h.Length += int64(len(line)); h.Length == maxHeader {
			return nil, fmt.Errorf("the header does not end within %d bytes", maxHeader)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		line = strings.TrimSpace(line)
		name, value, isField := strings.Cut(line, ":")
		name = strings.ReplaceAll(strings.ToLower(name), " ", "")
		switch {
		case number == 1:
			if err := checkMagic(line); err != nil {
				return nil, err
			}
		case line == "":
			return f, nil
		case isList(f["datafile"]):
			h.Files = append(h.Files, line)
		case line[0] == '#':
		case !isField:
			return nil, fmt.Errorf("line %d of the header is not a field: %.60q", number, line)
		case !strings.HasPrefix(value, "="):
			f[name] = strings.TrimSpace(value)
		case name == "byteskip" && f[name] == "": // pynrrd has written this field as a key and value
			f[name] = strings.TrimSpace(value[1:])
		}
	}
}

func checkMagic(line string) error {
	version, isNRRD := strings.CutPrefix(line, Magic)
	if !isNRRD {
		return errors.New("not a NRRD file: it does not start with NRRD000")
	}
	if !slices.Contains([]string{".01", "01", "02", "03", "04", "05"}, version) {
		return fmt.Errorf("version %.12q is not supported; NRRD0001 to NRRD0005 are", line)
	}
	return nil
}

func (f fields) malformed(name string) error {
	return fmt.Errorf("the header's field %q is malformed: %.80q", name, f[name])
}

func (h *Header) readShape(f fields) error {
	for word := range strings.FieldsSeq(f["sizes"]) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return f.malformed("sizes")
		}
		h.Layout.Shape = append(h.Layout.Shape, n)
	}
	if rank, err := strconv.Atoi(f["dimension"]); err != nil || rank != len(h.Layout.Shape) {
		return fmt.Errorf("the header is wrong: its dimension is %.20q, but it has %d sizes", f["dimension"], len(h.Layout.Shape))
	}
	h.Layout.ColumnMajor = true
	return raw.CheckShape(h.Layout.Shape)
}

func (h *Header) readElements(f fields) error {
	for dtype, names := range typeNames {
		if slices.Contains(names, strings.ToLower(f["type"])) {
			h.Layout.Stored = dtype
		}
	}
	if h.Layout.Stored == 0 {
		return raw.UnsupportedDType(fmt.Sprintf("%.40q", f["type"]))
	}
	if h.Encoding = encodings[strings.ToLower(f["encoding"])]; h.Encoding == "" {
		return fmt.Errorf("the encoding %.40q is not supported; raw, text, hex, gzip and bzip2 are", f["encoding"])
	}
	if h.Layout.Stored.Size() == 1 || h.Encoding == "text" {
		return nil
	}
	endian := strings.ToLower(f["endian"])
	if h.Layout.BigEndian = endian == "big"; endian != "big" && endian != "little" {
		return errors.New(`the header does not give the byte order; add "endian: little" or "endian: big"`)
	}
	return nil
}

func (h *Header) readSkips(f fields) (err error) {
	if text := f["lineskip"]; text != "" {
		if h.LineSkip, err = strconv.ParseInt(text, 10, 64); err != nil || h.LineSkip < 0 {
			return f.malformed("lineskip")
		}
	}
	if text := f["byteskip"]; text != "" {
		h.ByteSkip, err = strconv.ParseInt(text, 10, 64)
		if err != nil || h.ByteSkip < AtEnd || h.ByteSkip == AtEnd && (h.Encoding == "text" || h.Encoding == "hex") {
			return f.malformed("byteskip")
		}
	}
	return nil
}
