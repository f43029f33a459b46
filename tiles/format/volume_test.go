package format_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func geometryIn(path string) *format.Geometry {
	s := must(format.Open(path, format.Options{}))
	defer s.Close()
	return s.Geometry()
}

func wantAffine(t *testing.T, name string, g *format.Geometry, want [4][4]float64) {
	t.Helper()
	for i := range 16 {
		if got := g.Affine(); !(math.Abs(got[i/4][i%4]-want[i/4][i%4]) < 1e-3) {
			t.Fatalf("%s has the affine %v, want %v", name, got, want)
		}
	}
}

func TestGeometryOfReferenceFiles(t *testing.T) {
	for _, name := range []string{"scaled.nii.gz", "big.nii", "pair.img", "big.nrrd", "detached.nhdr"} {
		g := geometryIn("testdata/reference/" + name)
		wantAffine(t, name, g, [4][4]float64{{0, -2, 0, 10}, {1.5, 0, 0, -20}, {0, 0, -3, 30}, {3: 1}})
		window := g.Window([]int{2, 3, 1}, []int{2, -1, 1})
		wantAffine(t, name+"'s window", window, [4][4]float64{{0, 2, 0, 4}, {3, 0, 0, -17}, {0, 0, -3, 27}, {3: 1}})
		if got := window.Spacing(); !slices.Equal(got, []float64{3, 2, 3}) {
			t.Errorf("%s's window has the spacing %v", name, got)
		}
	}
}

// TestGeometryRoundTrip takes random rotations and reflections through both formats, and through the qform alone.
func TestGeometryRoundTrip(t *testing.T) {
	r, folder := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	for range trials() {
		affine := [4][4]float64{{0: 1.5, 3: 7}, {1: -2, 3: -8}, {2: float64(6*r.IntN(2) - 3), 3: 9}, {3: 1}}
		for axis := range 3 {
			sin, cos := math.Sincos(2 * math.Pi * r.Float64())
			u, v := &affine[axis], &affine[(axis+1)%3]
			for i := range u {
				u[i], v[i] = cos*u[i]-sin*v[i], sin*u[i]+cos*v[i]
			}
		}
		g, path := format.NewGeometry(affine), ""
		for _, name := range []string{"a.nii", "a.nrrd", "b.nii"} {
			path = save(t, filepath.Join(folder, name), ramp(tiles.Uint8, 0, 2, 3, 4, 2), format.SaveOptions{Geometry: g})
			g = geometryIn(path)
			wantAffine(t, name, g, affine)
		}
		const sformCode = 254
		file := must(os.ReadFile(path))
		file[sformCode] = 0
		wantAffine(t, "the qform", geometryIn(writeFiles(t, "q.nii", string(file))), affine)
	}
}

func TestVectorAxisFirst(t *testing.T) {
	g := geometryIn(writeFiles(t, "a.nrrd", "NRRD0005\ntype: uchar\ndimension: 3\nsizes: 2 1 1\nencoding: raw\n"+
		"space: RAS\nspace directions: none (2, 0, 0) (0,3,0)\nkinds: vector domain domain\n\nab"))
	_, err := format.Create(filepath.Join(t.TempDir(), "a.nii"), tiles.Uint8, []int{2, 1, 1}, format.SaveOptions{Geometry: g})
	wantError(t, err, "spatial axes first")
	reduced := save(t, filepath.Join(t.TempDir(), "a.nii"), ramp(tiles.Uint8, 0, 1, 1), format.SaveOptions{Geometry: g})
	wantAffine(t, reduced, geometryIn(reduced), [4][4]float64{{0: 2}, {1: 3}, {2: 1}, {3: 1}})
}

func TestLongAxisNeedsNIfTI2(t *testing.T) {
	d := ramp(tiles.Uint8, 0, 40000)
	s := roundTrip(t, "a.nii", d, format.SaveOptions{}, d.Shape(), true)
	if wantSame(t, must(s.ReadAll()), d); s.Info().Format != "NIfTI-2" {
		t.Errorf("the format is %s", s.Info().Format)
	}
}

func TestNRRDLayouts(t *testing.T) {
	const header, want = "NRRD0004\r\n# note\r\nType: Unsigned Char\r\ndimension: 2\r\nsizes: 2 2\r\nkey:=a: b\r\n", "[2 2] [1 3 2 4]"
	for _, tc := range []struct{ fields, want string }{
		{"encoding: hex\n\n01 0\n20304", want},
		{"encoding: txt\n\n1,2\n3 4", want},
		{"encoding: raw\nlineskip: 1\nbyte skip: 2\n\nline\nxx\x01\x02\x03\x04", want},
		{"encoding: raw\nbyte skip: -1\n\nxyz\x01\x02\x03\x04", want},
		{"encoding: raw\ndata file: part%02d 3 1 -2\n", want},
		{"encoding: raw\ndata file: LIST\npart03\n./part01\n", want},
		{"encoding: raw\ndata file: absent.raw\n", "absent.raw, but there is no such file"},
		{"encoding: raw\n\n\x01", "truncated"},
		{"encoding: text\n\n1 2 3 256", `number 4, "256"`},
		{"encoding: zrl\n\n", `encoding "zrl" is not supported`},
		{"encoding: raw\ntype: short\n\n12345678", "byte order"},
	} {
		path := writeFiles(t, "a.nhdr", header+tc.fields, "part03", "\x01\x02", "part01", "\x03\x04")
		if got := outcome(format.Open(path, format.Options{})); !strings.Contains(got, tc.want) {
			t.Errorf("%q: got %s, want %s", tc.fields, got, tc.want)
		}
	}
}
