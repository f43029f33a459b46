package format

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/nifti"
)

func openNIfTI(in *input) (array, error) {
	headerFile := in.file
	extension, _ := extensionOf(in.name, "")
	var err error
	if extension == "img" {
		if headerFile, err = in.companion("header is", siblings(in.path, ".hdr")...); err != nil {
			return array{}, err
		}
	}
	h, err := readHeader(contentsOf(headerFile), nifti.ReadHeader)
	if err != nil {
		return array{}, err
	}
	voxels := in.file
	if h.Paired && extension != "img" {
		if voxels, err = in.companion("voxels are", siblings(in.path, ".img")...); err != nil {
			return array{}, err
		}
	}
	c := contentsOf(voxels)
	if h.Paired && voxels.Size() == h.Layout.End() {
		c.codec = "" // bare voxels may start with anything, a compressor's magic included
	}
	a, err := in.packed(fmt.Sprint("NIfTI-", h.Version), c, h.Layout)
	a.info.Geometry = geometryOf(h.Frame)
	return a, err
}

// siblings are the names that the other file of a pair may have.
func siblings(path, extension string) []string {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		path = path[:len(path)-len(".gz")]
	}
	stem, upper := strings.TrimSuffix(path, filepath.Ext(path)), strings.ToUpper(extension)
	return []string{stem + extension, stem + extension + ".gz", stem + upper, stem + upper + ".GZ", stem + upper + ".gz"}
}

func planNIfTI(out output) (plan, error) { return planVolume(out, nifti.WriteHeader) }
