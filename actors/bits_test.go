package actors_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var record = flag.Bool("record", false, "record the bits of the jobs whose fingerprints have changed")

// Each line has an architecture, an instruction set and a job, and then hashes of the job's fingerprints and of its bits.
const bitsPath = "testdata/bits.txt"

// typicalJobs reach every family of kernels that rounds.
func typicalJobs() map[string][]expr.Array {
	random, generator := expr.NewRandom(1), expr.NewGenerator(2)
	x, y := normal(1, 70, 66), normal(2, 70, 66)
	line, z := x.Ravel(), expr.FromParts(x, y)
	single, square := x.AsType(tiles.Float32), x.T().Dot(x)
	both := func(a, b expr.Array) []expr.Array { return []expr.Array{a, b} }
	q, r := x.QR(false)
	u, singular, _ := x.SVD(false)
	sections := expr.IIR{Band: expr.Band{Cutoffs: []float64{0.2}}, Order: 6}.Sections()
	images := single.Reshape(1, 6, 22, 35)
	jobs := map[string][]expr.Array{
		"sums":     {x.Sum(), x.Sum(0), x.Var(1), single.Mean(0), single.Std(), x.Prod(1), z.Sum(1)},
		"scans":    {line.CumSum(0), single.CumSum(0), x.Scan("cumprod", 1, 0)},
		"products": {x.Dot(y.T()), square, single.Dot(single.T()), x.Dot(y.Sum(0)), line.Mul(y.Ravel()).Sum(), z.Dot(z.T()), x.Reshape(-1, 2, 2).MatMul(y.Reshape(-1, 2, 2))},
		"dots":     {line.Dot(y.Ravel())},
		"solve":    {square.Solve(y.T()), square.Det(), square.Cholesky(false), z.T().Dot(z).Inv()},
		"qr":       {q, r},
		"eigh":     slices.Concat(both(square.Eigh(false)), both(z.T().Conj().Dot(z).Eigh(false))),
		"svd":      {u, singular, square.EigVals()},
		"fourier":  {z.FFT(expr.FFTOptions{}), line.RFFT(expr.FFTOptions{}), line.Index(expr.Range(0, 1009)).IFFT(expr.FFTOptions{})},
		"filters":  {x.GaussianFilter(expr.Gaussian{Sigmas: []float64{2}}, expr.FilterOptions{}), x.UniformFilter([]int{5}, expr.FilterOptions{})},
		"signals":  {sections.Twice(x, expr.TwiceOptions{Axis: 1}), line.Resample(2, 3, expr.ResampleOptions{}), line.Convolve(y.Sum(0), "same")},
		"splines": {
			x.Rotate(17, expr.RotateOptions{Spline: expr.Spline{Order: 3}, Cropped: true}),
			x.Zoom([]float64{1.3}, expr.ZoomOptions{Spline: expr.Spline{Order: 5}}),
		},
		"stencil":    {images.Stencil(y.Ravel().Index(expr.Range(0, 8*6*9)).AsType(tiles.Float32).Reshape(8, 6, 3, 3), 1, "same")},
		"statistics": {x.Quantile(expr.Float(0.3), expr.QuantileOptions{}), line.Interp(y.Ravel().Sort(0, expr.SortOptions{}), line, expr.Array{}, expr.Array{})},
		"random":     {random.Gamma(expr.Float(2), 9000), generator.Draw("standard_normal", []int{9000}), generator.Draw("standard_exponential", []int{9000})},
	}
	for _, dtype := range []tiles.DType{tiles.Float32, tiles.Float64, tiles.Complex128} {
		args := []expr.Array{x.AsType(dtype), y.AsType(dtype), x.AsType(dtype)}
		if dtype.IsComplex() {
			args[0] = z
		}
		for _, name := range []string{
			"divide", "power", "sqrt", "absolute", "exp", "expm1", "log", "log1p", "log10", "sin", "cos", "tan", "arcsin", "arctan", "sinh", "tanh", "arcsinh",
		} {
			result := expr.Apply(name, args[:expr.Ufuncs()[name]]...)
			// Which NaN comes out is no promise.
			jobs["functions-"+dtype.String()] = append(jobs["functions-"+dtype.String()], expr.Where(result.Eq(result), result, expr.Int(0)))
		}
	}
	return jobs
}

// hashesOf runs a job. A checkpoint takes tiles with the same fingerprints for the same.
func hashesOf(t *testing.T, job []expr.Array) (fingerprints, bits string) {
	names, values := xxh3.New(), xxh3.New()
	// Only a job with a checkpoint has fingerprints.
	config := actors.Config{Tile: 32 << 10, Checkpoint: t.TempDir(), Observe: func(p *plans.Plan) {
		for _, node := range p.Program.Nodes {
			_, _ = names.Write(node.Fingerprint)
		}
	}}
	resumed(t, config, func(rt *actors.Runtime) {
		results, err := rt.GlomAll(t.Context(), job...)
		check(t, err)
		for _, result := range results {
			_, _ = values.Write(result.Bytes())
		}
	})
	if names.Sum64() == xxh3.Hash(nil) {
		t.Fatalf("%v is too small to be a job, and has no fingerprints", job)
	}
	return fmt.Sprintf("%016x", names.Sum64()), fmt.Sprintf("%016x", values.Sum64())
}

func TestBitsChangeOnlyWithFingerprints(t *testing.T) {
	skipIfShort(t)
	text, err := os.ReadFile(bitsPath)
	check(t, err)
	recorded := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, hashes, _ := strings.Cut(strings.TrimSpace(line), ": ")
		recorded[key] = hashes
	}
	defer func(before string) { check(t, tiles.UseInstructionSet(before)) }(tiles.InstructionSet())
	for _, set := range tiles.InstructionSets() {
		check(t, tiles.UseInstructionSet(set))
		for name, job := range typicalJobs() {
			key := fmt.Sprint(runtime.GOARCH, " ", set, " ", name)
			fingerprints, bits := hashesOf(t, job)
			switch oldFingerprints, oldBits, _ := strings.Cut(recorded[key], " "); {
			case fingerprints == oldFingerprints && bits != oldBits:
				t.Errorf("%s: the bits have changed, so a resumed job would mix old tiles with new; raise KernelRevision, and then pass -record", key)
			case *record:
				recorded[key] = fingerprints + " " + bits
			// Not everybody who records has the other processors.
			case fingerprints != oldFingerprints && runtime.GOARCH == "amd64" && set != "avx512":
				t.Errorf("%s: the plan or the revision has changed; run go test ./actors -run TestBits -record", key)
			}
		}
	}
	if *record {
		var lines strings.Builder
		for _, key := range slices.Sorted(maps.Keys(recorded)) {
			fmt.Fprintf(&lines, "%s: %s\n", key, recorded[key])
		}
		check(t, os.WriteFile(bitsPath, []byte(lines.String()), 0o666))
	}
}
