package zarr

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Zipped is a [Folder] in a zip file.
type Zipped struct {
	*archive
	prefix string // empty, or ending in a slash
}

type archive struct {
	file    io.ReaderAt
	members map[string]*zip.File
	// children has the names of the folders in each, by its prefix.
	children map[string]map[string]bool
	indices  shardIndices
}

// InZip finds the node that a zip file holds, at its top or in the one folder there. It reports false if there is none.
func InZip(file io.ReaderAt, contents *zip.Reader) (top Zipped, ok bool) {
	top.archive = &archive{file: file, members: map[string]*zip.File{}, children: map[string]map[string]bool{}}
	for _, member := range contents.File {
		name := strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(member.Name, `\`, "/")), "/")
		if strings.HasPrefix(name, "__MACOSX/") || strings.HasSuffix(member.Name, "/") {
			continue
		}
		top.members[name] = member // zarr-python appends a file that it writes again
		if !IsMetadata(path.Base(name)) {
			continue
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			parent, base := path.Split(folder)
			if top.children[parent] == nil {
				top.children[parent] = map[string]bool{}
			}
			top.children[parent][base] = true
		}
	}
	for {
		if top.members[top.prefix+nodeV3] != nil || top.members[top.prefix+arrayV2] != nil || top.members[top.prefix+groupV2] != nil {
			return top, true
		}
		names, _ := top.folders(0)
		if len(names) != 1 {
			return top, len(names) > 1
		}
		top.prefix += names[0] + "/"
	}
}

func (z Zipped) String() string { return z.prefix }
func (z Zipped) Name() string   { return path.Base(z.prefix) }

func (z Zipped) Child(name string) Folder {
	z.prefix = strings.TrimPrefix(path.Join("/", z.prefix, name)+"/", "/")
	if z.prefix == "/" {
		z.prefix = ""
	}
	return z
}

func (z Zipped) Parent() Folder {
	if z.prefix == "" {
		return nil
	}
	return z.Child("..")
}

func (z Zipped) Read(name string) ([]byte, error) {
	member := z.members[z.prefix+name]
	if member == nil {
		return nil, fs.ErrNotExist
	}
	return readSmall(member.Open())
}

func (z Zipped) folders(int) ([]string, error) {
	return slices.Collect(maps.Keys(z.children[z.prefix])), nil
}

// Open opens the folder's array. The file must stay open until that is closed.
func (z Zipped) Open() (*Array, error) {
	a, err := reader(z.Read).describe()
	if err != nil {
		return nil, err
	}
	a.files = z
	return a, nil
}

// identify leaves that to the zip file's version.
func (Zipped) identify(io.Writer, *Array) error { return nil }

func (z Zipped) read(ctx context.Context, a *Array, whole part) error {
	far, _ := remote.Behind(z.file)
	visit := func(ctx context.Context, key string, piece part) error { return z.readFile(ctx, a, far, key, piece) }
	if far != nil {
		return a.eachFileAtOnce(ctx, whole, visit)
	}
	return a.eachFile(whole, func(key string, piece part) error { return visit(ctx, key, piece) })
}

func (z Zipped) readFile(ctx context.Context, a *Array, far *remote.File, key string, piece part) error {
	member, p, at := z.members[z.prefix+key], a.chunks, place{array: a, key: key}
	if member == nil {
		return a.readMissing(piece)
	}
	if member.Method != zip.Store && member.Method != zip.Deflate || member.Flags&1 != 0 {
		return fmt.Errorf("encryption and zip method %d are not supported", member.Method)
	}
	offset, err := member.DataOffset()
	size := int64(member.CompressedSize64)
	if err != nil || size < 0 {
		return raw.Truncated(errors.Join(err, io.ErrUnexpectedEOF))
	}
	use := func(stored *io.SectionReader) error {
		if member.Method == zip.Deflate {
			return a.readDeflated(member, stored, at, piece)
		}
		return a.readChunk(p, io.NewSectionReader(checked{stored, member.CRC32}, 0, size), at, piece)
	}
	if far == nil {
		return use(io.NewSectionReader(z.file, offset, size))
	}
	f := storedIn(far.Object, offset, size)
	if member.Method == zip.Store && p.plain() {
		return a.fetchChunk(ctx, f, &z.indices, place{array: a, key: z.prefix + key}, piece)
	}
	return remote.InRoom(ctx, p.transit(piece, true), func() error { return f.span(ctx, 0, size, use) })
}

var errZipChecksum = errors.New("its checksum in the zip file is wrong: the file is damaged")

// checked verifies a member that is read whole.
type checked struct {
	*io.SectionReader
	sum uint32
}

func (c checked) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.SectionReader.ReadAt(p, offset)
	if int64(n) == c.Size() && crc32.ChecksumIEEE(p[:n]) != c.sum {
		return 0, errZipChecksum
	}
	return n, err
}

// readDeflated keeps the member in the cache, as if the zip file's compression were one more codec.
func (a *Array) readDeflated(member *zip.File, stored *io.SectionReader, at place, piece part) error {
	p, size := a.chunks, int64(member.UncompressedSize64)
	if size < 0 || size > int64(p.bound(len(p.codecs))) || size/raw.DeflateRatio > stored.Size() {
		return p.wrongLength(size)
	}
	entry := decoded.hold(at, int(size), nd.Count(p.shape))
	defer decoded.release(entry, piece.region.Size())
	data, err := entry.get(func(into []byte) ([]byte, error) {
		if _, err := io.ReadFull(flate.NewReader(stored), into); err != nil {
			return nil, raw.Truncated(err)
		}
		if crc32.ChecksumIEEE(into) != member.CRC32 {
			return nil, errZipChecksum
		}
		return into, nil
	})
	if err != nil {
		return err
	}
	return a.readChunk(p, sectionOf(data), at, piece)
}
