package format

import (
	"context"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// SaveOptions say how to write a file. A format refuses those that it cannot honour, but for Geometry.
type SaveOptions struct {
	// Chunks is the shape of a Zarr array's chunks. A length of -1 takes the whole axis. The default is about 1 MiB.
	Chunks []int
	// ZarrVersion is 2 or 3. The default is that of the array's group, or of the array that it replaces, or else 3.
	ZarrVersion int
	// Dims names each axis of a Zarr array.
	Dims []string
	// Attrs are a Zarr array's attributes, which package json must be able to encode.
	Attrs map[string]any
	// Geometry places a NIfTI or NRRD volume in the world. Other formats have no use for it.
	Geometry *Geometry
	// Key names the array in a .npz or safetensors file, where the default is "arr_0", or a member of a Zarr group.
	Key string
	// Compress deflates a .npz file or a NRRD volume. Zarr and PNG are compressed without it, and so is a name that ends in ".gz".
	Compress bool
	// Uncompressed stores a Zarr array's chunks as they are.
	Uncompressed bool
	// Format is an extension, such as "npy", that takes the place of the name's.
	Format string
	// Text, unless it is nil, writes a table as NumPy's savetxt does, whatever the extension.
	Text *TextStyle
	// Context, if set, can cancel the requests of a save to a URL, from Create to Commit.
	Context context.Context
	// Inherited are the labels of the array's source, which a format keeps if it can.
	//
	// Seam: for package plans.
	Inherited Labels
}

// IsVolume reports whether a name's extension is that of a format which is saved with a [Geometry].
func IsVolume(name string) bool {
	extension, _ := extensionOf(name, "")
	return extension == "nii" || extension == "nrrd"
}

// checkOptions refuses an option that would have no effect.
func (out output) checkOptions() error {
	if out.Text != nil && slices.Contains([]string{"bz2", "xz", "lzma"}, out.extension) {
		return fmt.Errorf("%w: a table cannot be compressed as .%s; use .gz", tiles.ErrValue, out.extension)
	}
	zarr := isZarr(out.extension) && out.Text == nil
	is := func(extensions ...string) bool { return out.Text == nil && slices.Contains(extensions, out.extension) }
	if !zarr && out.Text == nil && formatByExtension(out.extension) == nil {
		return nil // the extension is the fault to report
	}
	for _, option := range []struct {
		given, honoured bool
		refusal         string
	}{
		{out.Chunks != nil, zarr, "only Zarr has chunks"},
		{out.ZarrVersion != 0, zarr, "only Zarr has a zarr_format"},
		{out.Dims != nil, zarr, "only Zarr has dims"},
		{out.Attrs != nil, zarr, "only Zarr has attrs"},
		{out.Key != "", zarr || is("npz", "safetensors"), "only .npz, .safetensors and Zarr have a key"},
		{out.Compress, zarr || out.gzipped || is("npz", "nrrd", "png"), "only .npz, .nrrd, Zarr and names that end in .gz take compress"},
		{out.Uncompressed, !out.Compress && !out.gzipped && !is("png"), "the file is always compressed, whatever compress says"},
	} {
		if option.given && !option.honoured {
			return fmt.Errorf("%w: %s; leave that out, or choose another name", tiles.ErrValue, option.refusal)
		}
	}
	return nil
}
