package format

import (
	"errors"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/safetensors"
)

func indexSafetensors(in *input) (*index, error) {
	h, err := safetensors.ReadHeader(in.file.From(0), in.file.Size())
	if err != nil && contentsOf(in.file).codec != "" {
		err = errors.New("the file is compressed, which safetensors files never are; decompress it first")
	}
	if err != nil {
		return nil, err
	}
	x := &index{}
	for _, key := range slices.Sorted(maps.Keys(h.Tensors)) {
		x.add(key, func(in *input) (array, error) {
			layout, err := h.Layout(key)
			if err != nil {
				return array{}, err
			}
			return in.packed("safetensors", contents{stored: in.file.From(0)}, layout)
		})
	}
	return x, nil
}

func planSafetensors(out output) (p plan, err error) {
	if out.gzipped {
		return p, errors.New("safetensors files are never compressed; leave out .gz")
	}
	var keys []string
	for _, m := range out.members {
		if m.DType == tiles.Complex128 || m.DType.IsTime() { // the format does have complex64
			return p, raw.NeedReal("safetensors", m.DType)
		}
		keys = append(keys, m.Key)
		p.layouts = append(p.layouts, raw.Layout{Stored: m.DType, Shape: m.Shape})
	}
	p.header, err = safetensors.Arrange(keys, p.layouts)
	return p, err
}
