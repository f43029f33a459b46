package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// ErrKey is wrapped by the error for a key that names no array, or that is needed and missing.
var ErrKey = errors.New("KeyError")

// Keys lists the arrays of a .npz file, a safetensors file or a Zarr group.
// For a file that holds one nameless array, it is nil.
func Keys(path string) ([]string, error) {
	in, err := openInput(path, Options{})
	if err != nil {
		return nil, failure("open", path, err)
	}
	defer in.held.release()
	keys, err := in.keys()
	return keys, failure("open", path, err)
}

func (in *input) keys() ([]string, error) {
	f, err := in.format()
	if err == nil && in.folder != nil {
		return zarrKeys(in)
	}
	if err != nil || f.index == nil {
		return nil, err
	}
	if err := in.readIndex(f); err != nil {
		return nil, err
	}
	return append([]string{}, in.index.keys...), nil
}

func needlessKey(key string) error {
	return fmt.Errorf("%w: it holds one array, which has no name; leave out the key %q", ErrKey, key)
}

// chooseKey checks a key, or supplies the only one.
func chooseKey(key string, keys []string) (string, error) {
	switch {
	case slices.Contains(keys, key):
		return key, nil
	case len(keys) == 0:
		return "", fmt.Errorf("%w: it holds no arrays", ErrKey)
	case key == "" && len(keys) == 1:
		return keys[0], nil
	}
	const most = 12
	list := printable(strings.Join(keys[:min(len(keys), most)], ", "))
	if len(keys) > most {
		list += fmt.Sprintf(" and %d more", len(keys)-most)
	}
	if key == "" {
		return "", fmt.Errorf("%w: it holds %d arrays; choose one with a key: %s", ErrKey, len(keys), list)
	}
	return "", fmt.Errorf("%w: it has no array %q; its keys are %s", ErrKey, key, list)
}

// Describe tells people what a file holds: the [Info] of one array or, if the
// options have no key and there are several, a line for each.
func Describe(path string, opts Options) (string, error) {
	in, err := openInput(path, opts)
	if err != nil {
		return "", failure("open", path, err)
	}
	defer in.held.release()
	defer in.opened()
	in.describing = true
	var keys []string
	if opts.Key == "" {
		if keys, err = in.keys(); err != nil {
			return "", failure("open", path, err)
		}
	}
	if keys == nil || len(keys) == 1 {
		a, err := in.array()
		if err != nil {
			return "", failure("open", path, err)
		}
		return a.info.String(), nil
	}
	return in.describeAll(keys), nil
}

func (in *input) describeAll(keys []string) string {
	var lines strings.Builder
	heading, width := "", 0
	for _, key := range keys {
		width = max(width, len(printable(key)))
	}
	zarr.Expect(in.folder, keys)
	for _, key := range keys {
		in.Key = key
		a, err := in.array()
		summary := fmt.Sprint(err)
		if err == nil {
			heading, summary = fmt.Sprintf("format:   %s\n", a.info.Format), a.info.summary()
		}
		fmt.Fprintf(&lines, "  %-*s  %s\n", width, printable(key), summary)
	}
	return fmt.Sprintf("%sarrays:   %d\n%s", heading, len(keys), &lines)
}
