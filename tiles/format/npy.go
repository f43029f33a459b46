package format

import (
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
)

func openNPY(in *input) (array, error) { return in.npy("NumPy .npy", contentsOf(in.file)) }

func (in *input) npy(format string, c contents) (array, error) {
	layout, err := readHeader(c, npy.ReadHeader)
	if err != nil {
		return array{}, err
	}
	return in.packed(format, c, layout)
}

func planNPY(out output) (plan, error) {
	m := out.members[0]
	return headed(npy.Header(m.DType, m.Shape), m, false), nil
}
