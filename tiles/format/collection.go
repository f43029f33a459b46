package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// index is the table of contents of a file with several arrays.
type index struct {
	keys    []string
	members map[string]func(*input) (array, error)
}

func (x *index) add(key string, open func(*input) (array, error)) {
	if x.members == nil {
		x.members = map[string]func(*input) (array, error){}
	}
	x.keys, x.members[key] = append(x.keys, key), open // of several with one name, NumPy reads the last
}

// find also takes the name that a .npz file's member has in the zip file.
func (x *index) find(key string) (string, bool) {
	if x.members[key] == nil {
		key = strings.TrimSuffix(key, ".npy")
	}
	return key, x.members[key] != nil
}

func (in *input) readIndex(f *fileFormat) (err error) {
	if in.index == nil {
		in.index, err = f.index(in)
	}
	return err
}

func (in *input) member(f *fileFormat) (array, error) {
	err := in.readIndex(f)
	if err != nil {
		return array{}, err
	}
	key, found := in.index.find(in.Key)
	if !found {
		if key, err = chooseKey(in.Key, in.index.keys); err != nil {
			return array{}, err
		}
	}
	a, err := in.index.members[key](in)
	a.info.Key = key
	return a, err
}

// Collection is an open .npz or safetensors file. Its arrays are those of the file that was opened, whatever
// becomes of its name, and opening one costs the same however many there are. It is safe for concurrent use.
type Collection struct{ in *input }

// OpenCollection reads a file's table of contents.
func OpenCollection(path string, opts Options) (*Collection, error) {
	in, err := openInput(path, opts)
	if err != nil {
		return nil, failure("open", path, err)
	}
	if _, err = in.keys(); err == nil && in.index == nil {
		err = errors.New("it is neither a .npz nor a safetensors file")
	}
	if in.opened(); err == nil && in.url == nil {
		in.path, err = filepath.Abs(path)
	}
	if err != nil {
		in.held.release()
		return nil, failure("open", path, err)
	}
	c := &Collection{in}
	runtime.AddCleanup(c, (*holdings).release, in.held)
	return c, nil
}

// Keys lists the arrays.
func (c *Collection) Keys() []string { return slices.Clone(c.in.index.keys) }

// Len is the number of keys.
func (c *Collection) Len() int { return len(c.in.index.keys) }

// Has reports whether a key names an array.
func (c *Collection) Has(key string) bool {
	_, found := c.in.index.find(key)
	return found
}

// Open opens an array, which outlives the collection.
func (c *Collection) Open(key string) (s *Source, err error) {
	defer runtime.KeepAlive(c)
	err = c.in.held.while(func() error {
		in := newInput(c.in.file.Share(), c.in.name, c.in.Options)
		in.Key, in.index, in.path, in.url = key, c.in.index, c.in.path, c.in.url
		if s, err = in.source(in.array); err == nil {
			err = in.locate(s)
		}
		return err
	})
	if err != nil && s != nil {
		return nil, failure("open", c.in.name, fmt.Errorf("array %q: %w", key, errors.Join(err, s.Close())))
	}
	return s, failure("open", c.in.name, err)
}

// Close releases the file, once the arrays that were opened are closed too.
// A collection that becomes unreachable is closed in time without it.
func (c *Collection) Close() error { return c.in.held.close() }
