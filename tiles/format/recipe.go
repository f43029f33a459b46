package format

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// recipe says how a source was made of files. It has a path, or else pieces, or else the source that was turned.
type recipe struct {
	Path, Key, Format string
	Strict, Raw       bool
	// Since is when a Zarr array in a store was opened, by the store's clock.
	Since time.Time

	Shape  []int
	Axis   int
	Pieces []pieceRecipe

	Unturned *recipe
}

type pieceRecipe struct {
	Source   *recipe
	Lo, Axes []int
	Length   int
}

// Recipe lets another process that shares the file system open the same array, with [OpenRecipe].
// It is nil for one that has no file, for a URL with a secret, and for a table, which is not worth parsing again.
//
// Seam: for a cluster's workers, which share files.
func (s *Source) Recipe() []byte { return s.encoded.get(s.encodeRecipe) }

func (s *Source) encodeRecipe() []byte {
	r := s.recipeOf()
	if r == nil {
		return nil
	}
	var encoded bytes.Buffer
	w, _ := flate.NewWriter(&encoded, flate.BestSpeed) // the level is valid, and memory takes any write
	_ = gob.NewEncoder(w).Encode(r)
	_ = w.Close()
	return encoded.Bytes()
}

func (s *Source) recipeOf() *recipe {
	switch o := s.options; {
	case s.path == "" || s.secret || s.info.Format == tableFormat:
		return nil
	case s.unturned != nil:
		if r := s.unturned.recipeOf(); r != nil {
			return &recipe{Unturned: r}
		}
		return nil
	case s.joint == nil:
		r := &recipe{Path: s.path, Key: o.Key, Format: o.Format, Strict: o.Strict, Raw: o.Raw}
		if s.zarr != nil {
			r.Since, _ = s.zarr.Opening()
		}
		return r
	}
	r := &recipe{Shape: s.shape, Axis: s.joint.axis}
	for _, p := range s.joint.pieces {
		if r.Pieces = append(r.Pieces, pieceRecipe{p.Source.recipeOf(), p.Lo, p.Axes, p.Length}); r.Pieces[len(r.Pieces)-1].Source == nil {
			return nil
		}
	}
	return r
}

// Reach is where a worker may open files.
//
// Seam: for a cluster's workers, which share files.
type Reach struct {
	// Locate spells a path as the Root is spelt, or refuses it.
	Root   *os.Root
	Locate func(path string) (string, bool)
	// URLs are those under which it reads stores. One that is only a scheme, as "s3://", allows all of it.
	URLs []string
}

// OpenRecipe opens the files of a recipe, if they are within reach.
//
// Seam: for a cluster's workers, which share files.
func OpenRecipe(ctx context.Context, encoded []byte, reach Reach) (*Source, error) {
	const longest = 64 << 20
	var r recipe
	if err := gob.NewDecoder(io.LimitReader(flate.NewReader(bytes.NewReader(encoded)), longest)).Decode(&r); err != nil {
		return nil, fmt.Errorf("the description of a file is malformed: %w", err)
	}
	return r.open(func(r *recipe) (*Source, error) {
		opts := Options{Key: r.Key, Format: r.Format, Strict: r.Strict, Raw: r.Raw, Root: reach.Root, Context: ctx}
		if opts.scope, opts.since = append(remote.Scope{}, reach.URLs...), r.Since; IsURL(r.Path) {
			return Open(r.Path, opts)
		}
		path, ok := reach.Locate(r.Path)
		if !ok {
			return nil, fmt.Errorf("%s is not under the root", r.Path)
		}
		return Open(path, opts)
	})
}

func (r *recipe) open(file func(*recipe) (*Source, error)) (*Source, error) {
	switch {
	case r == nil:
	case r.Unturned != nil:
		s, err := r.Unturned.open(file)
		if err != nil {
			return nil, err
		}
		if s.Turned() != nil {
			return s.Turned(), nil
		}
	case r.Pieces == nil:
		return file(r)
	default:
		pieces := make([]Piece, len(r.Pieces))
		for i, p := range r.Pieces {
			s, err := p.Source.open(file)
			if err != nil {
				return nil, err
			}
			pieces[i] = Piece{s, p.Lo, p.Axes, p.Length}
		}
		return Join(r.Shape, r.Axis, pieces)
	}
	return nil, errors.New("the description does not suit the file")
}
