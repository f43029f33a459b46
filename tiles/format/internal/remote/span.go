package remote

import (
	"context"
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// GapBytes take as long to read as one more request does, among many. Ranges that lie closer are merged.
	GapBytes = 256 << 10
	// MergedBytes bounds a merged range.
	MergedBytes = 4 << 20
)

// A Span reads an object, of which it fetches one range, whole, when a part is first wanted. It serves one goroutine.
type Span struct {
	ctx    context.Context
	object Object
	Range
	data *raw.Buffer
}

// Span is a range that must be closed.
func (o Object) Span(ctx context.Context, r Range) *Span { return &Span{ctx: ctx, object: o, Range: r} }

// ReadAt takes offsets in the object.
func (s *Span) ReadAt(p []byte, offset int64) (int, error) {
	if offset < s.Offset || offset+int64(len(p)) > min(s.Offset+s.Length, s.object.Size) {
		return 0, io.ErrUnexpectedEOF
	}
	if s.data == nil && int64(len(p)) == s.Length {
		if err := s.object.ReadAt(s.ctx, p, offset); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	if s.data == nil {
		data := raw.Borrow(int(s.Length))
		if err := s.object.ReadAt(s.ctx, data.Bytes, s.Offset); err != nil {
			data.Return()
			return 0, err
		}
		s.data = data
	}
	return copy(p, s.data.Bytes[offset-s.Offset:]), nil
}

// Close frees what was fetched.
func (s *Span) Close() {
	if s.data != nil {
		s.data.Return()
		s.data = nil
	}
}

// ReadPacked is [raw.Layout.ReadView] in few requests, side by side.
func (o Object) ReadPacked(ctx context.Context, l *raw.Layout, region tiles.Extent, into nd.View) error {
	return Each(ctx, l.Stretches(region, GapBytes, MergedBytes), func(ctx context.Context, s raw.Stretch) error {
		return InRoom(ctx, s.Length, func() error {
			span := o.Span(ctx, Range{s.Offset, s.Length})
			defer span.Close()
			return l.ReadView(span, s.Region, raw.Window(into, region.Lo, s.Region))
		})
	})
}
