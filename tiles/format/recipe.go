package format

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/flate"
)

// recipe says how a source was made of files. It has a path, or else pieces, or else the source that was turned.
type recipe struct {
	Path, Key, Format string
	Strict, Raw       bool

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
// It is nil for one that has no file, and for a table, which is not worth parsing again.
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
	case s.path == "" || s.info.Format == tableFormat:
		return nil
	case s.unturned != nil:
		return &recipe{Unturned: s.unturned.recipeOf()}
	case s.joint == nil:
		return &recipe{Path: s.path, Key: o.Key, Format: o.Format, Strict: o.Strict, Raw: o.Raw}
	}
	r := &recipe{Shape: s.info.Shape, Axis: s.joint.axis}
	for _, p := range s.joint.pieces {
		if r.Pieces = append(r.Pieces, pieceRecipe{p.Source.recipeOf(), p.Lo, p.Axes, p.Length}); r.Pieces[len(r.Pieces)-1].Source == nil {
			return nil
		}
	}
	return r
}

// OpenRecipe opens the files of a recipe under a root. Locate spells each path as the root is spelt, or refuses it.
//
// Seam: for a cluster's workers, which share files.
func OpenRecipe(encoded []byte, root *os.Root, locate func(path string) (string, bool)) (*Source, error) {
	const longest = 64 << 20
	var r recipe
	if err := gob.NewDecoder(io.LimitReader(flate.NewReader(bytes.NewReader(encoded)), longest)).Decode(&r); err != nil {
		return nil, fmt.Errorf("the description of a file is malformed: %w", err)
	}
	return r.open(func(r *recipe) (*Source, error) {
		path, ok := locate(r.Path)
		if !ok {
			return nil, fmt.Errorf("%s is not under the root", r.Path)
		}
		return Open(path, Options{Key: r.Key, Format: r.Format, Strict: r.Strict, Raw: r.Raw, Root: root})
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
