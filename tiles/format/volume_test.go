package format_test

import (
	"encoding/binary"
	"fmt"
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
	// NIfTI has the components last, on a fifth axis, and NRRD then has no use for the axes between.
	field := save(t, filepath.Join(t.TempDir(), "a.nii"), ramp(tiles.Float16, 0, 2, 3, 1), format.SaveOptions{Geometry: g})
	if got := outcome(format.Open(field, format.Options{})); got != "[3 1 1 1 2] [0 3 1 4 2 5]" {
		t.Errorf("the NIfTI file has %s", got)
	}
	wantHeader(t, field, "sizes: 3 1 2\nspace dimension: 2\nspace directions: (-2,0) (0,-3) none\nspace origin: (0,0)\nkinds: domain domain vector\n")
	reduced := save(t, filepath.Join(t.TempDir(), "a.nii"), ramp(tiles.Uint8, 0, 1, 1), format.SaveOptions{Geometry: g})
	wantAffine(t, reduced, geometryIn(reduced), [4][4]float64{{0: 2}, {1: 3}, {2: 1}, {3: 1}})
}

// wantHeader saves a volume again as NRRD.
func wantHeader(t *testing.T, from, want string) {
	t.Helper()
	to := save(t, filepath.Join(t.TempDir(), "b.nrrd"), must(load(from, format.Options{})), format.SaveOptions{Geometry: geometryIn(from)})
	if got, _, _ := strings.Cut(string(must(os.ReadFile(to))), "endian"); !strings.Contains(got, want) {
		t.Errorf("got the header\n%swant it to have\n%s", got, want)
	}
}

// TestWhereITKSeesIt has what ITK 5.4 makes of each header, in its own world.
func TestWhereITKSeesIt(t *testing.T) {
	nrrd := func(sizes, fields string) string {
		return writeFiles(t, "a.nrrd", fmt.Sprintf("NRRD0004\ntype: uint8\ndimension: %d\nsizes: %s\nencoding: raw\n%s\n\n%s",
			len(strings.Fields(sizes)), sizes, fields, make([]byte, 16)))
	}
	for _, tc := range []struct{ sizes, fields, want string }{
		{"2 2 2", "spacings: 2 2 -2\naxis mins: 10 20 30\ncenters: node node node", "(2,0,0) (0,2,0) (0,0,-2)\nspace origin: (10,20,30)"},
		{"2 2 2", "spacings: 2 2 -2\naxis mins: 10 20 30", "(2,0,0) (0,2,0) (0,0,-2)\nspace origin: (11,21,29)"},
		{"2 2", "space dimension: 2\nspace directions: (2,0) (0,3)\nspace origin: (10,20)", "dimension: 2\nspace directions: (2,0) (0,3)\nspace origin: (10,20)"},
		{"2 2 2", "space: 3D-right-handed\nspace directions: (2,0,0) (0,2,0) (0,0,2)\nspace origin: (1,2,3)", "(0,0,2)\nspace origin: (1,2,3)"},
		{"2 2 2 2", "space dimension: 4\nspace directions: (2,0,0,0) (0,2,0,0) (0,0,2,0) (0,0,0,5)\nspace origin: (1,2,3,4)",
			"(0,0,2,0) (0,0,0,5)\nspace origin: (1,2,3,4)\nkinds: domain domain domain"},
	} {
		from := nrrd(tc.sizes, tc.fields)
		wantHeader(t, from, tc.want)
		wantHeader(t, save(t, from+".nii", must(load(from, format.Options{})), format.SaveOptions{Geometry: geometryIn(from)}), tc.want)
	}
	wantAffine(t, "a bare crop", geometryIn(nrrd("2 2 2", "spacings: 2 2 2")).Window([]int{1}, nil), [4][4]float64{{0: -2, 3: -2}, {1: -2}, {2: 2}, {3: 1}})

	const intent, units, sformCode, sformOffset = 68, 123, 254, 292
	nifti := func(change func(header []byte), shape ...int) string {
		g := format.NewGeometry([4][4]float64{{0: 2, 3: 10}, {1: 2}, {2: 2}, {3: 1}})
		file := must(os.ReadFile(save(t, filepath.Join(t.TempDir(), "a.nii"), ramp(tiles.Uint8, 0, shape...), format.SaveOptions{Geometry: g})))
		change(file)
		return writeFiles(t, "a.nii", string(file))
	}
	wantHeader(t, nifti(func(h []byte) { h[units] = 3 }, 2, 2, 2), "(0,0,0.002)\nspace origin: (-0.01,0,0)\nspace units: \"mm\"")
	wantHeader(t, nifti(func(h []byte) { h[sformCode], h[sformOffset+3] = 2, 0 }, 2, 2, 2), "space origin: (-10,0,0)")
	field := nifti(func(h []byte) { binary.LittleEndian.PutUint16(h[intent:], 1006) }, 2, 2, 2, 1, 3)
	options := format.SaveOptions{Geometry: geometryIn(field)}
	if again := must(os.ReadFile(save(t, field, ramp(tiles.Uint8, 0, 2, 2, 2, 1, 3), options))); binary.LittleEndian.Uint16(again[intent:]) != 1006 {
		t.Error("a displacement field has lost its intent")
	}
	_, err := format.Create(field+".nrrd", tiles.Uint8, []int{2, 2, 2, 1, 3}, options)
	wantError(t, err, "intent 1006")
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
