package format

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const zipBzip2 = 12

var zipCodecs = map[uint16]string{zip.Store: "", zip.Deflate: "deflate", zipBzip2: "bzip2"}

// npzMembers lists the arrays of an archive with their keys, in the archive's order.
func npzMembers(in *input) (keys []string, members []*zip.File, err error) {
	archive, err := zip.NewReader(in.file, in.file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, nil, fmt.Errorf("truncated, or not a .npz file: %w", err)
	}
	for _, member := range archive.File {
		if !strings.HasSuffix(member.Name, "/") && !strings.HasPrefix(member.Name, "__MACOSX/") {
			keys, members = append(keys, strings.TrimSuffix(member.Name, ".npy")), append(members, member)
		}
	}
	return keys, members, nil
}

func npzKeys(in *input) ([]string, error) {
	keys, _, err := npzMembers(in)
	return keys, err
}

func openNPZ(in *input) (array, error) {
	keys, members, err := npzMembers(in)
	if err != nil {
		return array{}, err
	}
	key := in.Key
	if bare := strings.TrimSuffix(key, ".npy"); !slices.Contains(keys, key) && slices.Contains(keys, bare) {
		key = bare
	}
	if key, err = chooseKey(key, keys); err != nil {
		return array{}, err
	}
	var member *zip.File
	for i := range keys {
		if keys[i] == key {
			member = members[i] // of several with one name, NumPy reads the last
		}
	}
	c, err := in.zipContents(member)
	var a array
	if err == nil {
		a, err = in.npy("NumPy .npz", c)
	}
	if err != nil {
		return a, fmt.Errorf("array %q: %w", key, err)
	}
	a.info.Key = key
	return a, nil
}

func (in *input) zipContents(member *zip.File) (contents, error) {
	codec, known := zipCodecs[member.Method]
	if !known || member.Flags&1 != 0 {
		return contents{}, fmt.Errorf("encryption and zip method %d are not supported; save it with np.savez", member.Method)
	}
	offset, err := member.DataOffset()
	if err != nil {
		return contents{}, raw.Truncated(err)
	}
	if offset < 0 || member.CompressedSize64 > uint64(max(in.file.Size()-offset, 0)) {
		return contents{}, raw.ErrTruncated
	}
	c := contents{stored: io.NewSectionReader(in.file, offset, int64(member.CompressedSize64)), codec: codec}
	c.verify = func(r io.Reader) io.Reader { return &checksummed{r: r, want: member.CRC32} }
	if codec == "" && c.stored.Size() <= eagerBytes {
		_, err = io.Copy(io.Discard, c.verify(io.NewSectionReader(c.stored, 0, c.stored.Size())))
	}
	return c, err
}

// checksummed fails at the end of a stream that has the wrong CRC-32.
type checksummed struct {
	r         io.Reader
	sum, want uint32
}

func (c *checksummed) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && c.sum != c.want {
		err = errors.New("its checksum is wrong: the file is damaged")
	}
	return n, err
}

func planNPZ(out output) (plan, error) {
	if out.gzipped {
		return plan{}, errors.New("a .npz file compresses its own members; leave out .gz")
	}
	var p plan
	for _, m := range out.members {
		p.layouts = append(p.layouts, raw.Layout{Stored: m.DType, Shape: m.Shape, Offset: p.size()})
	}
	method := zip.Store
	if out.Compress {
		method = zip.Deflate
	}
	p.convert = func(w io.Writer, draft *io.SectionReader) error {
		archive := zip.NewWriter(w)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			return flate.NewWriter(w, flate.DefaultCompression)
		})
		for i, m := range out.members {
			// A fixed date gives the same bytes every time.
			header := zip.FileHeader{Name: m.Key + ".npy", Method: method, Modified: time.Date(1980, 1, 2, 0, 0, 0, 0, time.UTC)}
			member, err := archive.CreateHeader(&header)
			if err != nil {
				return err
			}
			if _, err := member.Write(npy.Header(m.DType, m.Shape)); err != nil {
				return err
			}
			if _, err := io.Copy(member, io.NewSectionReader(draft, p.layouts[i].Offset, p.layouts[i].Size())); err != nil {
				return err
			}
		}
		return archive.Close()
	}
	return p, nil
}
