package format

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/nifti"
	"github.com/troupe-array/troupe/tiles/format/internal/nrrd"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

func openNRRD(in *input) (array, error) {
	file, err := in.uncompressed(contentsOf(in.file))
	if err != nil {
		return array{}, err
	}
	h, err := nrrd.ReadHeader(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return array{}, err
	}
	parts, err := in.nrrdParts(h, file)
	if err != nil {
		return array{}, err
	}
	a, err := in.nrrdVoxels(h, parts)
	a.info.Geometry = geometryOf(h.Frame)
	return a, err
}

// uncompressed decodes all the contents now, for as long as the source lives.
func (in *input) uncompressed(c contents) (*io.SectionReader, error) {
	if c.codec == "" {
		return c.stored, nil
	}
	r, err := c.reader()
	if err != nil {
		return nil, err
	}
	f, err := disk.SpoolFrom(in.TempDir, r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.codec, err)
	}
	in.held.other = append(in.held.other, f)
	return f.From(0), nil
}

// nrrdParts is the contents of each data file, after the lines that are skipped.
func (in *input) nrrdParts(h *nrrd.Header, file *io.SectionReader) ([]contents, error) {
	var parts []contents
	if h.Files == nil {
		parts = append(parts, contents{stored: io.NewSectionReader(file, h.Length, file.Size()-h.Length)})
	}
	for _, name := range h.Files {
		f, err := in.companion("voxels are", name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, contents{stored: f.From(0)})
	}
	for i := range parts {
		var err error
		if parts[i].stored, err = nrrd.SkipLines(parts[i].stored, h.LineSkip); err != nil {
			return nil, err
		}
		if h.Encoding == "gzip" || h.Encoding == "bzip2" {
			parts[i].codec = h.Encoding
		}
		if h.ByteSkip == nrrd.AtEnd {
			whole, err := in.uncompressed(parts[i])
			if err != nil {
				return nil, err
			}
			size := min(h.Layout.Size()/int64(len(parts)), whole.Size())
			parts[i] = contents{stored: io.NewSectionReader(whole, whole.Size()-size, size)}
		}
	}
	return parts, nil
}

func (in *input) nrrdVoxels(h *nrrd.Header, parts []contents) (array, error) {
	layout, skip := h.Layout, max(h.ByteSkip, 0)
	if len(parts) == 1 && h.Encoding != "text" && h.Encoding != "hex" {
		layout.Offset = skip
		return in.packed("NRRD", parts[0], layout)
	}
	a := array{info: infoOf("NRRD", &layout)}
	if h.Encoding != "raw" {
		a.info.Codecs = append(a.info.Codecs, h.Encoding)
	}
	size := layout.Size() / int64(len(parts))
	count := size / int64(layout.Stored.Size())
	for _, part := range parts {
		if !part.mayHold(count) {
			return a, part.tooShortFor(layout)
		}
	}
	err := in.decoded(&a, layout, func(w io.Writer) (err error) {
		for _, part := range parts {
			switch text := io.NewSectionReader(part.stored, skip, part.stored.Size()); h.Encoding {
			case "text":
				err = nrrd.DecodeText(w, text, layout.Stored, count)
			case "hex":
				err = nrrd.DecodeHex(w, text, size)
			default:
				err = part.extract(w, skip, size)
			}
			if err != nil {
				break
			}
		}
		return err
	})
	return a, err
}

func planNRRD(out output) (plan, error) {
	encoding := "raw"
	if out.Compress {
		encoding = "gzip"
	}
	p, err := planVolume(out, func(v *volume) ([]byte, error) {
		if err := cmp.Or(raw.NeedReal("NRRD", v.dtype), v.componentsLast()); err != nil {
			return nil, err
		}
		return nrrd.WriteHeader(v.dtype, v.shape, v.frame.AsITKSees(), encoding)
	})
	if out.Compress {
		p = p.gzipped(int64(len(p.header)))
	}
	return p, err
}

// componentsLast drops the axes of length 1 that NIfTI puts before a vector's components, as ITK does.
func (v *volume) componentsLast() error {
	components := slices.IndexFunc(v.frame.Along, func(along space.Axis) bool { return along.Kind == "vector" })
	if intent := v.frame.Intent; components >= 0 && intent != 0 && intent != nifti.VectorIntent {
		return fmt.Errorf("the values have NIfTI's intent %d, and would mean something else in a NRRD file; save it as .nii", intent)
	}
	if !v.frame.FromNIfTI || components != nifti.ComponentAxis || len(v.shape) != components+1 {
		return nil
	}
	order := []int{0, 1, 2, 3}
	for len(order) > 2 && v.shape[len(order)-1] == 1 {
		order = order[:len(order)-1]
	}
	v.rearrange(append(order, nifti.ComponentAxis))
	return nil
}
