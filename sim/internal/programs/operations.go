package programs

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// operations each make a value from x, which has the given axis.
var operations = []struct {
	name  string
	apply func(g *generator, x value, axis int) value
}{
	{"map", mapped}, {"map", mapped}, {"centre", centred}, {"function", function},
	{"slice", sliced}, {"permute", permuted}, {"reshape", reshaped}, {"broadcast", broadcast}, {"retile", retiled},
	{"reduce", reduced}, {"reduce", reduced}, {"scan", scanned}, {"contract", contracted}, {"sort", sorted},
	{"gather", gathered}, {"mask", masked}, {"scatter", scattered},
	{"concatenate", concatenated}, {"update", updated}, {"stencil", stencil}, {"halo", filtered},
}

func mapped(g *generator, x value, axis int) value {
	y := g.shaped([][]int{x.shape, x.shape, with(x.shape, axis, 1), x.shape[axis+1:]}[g.IntN(4)])
	zip := func(a expr.Array, f func(a, b int64) int64) value {
		return value{a, tabulate(x.shape, func(i []int) int64 { return f(x.at(i), y.at(i)) })}
	}
	switch g.IntN(3) {
	case 0:
		return zip(x.Mul(y.Array).Add(expr.Int(1)), func(a, b int64) int64 { return a*b + 1 })
	case 1:
		return zip(expr.Where(x.Lt(y.Array), y.Array, x.Array), func(a, b int64) int64 { return max(a, b) })
	}
	return zip(x.Sub(y.Array), func(a, b int64) int64 { return a - b })
}

func centred(_ *generator, x value, axis int) value {
	shift := x.along(axis, 1, func(line []int64, _ int) int64 { return slices.Max(line) - sum(line) })
	return value{
		x.Sub(x.Sum(axis).ExpandDims(axis)).Add(x.Max(axis).ExpandDims(axis)),
		tabulate(x.shape, func(i []int) int64 { return x.at(i) + shift.at(i) }),
	}
}

var tripled = expr.Register("programs.tripled", "1", func(t *expr.Task) error {
	out := tiles.Values[int64](t.Out)
	for i, v := range tiles.Values[int64](t.Args[0]) {
		out[i] = 3 * v
	}
	return nil
})

func function(_ *generator, x value, _ int) value {
	return value{expr.Map(tripled, tiles.Int64, x.Array), tabulate(x.shape, func(i []int) int64 { return 3 * x.at(i) })}
}

// on is a subscript with one item, for an axis.
func on(axis int, item expr.Index) []expr.Index {
	return append(slices.Repeat([]expr.Index{expr.Whole()}, axis), item)
}

// slice picks a slice of an axis that is not empty.
func (g *generator) slice(size int) (index expr.Index, start, step, length int) {
	start, step = g.IntN(size), []int{1, 1, 1, 2, 3, -1, -2}[g.IntN(7)]
	if length = (size - start + step - 1) / step; step < 0 {
		length = start/-step + 1
	}
	length -= g.IntN(length) * g.IntN(2)
	stop := start + step*length
	if stop < 0 {
		stop = expr.Omitted
	}
	return expr.Slice(start, stop, step), start, step, length
}

func sliced(g *generator, x value, axis int) value {
	index, start, step, length := g.slice(x.shape[axis])
	return value{x.Index(on(axis, index)...), x.along(axis, length, func(line []int64, i int) int64 { return line[start+i*step] })}
}

func permuted(g *generator, x value, _ int) value {
	order := g.Perm(len(x.shape))
	shape, from := make([]int, len(order)), make([]int, len(order))
	for to, axis := range order {
		shape[to] = x.shape[axis]
	}
	return value{x.Transpose(order...), tabulate(shape, func(i []int) int64 {
		for to, axis := range order {
			from[axis] = i[to]
		}
		return x.at(from)
	})}
}

func reshaped(g *generator, x value, _ int) value {
	shape := []int{len(x.data)}
	for range g.IntN(3) {
		factor := 1 + g.IntN(shape[0])
		for shape[0]%factor != 0 {
			factor--
		}
		shape[0] /= factor
		shape = append(shape, factor)
	}
	return value{x.Reshape(shape...), naive{shape, x.data}}
}

func broadcast(_ *generator, x value, _ int) value {
	shape := slices.Concat([]int{2}, x.shape)
	return value{x.BroadcastTo(shape...), tabulate(shape, x.at)}
}

func retiled(g *generator, x value, _ int) value {
	tile := make([]int, len(x.shape))
	for axis, length := range x.shape {
		tile[axis] = max(1+g.IntN(length), length/8)
	}
	return value{x.Retile(tile...), x.naive}
}

func reduced(g *generator, x value, axis int) value {
	reduce := func(a expr.Array, f func([]int64) int64) value {
		kept := x.along(axis, 1, func(line []int64, _ int) int64 { return f(line) })
		return value{a, naive{slices.Delete(kept.shape, axis, axis+1), kept.data}}
	}
	argMax := func(line []int64) int64 { return int64(slices.Index(line, slices.Max(line))) }
	switch g.IntN(5) {
	case 0:
		return value{x.Sum(), naive{nil, []int64{sum(x.data)}}}
	case 1:
		return value{x.ArgMax(), naive{nil, []int64{argMax(x.data)}}}
	case 2:
		return reduce(x.Min(axis), slices.Min)
	case 3:
		return reduce(x.ArgMax(axis), argMax)
	}
	return reduce(x.Sum(axis), sum)
}

func scanned(_ *generator, x value, axis int) value {
	return value{x.CumSum(axis), x.along(axis, x.shape[axis], func(line []int64, i int) int64 {
		line[i] = sum(line[max(i-1, 0) : i+1])
		return line[i]
	})}
}

// contracted multiplies small integers, in floats that hold them exactly or as they are.
func contracted(g *generator, x value, _ int) value {
	last := len(x.shape) - 1
	y := g.shaped([]int{x.shape[last], min(g.length(), 40)})
	dtype := []tiles.DType{tiles.Float32, tiles.Float64, tiles.Int64}[g.IntN(3)]
	small := func(a expr.Array) expr.Array { return a.And(expr.Int(7)).AsType(dtype) }
	return value{small(x.Array).MatMul(small(y.Array)).AsType(tiles.Int64), x.along(last, y.shape[1], func(line []int64, j int) (total int64) {
		for k, v := range line {
			total += (v & 7) * (y.at([]int{k, j}) & 7)
		}
		return total
	})}
}

func sorted(_ *generator, x value, axis int) value {
	return value{x.Sort(axis, expr.SortOptions{}), x.along(axis, x.shape[axis], func(line []int64, i int) int64 {
		if i == 0 {
			slices.Sort(line)
		}
		return line[i]
	})}
}

func gathered(g *generator, x value, axis int) value {
	picks := g.data([]int{min(g.length(), 2*x.shape[axis])}, 0, x.shape[axis])
	return value{x.Take(picks.Array, axis), x.along(axis, len(picks.data), func(line []int64, i int) int64 { return line[picks.data[i]] })}
}

func masked(_ *generator, x value, _ int) value {
	odd := slices.DeleteFunc(slices.Clone(x.data), func(v int64) bool { return v&1 == 0 })
	return value{x.Index(x.And(expr.Int(1)).Eq(expr.Int(1))).Sum(), naive{nil, []int64{sum(odd)}}}
}

func scattered(g *generator, x value, axis int) value {
	at := g.data([]int{min(g.length(), 20)}, 0, x.shape[axis])
	y := g.shaped(with(x.shape, axis, len(at.data)))
	return value{x.Update("add", y.Array, on(axis, at.Array)...), tabulate(x.shape, func(i []int) int64 {
		total := x.at(i)
		for j, v := range y.line(i, axis) {
			if at.data[j] == int64(i[axis]) {
				total += v
			}
		}
		return total
	})}
}

func concatenated(g *generator, x value, axis int) value {
	y := g.shaped(with(x.shape, axis, []int{x.shape[axis], 1 + g.IntN(x.shape[axis])}[g.IntN(2)]))
	return value{expr.Concatenate(axis, x.Array, y.Array), tabulate(with(x.shape, axis, x.shape[axis]+y.shape[axis]), func(i []int) int64 {
		if i[axis] < x.shape[axis] {
			return x.at(i)
		}
		return y.at(with(i, axis, i[axis]-x.shape[axis]))
	})}
}

func updated(g *generator, x value, axis int) value {
	index, start, step, length := g.slice(x.shape[axis])
	y := g.shaped(with(x.shape, axis, length))
	return value{x.Set(y.Array, on(axis, index)...), tabulate(x.shape, func(i []int) int64 {
		if j := (i[axis] - start) / step; (i[axis]-start)%step == 0 && j >= 0 && j < length {
			return y.at(with(i, axis, j))
		}
		return x.at(i)
	})}
}

// stencil takes a few steps, each of which replaces the inside by the sum of its neighbours.
func stencil(g *generator, x value, axis int) value {
	part := func(a expr.Array, start, stop int) expr.Array { return a.Index(on(axis, expr.Range(start, stop))...) }
	for range 1 + g.IntN(4) {
		x = value{
			x.Set(part(x.Array, 0, -2).Add(part(x.Array, 2, expr.Omitted)), on(axis, expr.Range(1, -1))...),
			x.along(axis, x.shape[axis], func(line []int64, i int) int64 {
				if i == 0 || i == len(line)-1 {
					return line[i]
				}
				return line[i-1] + line[i+1]
			}),
		}
	}
	return x
}

// filtered is the largest of three neighbours, with the edges reflected.
func filtered(_ *generator, x value, axis int) value {
	footprint := expr.Ones(tiles.Bool, with(slices.Repeat([]int{1}, len(x.shape)), axis, 3)...)
	return value{x.And(expr.Int(1023)).RankFilter(footprint, 2, expr.FilterOptions{}), x.along(axis, x.shape[axis], func(line []int64, i int) int64 {
		return max(line[max(i-1, 0)]&1023, line[i]&1023, line[min(i+1, len(line)-1)]&1023)
	})}
}
