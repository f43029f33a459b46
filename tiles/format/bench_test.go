package format_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// noise is 64 MiB of float32, and a grid of 256 KiB blocks that follows the file's order.
func noise(columnMajor bool) (*tiles.Dense, tiles.Grid) {
	d, r := tiles.NewDense(tiles.Float32, 256, 256, 256), rand.New(rand.NewPCG(1, 0))
	for i := range d.Size() {
		d.SetFloat64(i, r.Float64())
	}
	if columnMajor {
		return d, tiles.NewGrid(d.Shape(), []int{256, 16, 16})
	}
	return d, tiles.NewGrid(d.Shape(), []int{1, 256, 256})
}

var (
	benchmarkNames   = []string{"a.npy", "a.nii", "a.zarr"}
	benchmarkOptions = format.SaveOptions{Chunks: []int{8, 256, 256}}
)

func BenchmarkReadBlocks(b *testing.B) {
	for _, name := range benchmarkNames {
		b.Run(name, func(b *testing.B) {
			d, grid := noise(name == "a.nii")
			s := must(format.Open(save(b, filepath.Join(b.TempDir(), name), d, benchmarkOptions), format.Options{}))
			defer s.Close()
			block := tiles.NewDense(d.DType(), grid.Extent(0).Shape()...)
			b.SetBytes(int64(len(d.Bytes())))
			for b.Loop() {
				for i := range grid.Len() {
					check(s.ReadRegion(grid.Extent(i), block))
				}
			}
		})
	}
}

func BenchmarkWriteBlocks(b *testing.B) {
	for _, name := range benchmarkNames {
		b.Run(name, func(b *testing.B) {
			d, grid := noise(name == "a.nii")
			block := tiles.WrapBytes(d.DType(), d.Bytes(), grid.Extent(0).Shape()...)
			b.SetBytes(int64(len(d.Bytes())))
			for b.Loop() {
				target := must(format.Create(filepath.Join(b.TempDir(), name), d.DType(), d.Shape(), benchmarkOptions))
				for i := range grid.Len() {
					check(target.WriteRegion(grid.Extent(i), block))
				}
				check(target.Commit())
			}
		})
	}
}

func BenchmarkCSV(b *testing.B) {
	var text []byte
	r := rand.New(rand.NewPCG(1, 0))
	for range 200_000 {
		text = fmt.Appendf(text, "%d,%.4f,%v\n", r.IntN(1000), r.NormFloat64(), r.Float64())
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		check(must(format.Decode(bytes.NewReader(text), "a.csv", format.Options{})).Close())
	}
}
