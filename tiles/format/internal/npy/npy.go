// Package npy reads the headers of NumPy's .npy files, versions 1.0 to 3.0, and writes version 1.0.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Magic starts every file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 20
	alignment = 64
)

// ReadHeader reads up to the first element.
func ReadHeader(r io.Reader) (raw.Layout, error) {
	var start [12]byte
	n, err := io.ReadFull(r, start[:10])
	if !strings.HasPrefix(Magic, string(start[:min(n, len(Magic))])) {
		return raw.Layout{}, errors.New(`not a .npy file: it does not start with \x93NUMPY`)
	}
	switch major := start[6]; {
	case err != nil, major == 1:
	case major == 2, major == 3:
		_, err = io.ReadFull(r, start[10:])
		n = len(start)
	default:
		return raw.Layout{}, fmt.Errorf(".npy version %d.%d is not supported; 1.0 to 3.0 are", major, start[7])
	}
	if err != nil {
		return raw.Layout{}, raw.Truncated(err)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return raw.Layout{}, fmt.Errorf("the header claims to be %d bytes long, and the limit is %d", length, maxHeader)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return raw.Layout{}, raw.Truncated(err)
	}
	layout, err := parseDict(string(text))
	if err != nil {
		return raw.Layout{}, err
	}
	layout.Offset = int64(n + len(text))
	return layout, raw.CheckShape(layout.Shape)
}

// Header is what precedes the elements of a little-endian, row-major array.
func Header(dtype tiles.DType, shape []int) []byte {
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", Descr(dtype), raw.Tuple(shape))
	const fixed = len(Magic) + 4
	dict += strings.Repeat(" ", alignment-1-(fixed+len(dict))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(dict)))
	return append(header, dict...)
}

// Descr is NumPy's type string for a little-endian dtype.
func Descr(dtype tiles.DType) string {
	order := '<'
	if dtype.Size() == 1 {
		order = '|'
	}
	if unit := dtype.Unit(); unit != tiles.Generic {
		return fmt.Sprintf("<%c8[%v]", dtype.Kind(), unit)
	}
	return fmt.Sprintf("%c%c%d", order, dtype.Kind(), dtype.Size())
}

var unsupportedKinds = map[byte]string{
	'c': "extended precision", 'O': "Python objects", 'S': "byte strings", 'a': "byte strings", 'U': "text",
	'V': "opaque records", 'M': "dates in this unit", 'm': "time spans in this unit", 'f': "extended precision",
}

// ParseDescr reads NumPy's type string, such as ">f4".
func ParseDescr(descr string) (dtype tiles.DType, bigEndian bool, err error) {
	bare := strings.TrimLeft(descr, "<>=|")
	if dtype, err = tiles.ParseDType(bare); err == nil {
		return dtype, descr[0] == '>' && dtype.Size() > 1, nil
	}
	what := fmt.Sprintf("%.40q", descr)
	if bare != "" && unsupportedKinds[bare[0]] != "" {
		what += " (" + unsupportedKinds[bare[0]] + ")"
	}
	return 0, false, raw.UnsupportedDType(what)
}
