package models

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const (
	weightsFile = "model.safetensors"
	indexFile   = weightsFile + ".index.json"
	adapterFile = "adapter_config.json"
)

// buffers end the names of tensors that older checkpoints store, though they follow from the config.
var buffers = []string{".rotary_emb.inv_freq", ".attn.bias", ".attn.masked_bias"}

// weights are a folder's tensors. After the first error, it hands out zero Arrays.
type weights struct {
	// untaken has the tensors that have not been taken.
	untaken map[string]tensor
	// base is the prefix that a checkpoint saved without its head leaves out, such as "model.".
	base    string
	files   []*format.Collection
	sources map[string]*format.Source
	err     error
}

// A tensor is stored under a key in a file.
type tensor struct {
	file          *format.Collection
	fileName, key string
}

// listWeights may return some weights with an error, which must then be closed too.
func listWeights(dir string) (*weights, error) {
	files := []string{weightsFile}
	if _, err := os.Stat(filepath.Join(dir, weightsFile)); err != nil {
		index, err := readConfig(dir, indexFile, true)
		if err != nil {
			return nil, err
		}
		files = slices.Compact(slices.Sorted(maps.Values(setting[map[string]string](index, "weight_map", nil))))
		if len(files) == 0 {
			return nil, fmt.Errorf("there is no %s, nor a %s with a weight_map; save the model with safetensors", weightsFile, indexFile)
		}
	}
	w := &weights{untaken: map[string]tensor{}, sources: map[string]*format.Source{}}
	for _, file := range files {
		if !filepath.IsLocal(file) {
			return w, fmt.Errorf("%s names %q, which is outside the model's folder", indexFile, file)
		}
		collection, err := format.OpenCollection(filepath.Join(dir, file), format.Options{})
		if err != nil {
			return w, err
		}
		w.files = append(w.files, collection)
		for _, name := range collection.Keys() {
			if other, twice := w.untaken[name]; twice {
				return w, fmt.Errorf("tensor %s is in both %s and %s", name, other.fileName, file)
			}
			w.untaken[name] = tensor{collection, file, name}
		}
	}
	return w, nil
}

// rename changes the names by which tensors are taken. Those that get none are left out.
func (w *weights) rename(to func(string) string) {
	renamed := map[string]tensor{}
	for name, t := range w.untaken {
		renamed[to(name)] = t
	}
	delete(renamed, "")
	w.untaken = renamed
}

// stored is the name under which the files have a tensor, or "".
func (w *weights) stored(name string) string {
	for _, candidate := range []string{name, strings.TrimPrefix(name, w.base)} {
		if w.untaken[candidate].file != nil {
			return candidate
		}
	}
	return ""
}

// take opens a tensor that must have a shape, as float32.
func (w *weights) take(name string, shape ...int) expr.Array {
	key := w.stored(name)
	if w.err == nil && key == "" {
		w.err = fmt.Errorf("tensor %s is missing, though config.json calls for it", name)
	}
	if w.err != nil {
		return expr.Array{}
	}
	source, err := w.untaken[key].file.Open(w.untaken[key].key)
	if w.err = err; err != nil {
		return expr.Array{}
	}
	delete(w.untaken, key)
	w.sources[name] = source
	switch dtype := source.DType(); {
	case dtype != tiles.Float32 && dtype != tiles.Float16 && dtype != tiles.Float64:
		w.err = fmt.Errorf("tensor %s has dtype %v, which is %w; use float32, float16 or bfloat16", key, dtype, ErrUnsupported)
	case !slices.Equal(source.Shape(), shape):
		w.err = fmt.Errorf("tensor %s has shape %v, but config.json calls for %v", key, source.Shape(), shape)
	}
	return expr.FromSource(source).AsType(tiles.Float32)
}

// panels is the narrowest that hold a matrix exactly, which was taken under the first of some names or else the next.
func (w *weights) panels(names ...string) tiles.DType {
	for _, name := range names {
		switch source := w.sources[name]; {
		case source == nil:
			continue
		case source.DType() == tiles.Float16:
			return tiles.Float16
		case slices.Contains(source.Info().Codecs, "bfloat16"):
			return tiles.BFloat16Panels
		}
		break
	}
	return tiles.Float32
}

// equal reports whether two matrices that were taken hold the same values.
func (w *weights) equal(a, b string) bool {
	const rowsAtOnce = 1024
	first, second := w.sources[a], w.sources[b]
	if w.err != nil || first.DType() != second.DType() {
		return false
	}
	shape := first.Shape()
	for row := 0; row < shape[0]; row += rowsAtOnce {
		region := tiles.Extent{Lo: []int{row, 0}, Hi: []int{min(row+rowsAtOnce, shape[0]), shape[1]}}
		x, y := tiles.NewDense(first.DType(), region.Shape()...), tiles.NewDense(first.DType(), region.Shape()...)
		if w.err = errors.Join(first.ReadRegion(region, x), second.ReadRegion(region, y)); !bytes.Equal(x.Bytes(), y.Bytes()) {
			return false
		}
	}
	return w.err == nil
}

// finish reports the first error, or a tensor that the model has no use for.
func (w *weights) finish() error {
	for _, name := range slices.Sorted(maps.Keys(w.untaken)) {
		if w.err == nil && !slices.ContainsFunc(buffers, func(end string) bool { return strings.HasSuffix(name, end) }) {
			w.err = fmt.Errorf("tensor %s has no place in the model that config.json describes", name)
		}
	}
	return w.err
}

func (w *weights) close() (err error) {
	for _, file := range w.files {
		err = errors.Join(err, file.Close())
	}
	for _, source := range w.sources {
		err = errors.Join(err, source.Close())
	}
	return err
}
