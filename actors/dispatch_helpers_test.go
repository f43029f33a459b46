package actors_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

var scanShape = []int{9, 7, 5}

// A clinic is a folder with a scan and an older mask, and a model that runs inside the test.
type clinic struct {
	t         *testing.T
	dir, temp string
	spec      *dispatch.Spec
	config    dispatch.Config
	geometry  *format.Geometry
	// origins has that of each volume that the model has seen.
	origins [][3]float64
}

const olderMask = "an older mask"

func newClinic(t *testing.T) *clinic {
	c := &clinic{t: t, dir: t.TempDir(), temp: t.TempDir()}
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, c.temp)
	}
	var err error
	c.spec, err = dispatch.LoadSpec("../examples/bright-tissue/model.json")
	check(t, err)
	c.geometry = format.NewGeometry([4][4]float64{{0, -2, 0, 10}, {1, 0, 0, 20}, {0, 0, 4, 30}, {3: 1}})
	scan := tiles.NewDense(tiles.Int16, scanShape...)
	for i := range scan.Size() {
		scan.SetInt64(i, int64(i*i%101))
	}
	check(t, writeVolume(c.path("scan.nrrd"), scan, c.geometry))
	check(t, os.WriteFile(c.path("mask.nii"), []byte(olderMask), 0o666))
	c.set("scan", c.path("scan.nrrd"))
	c.set("mask", c.path("mask.nii"))
	return c
}

func (c *clinic) path(name string) string { return filepath.Join(c.dir, name) }

func (c *clinic) set(name, value string) { check(c.t, c.config.Set(c.spec, name, value)) }

func writeVolume(path string, voxels *tiles.Dense, geometry *format.Geometry) error {
	target, err := format.Create(path, voxels.DType(), voxels.Shape(), format.SaveOptions{Geometry: geometry})
	if err != nil {
		return err
	}
	defer target.Abort()
	if err := target.WriteRegion(tiles.Whole(voxels.Shape()...), voxels); err != nil {
		return err
	}
	return target.Commit()
}

func (c *clinic) read(path string) (*tiles.Dense, *format.Geometry) {
	c.t.Helper()
	source, err := format.Open(path, format.Options{})
	check(c.t, err)
	defer source.Close()
	voxels, err := source.ReadAll()
	check(c.t, err)
	return voxels, source.Geometry()
}

// Hooks are a model that marks the voxels which are brighter than the one before them along the first axis.
func (c *clinic) Hooks() actors.Hooks {
	return actors.Hooks{
		dispatch.ValidateConfig: func(_ context.Context, run *actors.Run, _ func() error) error {
			run.Identity = "slopes"
			return nil
		},
		dispatch.RunCommand: func(_ context.Context, run *actors.Run, _ func() error) error {
			scan, geometry := c.read(filepath.Join(run.Dir, "scan.nii.gz"))
			a := geometry.Affine()
			c.origins = append(c.origins, [3]float64{a[0][3], a[1][3], a[2][3]})
			mask, plane := make([]uint8, scan.Size()), scan.Size()/scan.Shape()[0]
			for i := plane; i < len(mask); i++ {
				if scan.Float64(i) > scan.Float64(i-plane) {
					mask[i] = 1
				}
			}
			fmt.Fprint(run.Stdout, "one\r\n\n10%\r90%\rtwo")
			return writeVolume(filepath.Join(run.Dir, "mask.nii.gz"), tiles.Wrap(mask, scan.Shape()...), geometry)
		},
	}
}

func (c *clinic) run(ctx context.Context, rt *actors.Runtime, options actors.DispatchOptions) error {
	options.Backend, c.origins = c, nil
	return rt.Dispatch(ctx, c.spec, c.config, options)
}

// mask is the result, which must have the scan's geometry and no other file beside it.
func (c *clinic) mask() *tiles.Dense {
	c.t.Helper()
	c.wantTidy()
	mask, geometry := c.read(c.path("mask.nii"))
	if geometry.Affine() != c.geometry.Affine() {
		c.t.Errorf("the mask has %v, and the scan %v", geometry, c.geometry)
	}
	return mask
}

func (c *clinic) wantTidy() {
	c.t.Helper()
	var names []string
	for _, dir := range []string{c.dir, c.temp} {
		entries, err := os.ReadDir(dir)
		check(c.t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	if !slices.Equal(names, []string{"mask.nii", "scan.nrrd"}) {
		c.t.Errorf("the files are %q", names)
	}
}

func (c *clinic) wantUntouched() {
	c.t.Helper()
	c.wantTidy()
	if text, err := os.ReadFile(c.path("mask.nii")); string(text) != olderMask {
		c.t.Errorf("the older mask has changed: %v", err)
	}
}
