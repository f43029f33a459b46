// Package format reads and writes array files, region by region.
//
// [Open] gives a [Source] for a NumPy, Zarr, NIfTI, NRRD, safetensors or CSV
// file, and [Create] gives a [Target] for those and for PNG. A name's extension,
// in any letter case, chooses the format. Whatever the file's byte order and
// memory order, regions are row-major [tiles.Dense] arrays.
//
// With package stores imported, a path may be a URL.
//
// Memory is bounded: beyond the caller's regions, a call uses a few MiB, or a
// few chunks of a Zarr array. Zarr chunks that are read or written in parts
// wait in 16 MiB, or in one chunk for each thread if that is more.
// What cannot be read at random, such as gzip or text, is decoded once into a
// nameless temporary file.
//
// A Target appears complete or not at all. A Source keeps its values when a
// Target replaces its file, and returns [ErrChanged] when another program
// writes into the file. On Windows a file cannot be replaced while it is open.
//
// [Draft], [OpenDraft] and [Source.Identity] are the seam through which a cluster's
// workers share files, and checkpoints name them.
//
// docs/formats.md lists what each format supports.
package format
