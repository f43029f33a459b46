package zarr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ErrNoArray reports a folder that is a group, or has no metadata.
var ErrNoArray = errors.New("not a Zarr array")

// Array is an open array. It is safe for concurrent use.
type Array struct {
	*Metadata
	// Strict makes a missing chunk an error.
	Strict bool
	Labels Labels

	document string // the name of the metadata's file
	files    chunkFiles
}

// chunkFiles are where an array's chunks lie.
type chunkFiles interface {
	// read fails if the array is no longer the one that was opened.
	read(ctx context.Context, a *Array, whole part) error
	identify(w io.Writer, a *Array) error
}

// describe reads an array's metadata, and leaves its files to the caller.
func (read reader) describe() (*Array, error) {
	for _, name := range []string{nodeV3, arrayV2} {
		text, err := read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		a := &Array{document: name}
		if err == nil {
			err = a.readMetadata(text, read)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return a, nil
	}
	return nil, ErrNoArray
}

func (a *Array) readMetadata(text []byte, read reader) error {
	d, err := parseDocument(text)
	if err != nil {
		return err
	}
	if d.NodeType == "group" {
		return ErrNoArray
	}
	attributes, err := d.attributes(read)
	if err != nil {
		return err
	}
	a.Labels = labelsOf(d, attributes)
	a.Metadata, err = d.metadata()
	return err
}

// Close frees the array's cached chunks.
func (a *Array) Close() error {
	decoded.forget(a)
	if files, ok := a.files.(io.Closer); ok {
		return files.Close()
	}
	return nil
}

// Identify writes the name and version of each of the array's files.
func (a *Array) Identify(w io.Writer) error { return a.files.identify(w, a) }
