package expr_test

import (
	"math"
	"testing"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func head(a expr.Array, n int) expr.Array { return a.Index(expr.Range(0, n)) }

func floats(values ...float64) expr.Array { return expr.FromSlice(values) }

func along(axes ...int) expr.ReduceOptions { return expr.ReduceOptions{Axes: axes} }

// answers has NumPy's value for each text.
type answers map[string]recordedArray

func readAnswers(t *testing.T, group string) answers {
	t.Helper()
	all := answers{}
	for _, c := range readRecorded(t, group) {
		all[c.Name] = c.Want
	}
	return all
}

func (all answers) input(name string) expr.Array { return all[name].array() }

func (all answers) check(t *testing.T, rows map[string]expr.Array) {
	t.Helper()
	for text, a := range rows {
		if want, ok := all[text]; ok {
			want.check(t, text, a)
		} else {
			t.Errorf("no answer for %s: run testdata/record.py", text)
		}
	}
}

func TestFunctionsMatchNumPy(t *testing.T) {
	all := readAnswers(t, "written")
	all.check(t, functionRows(all.input))
}

// Each row begins with what NumPy was asked. After adding one, run testdata/record.py, which defines the inputs.
func functionRows(input func(name string) expr.Array) map[string]expr.Array {
	v, m, c, k, u := input("v"), input("m"), input("c"), input("k"), input("u")
	h, f, n, e := input("h"), input("f"), input("n"), input("e")
	I, F, none, all := expr.Int, expr.Float, expr.Array{}, along()

	return map[string]expr.Array{
		`np.arange(3, 40, 7)`:                     expr.Arange(0, 3, 40, 7),
		`np.arange(9, -4, -3, dtype="i1")`:        expr.Arange(tiles.Int8, 9, -4, -3),
		`np.arange(0.1, 2, 0.3, dtype="f4")`:      expr.Arange(tiles.Float32, 0.1, 2, 0.3),
		`np.arange(5, 2)`:                         expr.Arange(0, 5, 2, 1),
		`np.arange(24.0).reshape(2, 3, 4)`:        expr.Count(tiles.Float64, 2, 3, 4),
		`np.linspace(-1, 2.5, 9)`:                 expr.Linspace(I(-1), F(2.5), 9, true),
		`np.linspace(0, 1, 1)`:                    expr.Linspace(I(0), I(1), 1, true),
		`np.linspace(f[0], 7, 5, endpoint=False)`: expr.Linspace(f.Index(I(0)), I(7), 5, false),
		`np.linspace(0, 1, -1)`:                   expr.Linspace(I(0), I(1), -1, true),
		`np.eye(4, 6, 1, "i2")`:                   expr.Eye(tiles.Int16, 4, 6, 1),
		`np.full((2, 7), m[0])`:                   expr.Full(m.Index(I(0)), 2, 7),
		`np.full_like(u, 7.9)`:                    u.FullLike(F(7.9)),
		`np.zeros((2, -1))`:                       expr.Zeros(tiles.Float64, 2, -1),
		`np.ones((3, 0), "?")`:                    expr.Ones(tiles.Bool, 3, 0),

		`u + 300`:                                 u.Add(I(300)),
		`m + v`:                                   m.Add(v),
		`(m * 3).astype("i2")`:                    m.Mul(I(3)).AsType(tiles.Int16),
		`np.where(m > 0, m, 0.5)`:                 expr.Where(m.Gt(I(0)), m, F(0.5)),
		`np.where(u, -1.5, u)`:                    expr.Where(u, F(-1.5), u),
		`np.clip(n, -1, 2)`:                       n.Clip(I(-1), I(2)),
		`np.clip(u, -5, 100)`:                     u.Clip(I(-5), I(100)),
		`np.clip(c, None, 2.5)`:                   c.Clip(none, F(2.5)),
		`np.round(m, 2)`:                          m.Round(2),
		`np.round(c * 5, -1)`:                     c.Mul(I(5)).Round(-1),
		`np.nan_to_num(n, posinf=9)`:              n.NanToNum(none, I(9), none),
		`np.isclose(n, n + 1e-9, equal_nan=True)`: n.IsClose(n.Add(F(1e-9)), 1e-5, 1e-8, true),
		`c ** (c - 20)`:                           c.Pow(c.Sub(I(20))),

		`m.var(1, ddof=1, keepdims=True)`:       m.Reduce("var", expr.ReduceOptions{Axes: []int{1}, DDof: 1, KeepDims: true}),
		`u.sum(dtype="u1")`:                     u.Reduce("sum", expr.ReduceOptions{DType: tiles.Uint8}),
		`m.sum(())`:                             m.Reduce("sum", expr.ReduceOptions{Axes: []int{}}),
		`m.sum((0, 0))`:                         m.Sum(0, 0),
		`np.linalg.norm(m)`:                     m.Norm(2, all),
		`np.linalg.norm(c, 1, 1)`:               c.Norm(1, along(1)),
		`np.linalg.norm(v, np.inf)`:             v.Norm(math.Inf(1), all),
		`np.linalg.norm(f, 3, 0)`:               f.Norm(3, along(0)),
		`np.average(c)`:                         c.Average(none, all),
		`np.average(m, 1, k[:7])`:               m.Average(head(k, 7), along(1)),
		`np.average(c, (2, 0), c[:, 0].T + 20)`: c.Average(c.Index(expr.Whole(), I(0)).T().Add(I(20)), along(2, 0)),
		`np.average(m, None, k[:7])`:            m.Average(head(k, 7), all),
		`np.maximum.accumulate(m, 1)`:           m.Scan("cummax", 1, 0),
		`np.minimum.accumulate(n)`:              n.Scan("cummin", 0, 0),
		`np.cumsum(np.arange(3000))`:            expr.Count(tiles.Int64, 3000).CumSum(0),

		`np.bincount(k)`:                 k.BinCount(none, 0),
		`np.bincount(k[:23], v, 9)`:      head(k, 23).BinCount(v, 9),
		`np.bincount(k - 1)`:             k.Sub(I(1)).BinCount(none, 0),
		`np.histogram(v, 5)[0]`:          v.Histogram(v.BinEdges(5), none, false),
		`np.histogram(k, 6)[0]`:          k.Histogram(k.BinEdges(6), none, false),
		`np.histogram(f, 4)[1]`:          f.BinEdges(4),
		`np.histogram(n, 4, (-2, 7))[0]`: n.Histogram(n.BinEdges(4, -2, 7), none, false),
		`np.histogram(n, 4)[0]`:          n.Histogram(n.BinEdges(4), none, false),
		`np.histogram(m, [-3, 0, 0.5, 4], weights=m * m, density=True)[0]`: m.Histogram(floats(-3, 0, 0.5, 4), m.Mul(m), true),
		`np.histogram(m, [3, 1])[0]`:                                       m.Histogram(floats(3, 1), none, false),

		`np.diff(c, 2, 1)`:                                        c.Diff(2, 1),
		`np.diff(v > 0)`:                                          v.Gt(I(0)).Diff(1, 0),
		`np.gradient(c, axis=1)`:                                  c.Gradient(none, 1, 1),
		`np.gradient(f, 0.5, axis=0, edge_order=2)`:               f.Gradient(F(0.5), 0, 2),
		`np.gradient(m, [0, 1, 1.5, 4, 9], axis=0)`:               m.Gradient(floats(0, 1, 1.5, 4, 9), 0, 1),
		`np.gradient(m, [0, 1, 1.5, 4, 9], axis=0, edge_order=2)`: m.Gradient(floats(0, 1, 1.5, 4, 9), 0, 2),
		`np.gradient(v[:2])`:                                      head(v, 2).Gradient(none, 0, 1),
		`np.gradient(v[:1])`:                                      head(v, 1).Gradient(none, 0, 1),
		`np.convolve(v, k[:4])`:                                   v.Convolve(head(k, 4), "full"),
		`np.convolve(k[:4], v, "same")`:                           head(k, 4).Convolve(v, "same"),
		`np.convolve(k, k[:9], "valid")`:                          k.Convolve(head(k, 9), "valid"),
		`np.convolve(v, n[:2])`:                                   v.Convolve(head(n, 2), "full"),
		`np.convolve(u[0], u[1])`:                                 u.Index(I(0)).Convolve(u.Index(I(1)), "full"),
		`np.convolve(k > 5, k[:2] > 0)`:                           k.Gt(I(5)).Convolve(head(k, 2).Gt(I(0)), "full"),
		`np.convolve(v, v[:0])`:                                   v.Convolve(head(v, 0), "full"),
		`np.correlate(v, k[:6], "same")`:                          v.CrossCorrelate(head(k, 6), "same"),
		`np.correlate(k[:6], v, "same")`:                          head(k, 6).CrossCorrelate(v, "same"),
		`np.interp(m, [-3, 0, 0, 1, 2], v[:5], right=9)`:          m.Interp(floats(-3, 0, 0, 1, 2), head(v, 5), none, I(9)),
		`np.interp(n, [0, 7], [1, 2])`:                            n.Interp(floats(0, 7), floats(1, 2), none, none),
		`np.interp(np.arange(17) / 2, np.arange(8), n)`:           expr.Count(tiles.Int64, 17).Div(I(2)).Interp(expr.Count(tiles.Int64, 8), n, none, none),
		`np.interp(k, [2], [5], 1)`:                               k.Interp(floats(2), floats(5), I(1), none),
		`np.interp(k, v, h)`:                                      k.Interp(v, h, none, none),
		`np.digitize(c, [-2, 0, 0, 5])`:                           c.Digitize(floats(-2, 0, 0, 5), false),
		`np.digitize(c, [5, 0, -2], True)`:                        c.Digitize(floats(5, 0, -2), true),
		`np.digitize(n, [0])`:                                     n.Digitize(floats(0), false),
		`np.digitize(c, v)`:                                       c.Digitize(v, false),
		`windows(c, 3, 1)`:                                        c.Windows(3, 1),
		`windows(v, 5).max(1)`:                                    v.Windows(5, 0).Max(1),

		`m @ m.T`:                              m.MatMul(m.T()),
		`c @ m`:                                c.MatMul(m),
		`v[:5] @ m`:                            head(v, 5).MatMul(m),
		`v @ v`:                                v.MatMul(v),
		`u @ u.T`:                              u.MatMul(u.T()),
		`(u > 99) @ (f > 3)`:                   u.Gt(I(99)).MatMul(f.Gt(I(3))),
		`e.T @ e`:                              e.T().MatMul(e),
		`m @ m`:                                m.MatMul(m),
		`np.dot(u, c)`:                         u.Dot(c),
		`np.outer(f, h)`:                       f.Outer(h),
		`np.tensordot(c, f, ([1, 0], [0, 1]))`: c.TensorDot(f, []int{1, 0}, []int{0, 1}),
		`np.einsum("bij,bkj->bik", c, c)`:      expr.Einsum("bij,bkj->bik", c, c),
		`np.einsum("ii", m[:, :5])`:            expr.Einsum("ii", m.Index(expr.Whole(), expr.Range(0, 5))),
		`np.einsum("ij,jk,kl->li", u, f, u)`:   expr.Einsum("ij,jk,kl->li", u, f, u),
		`np.einsum("...j,jk", c, m)`:           expr.Einsum("...j,jk", c, m),
		`np.einsum("ij,ij->i", m, m)`:          expr.Einsum("ij,ij->i", m, m),
		`np.einsum("ij,jk", m, m)`:             expr.Einsum("ij,jk", m, m),

		`c.reshape(10, -1)`:                    c.Reshape(10, -1),
		`c.T.reshape(4, 15)`:                   c.T().Reshape(4, 15),
		`c.reshape(7, -1)`:                     c.Reshape(7, -1),
		`c[:, ::-2].ravel()`:                   c.Index(expr.Whole(), expr.Slice(expr.Omitted, expr.Omitted, -2)).Ravel(),
		`c.transpose(1, 2, 0)`:                 c.Transpose(1, 2, 0),
		`c.swapaxes(0, 3)`:                     c.SwapAxes(0, 3),
		`np.moveaxis(c, [0, 1], [-1, 0])`:      c.MoveAxes([]int{0, 1}, []int{-1, 0}),
		`np.expand_dims(m, (0, 2)).squeeze(2)`: m.ExpandDims(0, 2).Squeeze(2),
		`np.broadcast_to(f, (2, 4, 3))`:        f.BroadcastTo(2, 4, 3),
		`np.flip(c, (0, 2))`:                   c.Flip(0, 2),
		`np.roll(m, -9, 1)`:                    m.Roll(-9, 1),
		`np.diagonal(c, -1, 2, 0)`:             c.Diagonal(-1, 2, 0),
		`np.trace(u, 1)`:                       u.Trace(1, 0, 1),
		`np.diag(k[:4], -2)`:                   head(k, 4).Diag(-2),
		`np.diag(k[:4], 1)`:                    head(k, 4).Diag(1),
		`np.triu(c, 1)`:                        c.Triu(1),
		`np.tril(m, -1)`:                       m.Tril(-1),

		`np.concatenate([u, f.T, e.T], 1)`:                    expr.Concatenate(1, u, f.T(), e.T()),
		`np.concatenate([u, f])`:                              expr.Concatenate(0, u, f),
		`np.stack([u, f.T], -1)`:                              expr.Stack(-1, u, f.T()),
		`np.vstack([m, v[:7]])`:                               expr.VStack(m, head(v, 7)),
		`np.hstack([v, 1, h])`:                                expr.HStack(v, I(1), h),
		`np.column_stack([k[:5], m])`:                         expr.ColumnStack(head(k, 5), m),
		`np.array_split(m, 3, 1)[1]`:                          m.Split(3, 1)[1],
		`np.split(v, [4, -3, 99])[2]`:                         v.SplitAt([]int{4, -3, 99}, 0)[2],
		`np.tile(u, (2, 1, 3))`:                               u.Tile(2, 1, 3),
		`np.repeat(u, 3, 0)`:                                  u.Repeat(I(3), 0),
		`np.repeat(m, k[:7], 1)`:                              m.Repeat(head(k, 7), 1),
		`np.repeat(m, -1, 1)`:                                 m.Repeat(I(-1), 1),
		`np.meshgrid(h, k[:3], v[:2])[0]`:                     expr.MeshGrid(true, h, head(k, 3), head(v, 2))[0],
		`np.pad(u, [(1, 2), (0, 3)], constant_values=(7, 9))`: u.Pad([][2]int{{1, 2}, {0, 3}}, "constant", expr.FromSlice([]int64{7, 9})),
		`np.pad(u, 2, "edge")`:                                u.Pad([][2]int{{2, 2}}, "edge", none),
		`np.pad(u, (7, 2), "reflect")`:                        u.Pad([][2]int{{7, 2}}, "reflect", none),
		`np.pad(u, (2, 9), "symmetric")`:                      u.Pad([][2]int{{2, 9}}, "symmetric", none),
		`np.pad(u, (5, 8), "wrap")`:                           u.Pad([][2]int{{5, 8}}, "wrap", none),
		`np.pad(e, 1, "edge")`:                                e.Pad([][2]int{{1, 1}}, "edge", none),

		`np.take(m, k - 3, 1)`:                           m.Take(k.Sub(I(3)), 1),
		`np.take(m, k + 1, 0)`:                           m.Take(k.Add(I(1)), 0),
		`np.take(v, np.arange(40) // 2)`:                 v.Take(expr.Count(tiles.Int64, 40).FloorDiv(I(2)), 0),
		`np.take(n, k)`:                                  n.Take(k, 0),
		`np.take_along_axis(m, m.argmax(1)[:, None], 1)`: m.TakeAlongAxis(m.ArgMax(1).ExpandDims(1), 1),
		`np.nonzero(c > 3)[1]`:                           c.Gt(I(3)).Nonzero()[1],
		`np.argwhere(m > 1)`:                             m.Gt(I(1)).ArgWhere(),
		`np.argwhere(m > 9)`:                             m.Gt(I(9)).ArgWhere(),
		`(m[m > 0] * 2).reshape(-1, 1).mean(0)`:          m.Index(m.Gt(I(0))).Mul(I(2)).Reshape(-1, 1).Mean(0),
		`m[m > 0] + v`:                                   m.Index(m.Gt(I(0))).Add(v),
		`assigned(m, m > 0, -m[m > 0])`:                  m.Set(m.Index(m.Gt(I(0))).Neg(), m.Gt(I(0))),
		`assigned(v, k, np.arange(41))`:                  v.Set(expr.Count(tiles.Int64, 41), k),
		`assigned(u, 0, 300)`:                            u.Set(I(300), I(0)),
		`assigned(v, k, 1.1, np.multiply)`:               v.Update("multiply", F(1.1), k),
		`assigned(n, k[:23], v, np.fmin)`:                n.Update("fmin", v, head(k, 23)),
	}
}
