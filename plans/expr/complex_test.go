package expr_test

import (
	"errors"
	"maps"
	"math"
	"math/cmplx"
	"regexp"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// The inputs v, m, c and f are complex here.
func TestFunctionsOfComplexArraysMatchNumPy(t *testing.T) {
	all, hasComplex := readAnswers(t, "complexes"), regexp.MustCompile(`\b[vmcf]\b`)
	// NumPy drops the imaginary parts in these, and troupe refuses to.
	lossy := regexp.MustCompile(`histogram|assigned\(n|interp\(k, v`)
	rows := functionRows(all.input)
	maps.DeleteFunc(rows, func(text string, _ expr.Array) bool { return !hasComplex.MatchString(text) || lossy.MatchString(text) })
	all.check(t, rows)
}

func TestComplexFunctionsMatchNumPy(t *testing.T) {
	all := readAnswers(t, "complexes")
	v, m, c, f, k, n := all.input("v"), all.input("m"), all.input("c"), all.input("f"), all.input("k"), all.input("n")
	I, C, none := expr.Int, expr.Complex, expr.Array{}
	holes := expr.FromParts(n, n.Roll(1, 0))
	distinct, _, inverse, _ := c.Unique(expr.UniqueOptions{})

	all.check(t, map[string]expr.Array{
		`f.real`:                                f.Real(),
		`m.imag`:                                m.Imag(),
		`k.imag`:                                k.Imag(),
		`f.conj() * 2j`:                         f.Conj().Mul(C(2i)),
		`np.angle(m, True)`:                     m.AngleDegrees(),
		`np.angle(k - 3)`:                       k.Sub(I(3)).Angle(),
		`f.real + 1j * f.imag[0]`:               expr.FromParts(f.Real(), f.Imag().Index(I(0))),
		`m.astype("c8")`:                        m.AsType(tiles.Complex64),
		`c.astype(bool)`:                        c.AsType(tiles.Bool),
		`v ** 5 + v ** -2 + v ** 0.5`:           v.Pow(I(5)).Add(v.Pow(I(-2))).Add(v.Pow(expr.Float(0.5))),
		`np.full((2, 9), 1 - 2j).reshape(3, 6)`: expr.Full(C(1-2i), 2, 9).Reshape(3, 6),
		`np.arange(4, dtype="c8")`:              expr.Arange(tiles.Complex64, 0, 4, 1),
		`np.eye(3, dtype=complex)`:              expr.Eye(tiles.Complex128, 3, 3, 0),
		`np.linspace(1j, 2 - 1j, 7)`:            expr.Linspace(C(1i), C(2-1i), 7, true),
		`np.pad(f, 2, "linear_ramp")`:           f.Pad([][2]int{{2, 2}}, "linear_ramp", none),
		`np.pad(f, 1, constant_values=2j)`:      f.Pad([][2]int{{1, 1}}, "constant", C(2i)),
		`np.kron(f, m[0])`:                      f.Kron(m.Index(I(0))),
		`np.sinc(f / 4)`:                        f.Div(I(4)).Sinc(),
		`np.isclose(v, v + 1e-4j)`:              v.IsClose(v.Add(C(1e-4i)), 1e-5, 1e-8, false),
		`assigned(v, k, 2j)`:                    v.Set(C(2i), k),

		`np.sort(c, 1)`:                      c.Sort(1, expr.SortOptions{}),
		`np.argsort(c.ravel(), stable=True)`: c.Ravel().ArgSort(0, expr.SortOptions{}),
		`np.argsort(np.stack([n, np.roll(n, 1)], 1).view(complex)[:, 0], stable=True)`: holes.ArgSort(0, expr.SortOptions{}),
		`np.nan_to_num(np.stack([n, np.roll(n, 1)], 1).view(complex)[:, 0])`:           holes.NanToNum(none, none, none),
		`np.searchsorted(np.sort(c.ravel()), c[1], "right")`:                           c.Ravel().Sort(0, expr.SortOptions{}).SearchSorted(c.Index(I(1)), true),
		`np.unique(c)`:                         distinct,
		`np.unique(c, return_inverse=True)[1]`: inverse,
		`np.isin(c, c[0])`:                     c.IsIn(c.Index(I(0))),
		`np.median(c, 1)`:                      c.Median(expr.QuantileOptions{Axes: []int{1}}),
		`np.median(v)`:                         v.Median(expr.QuantileOptions{}),
		`np.quantile(v, 0.5)`:                  v.Quantile(expr.Float(0.5), expr.QuantileOptions{}),

		`scipy.ndimage.uniform_filter(m, 3, mode="constant", cval=2)`: m.UniformFilter([]int{3}, expr.FilterOptions{Modes: []string{"constant"}, Fill: 2}),
		`scipy.ndimage.correlate(m, f)`:                               m.CorrelateFilter(f, expr.FilterOptions{}),
		`scipy.ndimage.convolve(f.real, m[:3, :2])`:                   f.Real().ConvolveFilter(m.Index(expr.Range(0, 3), expr.Range(0, 2)), expr.FilterOptions{}),
	})
}

func TestComplexLinearAlgebraMatchesNumPy(t *testing.T) {
	all := readAnswers(t, "complexes")
	s, m, f, v := all.input("s"), all.input("m"), all.input("f"), all.input("v")
	sign, log := s.SLogDet()
	q, r := m.T().QR(true)
	_, hermitianVectors := s.Eigh(false)
	u, _, vt := s.SVD(false)
	values, vectors := s.Eig()
	_, realVectors := s.Real().Eig()
	fit := f.LstSq(head(v, 4), -1)
	line, _ := v.Real().PolyFit(v, expr.Array{}, 2, -1)

	all.check(t, map[string]expr.Array{
		`np.linalg.solve(s, m)`:                     s.Solve(m),
		`np.linalg.solve(s.real, v[:5])`:            s.Real().Solve(head(v, 5)),
		`np.linalg.solve(s, v.real[:5])`:            s.Solve(head(v, 5).Real()),
		`np.linalg.inv(s.astype("c8"))`:             s.AsType(tiles.Complex64).Inv(),
		`np.linalg.det(s)`:                          s.Det(),
		`np.linalg.slogdet(s)[0]`:                   sign,
		`np.linalg.slogdet(s)[1]`:                   log,
		`np.linalg.matrix_power(s, -2)`:             s.MatrixPower(-2),
		`np.linalg.cholesky(s @ s.conj().T)`:        s.MatMul(s.Conj().T()).Cholesky(false),
		`np.linalg.qr(m.T, "complete")[0][:, :5]`:   q.Index(expr.Whole(), expr.Range(0, 5)),
		`np.linalg.qr(m.T, "complete")[1]`:          r,
		`np.linalg.eigvalsh(s, "U")`:                s.EighVals(true),
		`np.linalg.eigh(s)[1]`:                      hermitianVectors,
		`np.linalg.svd(s)[0]`:                       u,
		`np.linalg.svd(s)[2]`:                       vt,
		`np.linalg.svdvals(f)`:                      f.SVDVals(),
		`np.linalg.pinv(m)`:                         m.PInv(-1),
		`np.linalg.cond(s)`:                         s.Cond(),
		`np.linalg.lstsq(f, v[:4])[0]`:              fit.Solution,
		`np.linalg.lstsq(f, v[:4])[1]`:              fit.Residuals,
		`np.polyfit(v.real, v, 2)`:                  line.Solution,
		`np.corrcoef(m)`:                            m.CorrCoef(expr.CovOptions{}),
		`np.linalg.eig(s)[0]`:                       values,
		`np.linalg.eig(s)[1]`:                       vectors,
		`np.abs(np.linalg.eig(s.real)[1])`:          realVectors.Abs(),
		`np.linalg.eigvals(np.stack([s, s.T * 2]))`: expr.Stack(0, s, s.T().Mul(expr.Int(2))).EigVals(),
		`np.roots([0, 1, -3, 2, 0])`:                floats(0, 1, -3, 2, 0).Roots(),
		`np.roots([1, 0, 4])`:                       floats(1, 0, 4).Roots(),
		`np.roots(s[0])`:                            s.Index(expr.Int(0)).Roots(),
		`np.roots([0, 0])`:                          floats(0, 0).Roots(),
	})
}

func TestWhatHasNoComplexFormRefusesIt(t *testing.T) {
	z := expr.Count(tiles.Float64, 4, 4).Mul(expr.Complex(1 + 1i))
	images, row, labels := z.Reshape(1, 1, 4, 4), z.Ravel(), expr.Ones(tiles.Int64, 4, 4)
	for name, a := range map[string]expr.Array{
		"rank filter":    z.RankFilter(expr.Ones(tiles.Bool, 3, 3), 4, expr.FilterOptions{}),
		"maximum filter": z.RankFilter(expr.Ones(tiles.Bool, 3, 3), -1, expr.FilterOptions{}),
		"stencil":        images.Stencil(expr.Ones(tiles.Float32, 1, 1, 3, 3), 1, "same"),
		"maxpool":        images.MaxPool(2, 2),
		"measure":        z.Measure("maximum", labels, expr.Int(1)),
		"unwrap":         row.Unwrap(2, 1, 0),
		"histogram":      row.Histogram(floats(0, 1, 2), expr.Array{}, false),
		"index":          row.Take(row, 0),
		"set":            row.Real().Set(row, expr.Whole()),
	} {
		if _, err := plantest.Glom(t, plans.Options{}, a); !errors.Is(err, tiles.ErrType) {
			t.Errorf("%s: error %v, want a type error", name, err)
		}
	}
}

// Each part is compared by itself, so that a small one counts, as does the sign of a zero.
func TestBranchCutsMatchNumPy(t *testing.T) {
	for _, c := range readRecorded(t, "branches") {
		got, err := plantest.Glom(t, plans.Options{}, expr.Apply(c.Name, c.Args[0].array()))
		if err != nil {
			t.Fatal(err)
		}
		in, want := c.Args[0].dense(), c.Want.dense()
		tolerance, wrong := tolerances[want.DType().Part()], 0
		for i := 0; i < want.Size() && wrong < 4; i++ {
			z, g, w := in.Complex128(i), got.Complex128(i), want.Complex128(i)
			if (hasNaN(z) || cmplx.IsInf(z)) && hasNaN(w) && hasNaN(g) && cmplx.IsInf(g) == cmplx.IsInf(w) {
				continue // C libraries differ on the part beside a NaN
			}
			if hasNaN(z) {
				g, w = complex(math.Abs(real(g)), math.Abs(imag(g))), complex(math.Abs(real(w)), math.Abs(imag(w)))
			}
			slack := 0.0
			if c.Name == "log" || c.Name == "log10" { // the real part cancels near the unit circle
				slack = tolerance / 100
			}
			if !samePart(real(g), real(w), tolerance, slack) || !samePart(imag(g), imag(w), tolerance, 0) {
				t.Errorf("%s%v of %v is %v, want %v", c.Name, z, in.DType(), g, w)
				wrong++
			}
		}
	}
}

func samePart(got, want, tolerance, slack float64) bool {
	const underflow = 1e-37
	if want != want || math.IsInf(want, 0) {
		return got == want || got != got && want != want
	}
	return math.Abs(got-want) <= tolerance*math.Abs(want)+slack+underflow && (slack > 0 || math.Signbit(got) == math.Signbit(want))
}
