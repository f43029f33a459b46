// Bright-tissue is an example of a model that troupe can dispatch. It marks the voxels
// of a scan that are at least as bright as a level. examples/bright-tissue has its specification.
//
//	bright-tissue [--level=N] [-m FAST|SLOW] [-v] -i SCAN [--prior=MASK] MASK
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

var (
	scanPath  = flag.String("i", "", "the `SCAN` to segment")
	priorPath = flag.String("prior", "", "an earlier `MASK`, whose voxels stay marked")
	level     = flag.Float64("level", 60, "the lowest intensity that is marked")
	mode      = flag.String("m", "FAST", "FAST judges each voxel alone, and SLOW by the mean of it and its neighbours")
	verbose   = flag.Bool("v", false, "print more")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bright-tissue:", err)
		os.Exit(1)
	}
}

func run() error {
	if *scanPath == "" || flag.NArg() != 1 || *mode != "FAST" && *mode != "SLOW" {
		return errors.New("give [-m FAST|SLOW] -i SCAN, and then the mask to write")
	}
	scan, geometry, err := load(*scanPath)
	if err != nil {
		return err
	}
	if *verbose {
		fmt.Fprintf(os.Stdout, "the scan is %v %v, with %v\n", scan.DType(), scan.Shape(), geometry)
	}
	prior := tiles.NewDense(tiles.Uint8, scan.Shape()...)
	if *priorPath != "" {
		if prior, _, err = load(*priorPath); err != nil {
			return err
		}
	}
	if !slices.Equal(prior.Shape(), scan.Shape()) {
		return fmt.Errorf("the prior has the shape %v, and the scan %v", prior.Shape(), scan.Shape())
	}
	intensity := scan.Float64
	if *mode == "SLOW" {
		intensity = neighbourhoodMean(scan)
	}
	mask, marked := make([]uint8, scan.Size()), 0
	for i := range mask {
		if intensity(i) >= *level || prior.Float64(i) != 0 {
			mask[i] = 1
			marked++
		}
	}
	fmt.Fprintf(os.Stdout, "%d of %d voxels are bright\n", marked, len(mask))
	return save(flag.Arg(0), tiles.Wrap(mask, scan.Shape()...), geometry)
}

// neighbourhoodMean averages a voxel with those that share a face with it. Windows then need a halo of 1.
func neighbourhoodMean(scan *tiles.Dense) func(int) float64 {
	shape := scan.Shape()
	return func(i int) float64 {
		sum, count, stride := scan.Float64(i), 1.0, scan.Size()
		for _, length := range shape {
			stride /= length
			if i/stride%length > 0 {
				sum, count = sum+scan.Float64(i-stride), count+1
			}
			if i/stride%length < length-1 {
				sum, count = sum+scan.Float64(i+stride), count+1
			}
		}
		return sum / count
	}
}

func load(path string) (*tiles.Dense, *format.Geometry, error) {
	source, err := format.Open(path, format.Options{TempDir: filepath.Dir(path)}) // an image need have no /tmp
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	voxels, err := source.ReadAll()
	return voxels, source.Geometry(), err
}

func save(path string, mask *tiles.Dense, geometry *format.Geometry) error {
	target, err := format.Create(path, mask.DType(), mask.Shape(), format.SaveOptions{Geometry: geometry})
	if err != nil {
		return err
	}
	defer target.Abort()
	if err := target.WriteRegion(tiles.Whole(mask.Shape()...), mask); err != nil {
		return err
	}
	return target.Commit()
}
