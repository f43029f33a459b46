package format

import (
	"errors"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/safetensors"
)

func safetensorsHeader(in *input) (*safetensors.Header, []string, error) {
	h, err := safetensors.ReadHeader(in.file.From(0), in.file.Size())
	if err != nil && contentsOf(in.file).codec != "" {
		err = errors.New("the file is compressed, which safetensors files never are; decompress it first")
	}
	if err != nil {
		return nil, nil, err
	}
	return h, slices.Sorted(maps.Keys(h.Tensors)), nil
}

func safetensorsKeys(in *input) ([]string, error) {
	_, keys, err := safetensorsHeader(in)
	return keys, err
}

func openSafetensors(in *input) (array, error) {
	h, keys, err := safetensorsHeader(in)
	if err != nil {
		return array{}, err
	}
	key, err := chooseKey(in.Key, keys)
	if err != nil {
		return array{}, err
	}
	layout, err := h.Layout(key)
	if err != nil {
		return array{}, err
	}
	a, err := in.packed("safetensors", contents{stored: in.file.From(0)}, layout)
	a.info.Key = key
	return a, err
}

func planSafetensors(out output) (p plan, err error) {
	if out.gzipped {
		return p, errors.New("safetensors files are never compressed; leave out .gz")
	}
	var keys []string
	for _, m := range out.members {
		if m.DType == tiles.Complex128 { // the format has complex64 only
			return p, raw.RefuseComplex("safetensors", m.DType)
		}
		keys = append(keys, m.Key)
		p.layouts = append(p.layouts, raw.Layout{Stored: m.DType, Shape: m.Shape})
	}
	p.header, err = safetensors.Arrange(keys, p.layouts)
	return p, err
}
