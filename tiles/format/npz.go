package format

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const zipBzip2 = 12

var zipCodecs = map[uint16]string{zip.Store: "", zip.Deflate: "deflate", zipBzip2: "bzip2"}

func (in *input) readZip() (err error) {
	if in.zip != nil {
		return nil
	}
	if in.zip, err = zip.NewReader(in.file, in.file.Size()); err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("truncated, or not a .npz file: %w", err)
	}
	return nil
}

// indexNPZ lists the arrays in the archive's order.
func indexNPZ(in *input) (*index, error) {
	x := &index{}
	for _, member := range in.zip.File {
		if strings.HasSuffix(member.Name, "/") || strings.HasPrefix(member.Name, "__MACOSX/") {
			continue
		}
		key := strings.TrimSuffix(member.Name, ".npy")
		x.add(key, func(in *input) (array, error) {
			a, err := in.zipped(member)
			if err != nil {
				return a, fmt.Errorf("array %q: %w", key, err)
			}
			return a, nil
		})
	}
	return x, nil
}

// zipped has a member's checksum verified before any element is read: now if it is small, or if its header leaves bytes over.
func (in *input) zipped(member *zip.File) (array, error) {
	c, err := in.zipContents(member)
	if err != nil {
		return array{}, err
	}
	verify := sync.OnceValue(c.check)
	layout, err := readHeader(c, npy.ReadHeader)
	if err != nil || raw.CheckShape(layout.Shape) != nil || uint64(layout.End()) != member.UncompressedSize64 ||
		c.codec == "" && layout.End() <= eagerBytes && !in.isFar() {
		err = cmp.Or(verify(), err)
	}
	if err != nil {
		return array{}, err
	}
	if c.codec == "" && in.isFar() {
		c.codec = copied // its checksum takes all of it in any case
	}
	a, err := in.packed("NumPy .npz", c, layout)
	if read := a.read; c.codec == "" { // a compressed member is verified as it is decoded
		a.read = func(region tiles.Extent, into *tiles.Dense) error {
			if err := verify(); err != nil {
				return fmt.Errorf("array %q: %w", strings.TrimSuffix(member.Name, ".npy"), err)
			}
			return read(region, into)
		}
	}
	return a, err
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
	return c, nil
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
