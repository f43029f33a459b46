package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// spatialAxes is how many axes one length stands for.
const spatialAxes = 3

// windows cover the first axes of a shape. Their cores cover it once, and lie a halo away from
// every edge that is not the volume's own. All have one size: the last moves inward to fit.
type windows struct {
	shape, size, halo []int
}

func checkWindow(size, halo []int) error {
	switch {
	case len(size) == 0 && len(halo) > 0:
		return errors.New("there is a halo but no window; give both")
	case len(size) > 0 && slices.Min(size) < 1:
		return fmt.Errorf("the window is %v; give lengths from 1 up", size)
	case len(halo) > 0 && slices.Min(halo) < 0:
		return fmt.Errorf("the halo is %v; give lengths from 0 up", halo)
	}
	return nil
}

func newWindows(shape, size, halo []int) (*windows, error) {
	if len(size) == 1 {
		size = slices.Repeat(size, min(spatialAxes, len(shape)))
	}
	if len(halo) <= 1 {
		halo = slices.Repeat(append(slices.Clone(halo), 0)[:1], len(size))
	}
	if len(size) > len(shape) || len(halo) != len(size) {
		return nil, fmt.Errorf("the window %v and the halo %v do not suit a volume of shape %v; give one length, or one for each axis", size, halo, shape)
	}
	w := &windows{shape: shape[:len(size)], size: slices.Clone(size), halo: halo}
	for axis, length := range w.shape {
		if size[axis] >= length {
			w.size[axis] = length
		} else if halo[axis] > (size[axis]-1)/2 {
			return nil, fmt.Errorf("a window of %d has no voxel inside a halo of %d; make it more than twice the halo", size[axis], halo[axis])
		}
	}
	return w, nil
}

func (w *windows) stride(axis int) int { return w.size[axis] - 2*w.halo[axis] }

func (w *windows) along(axis int) int {
	if w.size[axis] == w.shape[axis] {
		return 1
	}
	return 2 + (w.shape[axis]-w.size[axis]-1)/w.stride(axis)
}

func (w *windows) count() int {
	n := 1
	for axis := range w.shape {
		n *= w.along(axis)
	}
	return n
}

// extents places a window and its core in a volume. The first axis varies fastest, as in a volume's file.
func (w *windows) extents(index int, volume []int) (window, core tiles.Extent) {
	window, core = tiles.Whole(volume...), tiles.Whole(volume...)
	for axis, length := range w.shape {
		n := w.along(axis)
		i := index % n
		index /= n
		window.Lo[axis] = min(i*w.stride(axis), length-w.size[axis])
		window.Hi[axis] = window.Lo[axis] + w.size[axis]
		if i > 0 {
			core.Lo[axis] = i*w.stride(axis) + w.halo[axis]
		}
		if i < n-1 {
			core.Hi[axis] = window.Hi[axis] - w.halo[axis]
		}
	}
	return window, core
}

func startsWith(shape, first []int) bool {
	return len(shape) >= len(first) && slices.Equal(shape[:len(first)], first)
}

// Windows is how often the model must run, once [Workspace.Cut] has been called.
func (w *Workspace) Windows() int {
	if w.windows == nil {
		return 1
	}
	return w.windows.count()
}

// Cut lays the windows over the inputs, if any are wanted. An output takes the geometry of its master, or of the first volume.
func (w *Workspace) Cut() error {
	if len(w.window) == 0 {
		return nil
	}
	volumes := slices.DeleteFunc(slices.Clone(w.inputs), func(f *file) bool { return f.Opaque })
	if len(volumes) == 0 {
		return errors.New("the model has no volume to cut into windows; run it without them")
	}
	for _, f := range volumes {
		if err := f.open(); err != nil {
			return err
		}
	}
	first := volumes[0]
	cut, err := newWindows(first.source.Shape(), w.window, w.halo)
	if err != nil {
		return err
	}
	for _, f := range volumes {
		if !startsWith(f.source.Shape(), cut.shape) {
			return fmt.Errorf("%s has the shape %v and %s has %v, so they cannot share windows; resample one, or run without windows",
				first.Name, first.source.Shape(), f.Name, f.source.Shape())
		}
	}
	for _, output := range w.outputs {
		master := slices.IndexFunc(volumes, func(f *file) bool { return f.Name == output.Master })
		output.geometry = volumes[max(master, 0)].geometry
	}
	w.windows = cut
	return nil
}

// extract saves a window of an input, with its own place in the world.
func (w *windows) extract(index int, f *file, path string) error {
	window, _ := w.extents(index, f.source.Shape())
	voxels := tiles.NewDense(f.source.DType(), window.Shape()...)
	if err := f.source.ReadRegion(window, voxels); err != nil {
		return err
	}
	var options format.SaveOptions
	if f.geometry != nil {
		options.Geometry = f.geometry.Window(window.Lo, nil)
	}
	target, err := format.Create(path, voxels.DType(), window.Shape(), options)
	if err != nil {
		return err
	}
	defer target.Abort()
	if err := target.WriteRegion(tiles.Whole(window.Shape()...), voxels); err != nil {
		return err
	}
	return target.Commit()
}

// stitch puts the core of what the model has made of a window into the whole output.
func (w *Workspace) stitch(index int, made, whole *file) (err error) {
	if err := made.open(); err != nil {
		return err
	}
	defer made.close()
	shape, size := made.source.Shape(), w.windows.size
	if !startsWith(shape, size) {
		return fmt.Errorf("%s has the shape %v for a window of %v; a model that resamples cannot run on windows", made.Name, shape, size)
	}
	volume := slices.Concat(w.windows.shape, shape[len(size):])
	if whole.stitched == nil {
		whole.at = filepath.Join(w.folder.Path(), whole.Name+".nrrd")
		if whole.stitched, err = format.Create(whole.at, made.source.DType(), volume, format.SaveOptions{Geometry: whole.geometry}); err != nil {
			return err
		}
	}
	if !slices.Equal(volume, whole.stitched.Shape()) {
		return fmt.Errorf("%s has the shape %v, which differs from that of the first window", made.Name, shape)
	}
	window, core := w.windows.extents(index, volume)
	inner := tiles.Whole(shape...)
	for axis, lo := range window.Lo {
		inner.Lo[axis], inner.Hi[axis] = core.Lo[axis]-lo, core.Hi[axis]-lo
	}
	voxels := tiles.NewDense(made.source.DType(), core.Shape()...)
	if err := made.source.ReadRegion(inner, voxels); err != nil {
		return err
	}
	if voxels, err = convert(voxels, whole.stitched.DType()); err != nil {
		return fmt.Errorf("%s: %w", made.Name, err)
	}
	if err := whole.stitched.WriteRegion(core, voxels); err != nil || index < w.Windows()-1 {
		return err
	}
	return whole.stitched.Commit()
}

// convert serves models that choose a dtype by the values at hand. It loses nothing.
func convert(voxels *tiles.Dense, dtype tiles.DType) (*tiles.Dense, error) {
	if voxels.DType() == dtype {
		return voxels, nil
	}
	converted := tiles.NewDense(dtype, voxels.Shape()...)
	for i := range voxels.Size() {
		value := voxels.Float64(i)
		if converted.SetFloat64(i, value); converted.Float64(i) != value {
			return nil, fmt.Errorf("the %v value %v does not fit the %v of the first window; have the model always write one dtype", voxels.DType(), value, dtype)
		}
	}
	return converted, nil
}
