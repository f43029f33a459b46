package regions

import (
	"context"

	"github.com/troupe-array/troupe/tiles"
)

// A Fetcher is a [tiles.Files] whose reads may wait for a store.
type Fetcher interface {
	// Fetch is ReadRegion that ends with its context, and takes about room bytes of its own.
	Fetch(ctx context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error
}

// Fetch reads a region in the best way that the files have.
func Fetch(ctx context.Context, files tiles.Files, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	if fetcher, ok := files.(Fetcher); ok {
		return fetcher.Fetch(ctx, source, region, into, room)
	}
	return files.ReadRegion(source, region, into)
}
