package ops

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// factor is an operand of einsum, with a label for each axis. An ellipsis's labels
// are negative, and count from its last axis.
type factor struct {
	x      *Node
	labels []rune
}

// Einsum sums products in Einstein's notation. It multiplies the pair with the smallest result first.
func Einsum(subscripts string, operands []*Node) *Node {
	factors, output := parseEinsum(subscripts, each(operands, func(x *Node) *Node { return x }))
	lengths := labelLengths(factors)
	var t tiles.DType
	for _, f := range factors {
		t = Promote(cmp.Or(t, tiles.Bool), f.x.DType)
	}
	for i, f := range factors {
		f.x = Cast(f.x, Widened(t))
		factors[i] = f.simplified(lengths)
	}
	for len(factors) > 1 {
		i, j := cheapestPair(factors, output, lengths)
		needed := neededLabels(factors, output, i, j)
		factors[i] = multiply(factors[i], factors[j], needed)
		factors = slices.Delete(factors, j, j+1)
	}
	last := factors[0].summedBut(output)
	return Cast(graph.Permute(last.x, last.axes(output)), t)
}

func parseEinsum(subscripts string, operands []*Node) ([]factor, []rune) {
	inputs, result, explicit := strings.Cut(strings.ReplaceAll(subscripts, " ", ""), "->")
	terms := strings.Split(inputs, ",")
	if len(terms) != len(operands) {
		graph.Fail(tiles.ErrValue, "einsum subscripts %q name %d operands, but %d were given", subscripts, len(terms), len(operands))
	}
	factors, uses, broadcast := make([]factor, len(terms)), map[rune]int{}, 0
	for i, term := range terms {
		hidden := max(operands[i].Rank()-len(strings.Replace(term, "...", "", 1)), 0)
		factors[i] = factor{operands[i], parseLabels(term, hidden)}
		if len(factors[i].labels) != operands[i].Rank() {
			graph.Fail(tiles.ErrValue, "einsum subscripts %q do not fit operand %d, which has %d dimensions", term, i, operands[i].Rank())
		}
		broadcast = max(broadcast, hidden)
		for _, label := range factors[i].labels {
			uses[label]++
		}
	}
	if !explicit {
		result = "..."
		for label := 'A'; label <= 'z'; label++ {
			if uses[label] == 1 {
				result += string(label)
			}
		}
	}
	if broadcast > 0 && !strings.Contains(result, "...") {
		graph.Fail(tiles.ErrValue, "output has more dimensions than subscripts given in einstein sum, "+
			"but no '...' ellipsis provided to broadcast the extra dimensions.")
	}
	output := parseLabels(result, broadcast)
	for i, label := range output {
		if uses[label] == 0 || slices.Contains(output[:i], label) {
			graph.Fail(tiles.ErrValue, "einsum output subscript '%c' must appear in an input, and only once in the output", label)
		}
	}
	return factors, output
}

// parseLabels reads one term, in which an ellipsis stands for the hidden axes.
func parseLabels(term string, hidden int) []rune {
	before, after, ellipsis := strings.Cut(term, "...")
	for _, c := range before + after {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
			graph.Fail(tiles.ErrValue, "invalid subscript %q in einstein sum subscripts string, subscripts must be letters", c)
		}
	}
	labels := []rune(before)
	for i := hidden; ellipsis && i > 0; i-- {
		labels = append(labels, rune(-i))
	}
	return append(labels, []rune(after)...)
}

func labelLengths(factors []factor) map[rune]int {
	lengths := map[rune]int{}
	for i, f := range factors {
		for axis, label := range f.labels {
			known, seen := lengths[label]
			length := f.x.Shape[axis]
			if own := f.x.Shape[slices.Index(f.labels, label)]; own != length || (seen && known != length && known != 1 && length != 1) {
				graph.Fail(tiles.ErrValue, "operands could not be broadcast together: axis %d of operand %d has length %d, "+
					"but another with its subscript has length %d", axis, i, length, known)
			}
			if !seen || known == 1 {
				lengths[label] = length
			}
		}
	}
	return lengths
}

// simplified takes the diagonal of each repeated label, and drops the axes that broadcast.
func (f factor) simplified(lengths map[rune]int) factor {
	var labels []rune
	var shape []int
	spans := make([]graph.Span, len(f.labels))
	for axis, label := range f.labels {
		if f.x.Shape[axis] != lengths[label] {
			spans[axis] = graph.Fixed(0, 1)
			continue
		}
		if !slices.Contains(labels, label) {
			labels, shape = append(labels, label), append(shape, lengths[label])
		}
		spans[axis] = graph.Along(slices.Index(labels, label))
	}
	return factor{graph.View("einsum", f.x, shape, spans), labels}
}

func (f factor) axes(labels []rune) []int {
	axes := make([]int, len(labels))
	for i, label := range labels {
		axes[i] = slices.Index(f.labels, label)
	}
	return axes
}

// among parts labels into those that are in a set and those that are not.
func among(labels, set []rune) (in, out []rune) {
	for _, label := range labels {
		if slices.Contains(set, label) {
			in = append(in, label)
		} else {
			out = append(out, label)
		}
	}
	return in, out
}

// summedBut sums over every label but the needed ones.
func (f factor) summedBut(needed []rune) factor {
	kept, summed := among(f.labels, needed)
	return factor{Reduce("sum", f.x, ReduceOptions{Axes: f.axes(summed), DType: f.x.DType}), kept}
}

// neededLabels lists those of the output, and of every factor but two.
func neededLabels(factors []factor, output []rune, i, j int) []rune {
	needed := slices.Clone(output)
	for k, f := range factors {
		if k != i && k != j {
			needed = append(needed, f.labels...)
		}
	}
	return needed
}

func cheapestPair(factors []factor, output []rune, lengths map[rune]int) (first, second int) {
	first, second = 0, 1
	least := math.Inf(1)
	for j, b := range factors {
		for i, a := range factors[:j] {
			_, onlyB := among(b.labels, a.labels)
			kept, _ := among(slices.Concat(a.labels, onlyB), neededLabels(factors, output, i, j))
			size := 1.0
			for _, label := range kept {
				size *= float64(lengths[label])
			}
			if size < least {
				first, second, least = i, j, size
			}
		}
	}
	return first, second
}

// multiply contracts two factors over the labels that are not needed afterwards.
func multiply(a, b factor, needed []rune) factor {
	a = a.summedBut(slices.Concat(needed, b.labels))
	b = b.summedBut(slices.Concat(needed, a.labels))
	shared, rows := among(a.labels, b.labels)
	_, columns := among(b.labels, a.labels)
	batch, inner := among(shared, needed)
	if len(inner) == 0 || len(rows)+len(columns) == 0 {
		all := slices.Concat(a.labels, columns)
		return factor{Mul(a.spreadOver(all), b.spreadOver(all)), all}.summedBut(needed)
	}
	product := contract(
		matrices(a.x, a.axes(batch), a.axes(rows), a.axes(inner)),
		matrices(b.x, b.axes(batch), b.axes(inner), b.axes(columns)))
	left := slices.Concat(batch, rows)
	shape := slices.Concat(Lengths(a.x, a.axes(left)), Lengths(b.x, b.axes(columns)))
	return factor{graph.Reshape(product, shape), slices.Concat(left, columns)}
}

// spreadOver arranges the factor's axes as the labels are, with length 1 for those it lacks.
func (f factor) spreadOver(labels []rune) *Node {
	own, lacking := among(labels, f.labels)
	return ExpandDims(graph.Permute(f.x, f.axes(own)), factor{labels: labels}.axes(lacking)...)
}
