package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/expr"
)

var (
	slogdetResult = stdlib.NamedTuple("SlogdetResult", "sign", "logabsdet")
	eighResult    = stdlib.NamedTuple("EighResult", "eigenvalues", "eigenvectors")
	qrResult      = stdlib.NamedTuple("QRResult", "Q", "R")
	svdResult     = stdlib.NamedTuple("SVDResult", "U", "S", "Vh")
)

func init() {
	const signs = "Beyond 25 rows and columns, a vector's sign may differ from NumPy's."
	linalg.add(
		lazy("solve(a, b)", func(c *call) expr.Array { return c.array("a").Solve(c.array("b")) }),
		lazy("inv(a)", func(c *call) expr.Array { return c.array("a").Inv() }),
		lazy("cholesky(a, /, *, upper?)", func(c *call) expr.Array { return c.array("a").Cholesky(c.flag("upper")) }),
		lazy("det(a)", func(c *call) expr.Array { return c.array("a").Det() }),
		fn("slogdet(a)", func(c *call) python.Value {
			return slogdetResult(c.results(c.array("a").SLogDet()))
		}),
		lazy("matrix_power(a, n)", func(c *call) expr.Array { return c.array("a").MatrixPower(c.int("n")) }),
		fn("eigh(a, UPLO?)", func(c *call) python.Value {
			return eighResult(c.results(c.array("a").Eigh(c.upperHalf())))
		}).differs(signs),
		lazy("eigvalsh(a, UPLO?)", func(c *call) expr.Array { return c.array("a").EighVals(c.upperHalf()) }),
		fn("qr(a, mode?)", qr).differs("It has no mode \"raw\"."),
		fn("svd(a, full_matrices?, compute_uv?, hermitian?)", svd).differs(signs),
		lazy("svdvals(x, /)", func(c *call) expr.Array { return c.array("x").SVDVals() }),
		fn("lstsq(a, b, rcond?)", func(c *call) python.Value { return c.fitResults(c.array("a").LstSq(c.array("b"), c.rcond())) }),
		lazy("pinv(a, rcond?, hermitian?, *, rtol?)", pinv),
		lazy("matrix_rank(A, tol?, hermitian?, *, rtol?)", func(c *call) expr.Array {
			c.raw("hermitian") // It only promises a way to the same result.
			if x := c.array("A"); c.has("tol") && c.rankOf(x) > 1 {
				return x.SVDVals().Gt(c.array("tol").ExpandDims(-1)).Sum(-1)
			}
			return c.array("A").MatrixRank(c.floatOr("rtol", -1))
		}),
		lazy("multi_dot(arrays)", func(c *call) expr.Array {
			arrays := c.arrays("arrays")
			if len(arrays) < 2 {
				fail(python.ValueError, "Expecting at least two arrays.")
			}
			x := arrays[0]
			for _, next := range arrays[1:] {
				x = x.Dot(next)
			}
			return x
		}).differs("It multiplies from the left."),
		lazy("cond(x, p?)", cond),
	)
	// SciPy's other functions, and the rest of these ones' parameters, have other defaults or meanings than NumPy's.
	for _, signature := range []string{"solve(a, b)", "inv(a)", "det(a)", "norm(x, /, ord?, axis?, keepdims?)"} {
		scipyLinalg.add(fn(signature, func(c *call) python.Value {
			for _, name := range c.params {
				if slices.Contains([]string{"a", "b", "x"}, name) && c.numberOf(expr.Apply("isfinite", c.array(name)).All()) != python.Bool(true) {
					fail(python.ValueError, "array must not contain infs or NaNs")
				}
			}
			return linalg.rows[slices.IndexFunc(linalg.rows, func(r *row) bool { return r.name() == c.row.name() })].body(c)
		}))
	}
	scipyLinalg.define(python.Members{"LinAlgError": python.LinAlgError})
	scipyLinalg.hints = hints(map[string]string{"cholesky eig eigh eigvals eigvalsh lstsq pinv qr svd": "Use the function in np.linalg"})
	numpy.add(
		creating("cov(m, y?, rowvar?, bias?, ddof?, fweights?, aweights?, *, dtype?)", func(c *call) expr.Array {
			opts, unbiased := c.covOptions(), 1
			if c.flag("bias") {
				unbiased = 0
			}
			opts.DDof = float64(c.intOr("ddof", unbiased))
			return c.cast(c.array("m").Cov(opts))
		}),
		lazy("corrcoef(x, y?, rowvar?, *, dtype?)", func(c *call) expr.Array { return c.cast(c.array("x").CorrCoef(c.covOptions())) }),
		fn("polyfit(x, y, deg, rcond?, full?, w?, cov?)", polyFit),
		lazy("polyval(p, x)", func(c *call) expr.Array { return c.array("p").PolyVal(c.array("x")) }),
		lazy("vander(x, N?, increasing?)", func(c *call) expr.Array {
			x := c.array("x")
			powers := x.Vander(c.intOr("N", must(c.shaped(x).Size())))
			if c.flag("increasing") {
				return powers.Flip(1)
			}
			return powers
		}),
	)
}

func (c *call) upperHalf() bool {
	switch half := c.textOr("UPLO", "L"); half {
	case "U", "u":
		return true
	case "L", "l":
	default:
		fail(python.ValueError, "UPLO argument must be 'L' or 'U'")
	}
	return false
}

func qr(c *call) python.Value {
	mode := c.choice("mode", "reduced", "complete", "r")
	q, r := c.array("a").QR(mode == "complete")
	if mode == "r" {
		return c.result(r)
	}
	return qrResult(c.results(q, r))
}

func svd(c *call) python.Value {
	c.raw("hermitian")
	x, full := c.array("a"), c.flagOr("full_matrices", true)
	if !c.flagOr("compute_uv", true) {
		return c.result(x.SVDVals())
	}
	return svdResult(c.results(x.SVD(full)))
}

// rcond is negative for NumPy's default. NumPy's own negative values stand for the precision of a float64.
func (c *call) rcond() float64 {
	if rcond := c.floatOr("rcond", -1); rcond >= 0 || !c.has("rcond") {
		return rcond
	}
	return 0x1p-53
}

func (c *call) fitResults(fit expr.Fit) python.Tuple {
	return c.results(fit.Solution, fit.Residuals, fit.Rank, fit.Singular)
}

func pinv(c *call) expr.Array {
	c.raw("hermitian")
	switch {
	case c.has("rcond"):
		return c.array("a").PInv(max(c.float(c.arg("rcond")), 0))
	case c.raw("rtol") != nil:
		return c.array("a").PInv(c.floatOr("rtol", -1))
	}
	return c.array("a").PInv(1e-15)
}

func cond(c *call) expr.Array {
	x := c.array("x")
	if p := c.arg("p"); p == nil || isNumber(p) && c.float(p) == 2 {
		return x.Cond()
	}
	matrices := expr.ReduceOptions{Axes: []int{-2, -1}}
	return c.normOfOrder(x, c.arg("p"), matrices).Mul(c.normOfOrder(x.Inv(), c.arg("p"), matrices))
}

func (c *call) covOptions() expr.CovOptions {
	return expr.CovOptions{
		Other: c.optional("y"), Columns: !c.flagOr("rowvar", true), DDof: 1,
		Frequencies: c.optional("fweights"), Weights: c.optional("aweights"),
	}
}

func polyFit(c *call) python.Value {
	x, y, degree := c.array("x"), c.array("y"), c.int("deg")
	fit, covariance := x.PolyFit(y, c.optional("w"), degree, c.rcond())
	count, wanted := c.shapeOf(x.Ravel())[0], c.flag("cov")
	switch {
	case c.flag("full"):
		return append(c.fitResults(fit), python.Float(c.floatOr("rcond", float64(count)*0x1p-52)))
	case !wanted:
		return c.result(fit.Solution)
	case c.arg("cov") != python.Str("unscaled"):
		covariance = fit.ScaledCovariance(covariance, count)
	case c.rankOf(y) == 2:
		covariance = covariance.ExpandDims(-1)
	}
	return c.results(fit.Solution, covariance)
}
