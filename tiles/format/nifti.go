package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/nifti"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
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
	var labels Labels
	if in.Raw && h.Layout.Slope != 0 {
		labels.Packing = map[string]any{zarr.ScaleFactor: h.Layout.Slope, zarr.AddOffset: h.Layout.Intercept}
		h.Layout.Slope, h.Layout.Intercept = 0, 0
	}
	a, err := in.packed(fmt.Sprint("NIfTI-", h.Version), c, h.Layout)
	a.info.Geometry, a.labels = geometryOf(h.Frame), labels
	return a, err
}

// siblings are the names that the other file of a pair may have.
func siblings(path, extension string) []string {
	if path = filepath.Base(path); strings.EqualFold(filepath.Ext(path), ".gz") {
		path = path[:len(path)-len(".gz")]
	}
	stem, upper := strings.TrimSuffix(path, filepath.Ext(path)), strings.ToUpper(extension)
	return []string{stem + extension, stem + extension + ".gz", stem + upper, stem + upper + ".GZ", stem + upper + ".gz"}
}

func planNIfTI(out output) (plan, error) {
	return planVolume(out, func(v *volume) ([]byte, error) {
		slope, intercept, err := out.Inherited.ofZarr().Scaling()
		if err != nil {
			return nil, err
		}
		if !v.frame.FromNIfTI {
			v.componentsFifth()
		}
		return nifti.WriteHeader(v.dtype, v.shape, v.frame, slope, intercept)
	})
}

// componentsFifth moves the components of a NRRD's vectors, from its first or last axis, to where NIfTI has them.
func (v *volume) componentsFifth() {
	last := len(v.shape) - 1
	hasComponents := func(axis int) bool {
		along := v.frame.Along[axis]
		return along.Kind != "" && !along.IsDomain() && (axis == 0 || along.Kind != "list") && !slices.Contains(v.frame.Axes[:], axis)
	}
	if last == 0 || last > nifti.ComponentAxis || hasComponents(0) == hasComponents(last) {
		return
	}
	order, first := slices.Repeat([]int{-1}, nifti.ComponentAxis+1), 0
	if order[nifti.ComponentAxis] = last; hasComponents(0) {
		order[nifti.ComponentAxis], first, v.planes = 0, 1, v.shape[0]
	}
	for axis := range last {
		order[axis] = first + axis
	}
	v.rearrange(order)
	v.frame.Along[nifti.ComponentAxis].Kind = "vector"
}
