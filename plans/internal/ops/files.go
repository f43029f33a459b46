package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles/format"
)

// fewestFiles is the shortest run of files that is read as one array. One task can read fewer side by side.
const fewestFiles = 8

// A series makes each of its arrays when it is asked for, since the views of very many files would take much memory.
type series struct {
	count int
	at    func(i int) *Node
}

func seriesOf(arrays []*Node) series {
	return series{len(arrays), func(i int) *Node { return arrays[i] }}
}

// joinFiles replaces each long run of arrays that are boxes of files by one source, which costs no more to plan than a file does.
// Where one elementwise step has been done to each of them, it is done to the whole.
func joinFiles(arrays series, axis int) (joined []*Node) {
	for start, end := 0, 0; start < arrays.count; start = end {
		first := arrays.at(start)
		for end++; end < arrays.count && areAlike(first, arrays.at(end), axis, 0); {
			end++
		}
		if end-start >= fewestFiles {
			joined = append(joined, joinAlike(series{end - start, func(i int) *Node { return arrays.at(start + i) }}, axis))
			continue
		}
		joined, end = append(joined, first), start+1
	}
	return joined
}

// pieceOf reports whether x is a box of a file, with its axes in order.
func pieceOf(x *Node, axis int) (format.Piece, bool) {
	var spans []graph.Span
	file := x.Resolved()
	if file.IsView() {
		file, spans = file.Args[0].Resolved(), file.Reads[0]
	} else {
		spans = graph.Same(x.Rank())
	}
	if file.Source == nil || file.Replaceable || x.Size() == 0 {
		return format.Piece{}, false
	}
	p := format.Piece{Source: file.Source, Lo: make([]int, len(spans)), Axes: slices.Repeat([]int{-1}, x.Rank()), Length: x.Shape[axis]}
	last, size := -1, 1
	for from, span := range spans {
		if p.Lo[from] = span.Lo; len(span.Terms) == 0 {
			continue
		}
		term := span.Terms[0]
		if len(span.Terms) > 1 || term.Step != 1 || term.Axis <= last {
			return p, false
		}
		p.Axes[term.Axis], last, size = from, term.Axis, size*x.Shape[term.Axis]
	}
	return p, size == x.Size()
}

// operandsOf gives the elementwise step that x is, or is a view of, and its operands in x's shape.
func operandsOf(x *Node) (step *Node, operands []*Node) {
	step = x
	if x.IsView() {
		step = x.Args[0]
	}
	if len(step.Op.GetMap().GetCode()) != len(step.Args)+1 || step.Stored || step.Checkpoint {
		return nil, nil
	}
	for i, arg := range step.Args {
		spans := step.Reads[i]
		if step != x {
			spans = graph.SpansThrough(spans, x.Reads[0])
		}
		operands = append(operands, graph.View("broadcast", arg, x.Shape, spans))
	}
	return step, operands
}

func instruction(step *Node) string { return step.Op.GetMap().GetCode()[len(step.Args)].GetOp() }

// areAlike reports whether two arrays come from files in the same way.
func areAlike(a, b *Node, axis, depth int) bool {
	const deepest = 6
	if a.DType != b.DType {
		return false
	}
	if p, ok := pieceOf(a, axis); ok {
		q, ok := pieceOf(b, axis)
		// Slices of one file are better read together, and its chunks decoded once.
		return ok && (p.Source != q.Source || p.Source.Chunk() == nil && slices.Equal(p.Lo, q.Lo)) && (p.Source.Chunk() == nil) == (q.Source.Chunk() == nil)
	}
	first, these := operandsOf(a)
	second, those := operandsOf(b)
	if depth == deepest || len(these) == 0 || len(these) != len(those) || instruction(first) != instruction(second) {
		return false
	}
	files := 0
	for i := range these {
		if isShared(these[i], those[i], axis) {
			continue
		}
		if files++; !areAlike(these[i], those[i], axis, depth+1) {
			return false
		}
	}
	return files > 0
}

// isShared reports whether two operands are the same, and would stay so if they were stretched along an axis.
func isShared(a, b *Node, axis int) bool {
	if a.IsConst() && b.IsConst() {
		return a.DType == b.DType && slices.Equal(Constant(a).Bytes(), Constant(b).Bytes())
	}
	return a.IsView() && b.IsView() && a.Args[0] == b.Args[0] && slices.EqualFunc(a.Reads[0], b.Reads[0], func(s, t graph.Span) bool {
		return s.Lo == t.Lo && slices.Equal(s.Terms, t.Terms) && !slices.ContainsFunc(s.Terms, func(term graph.Term) bool { return term.Axis == axis })
	})
}

func joinAlike(arrays series, axis int) *Node {
	first := arrays.at(0)
	if _, ok := pieceOf(first, axis); ok {
		return joinPieces(arrays, first.Shape, axis).Around(first, make([]int, first.Rank()))
	}
	step, operands := operandsOf(first)
	shared, length := slices.Repeat([]bool{true}, len(operands)), 0
	for i := range arrays.count {
		x := arrays.at(i)
		_, theirs := operandsOf(x)
		for j := range shared {
			shared[j] = shared[j] && isShared(operands[j], theirs[j], axis)
		}
		length += x.Shape[axis]
	}
	for j, operand := range operands {
		if shared[j] {
			operands[j] = graph.Broadcast(Range(operand, axis, 0, 1), calls.With(first.Shape, axis, length))
			continue
		}
		operands[j] = concatenate(series{arrays.count, func(i int) *Node {
			_, theirs := operandsOf(arrays.at(i))
			return theirs[j]
		}}, axis)
	}
	return graph.Map(instruction(step), step.DType, operands...)
}

// joinPieces stacks along the first axis, and then moves it, so that each file stays in one stretch of a tile.
func joinPieces(arrays series, shape []int, axis int) *Node {
	pieces, stacked := make([]format.Piece, arrays.count), true
	shape = calls.With(shape, axis, 0)
	for i := range pieces {
		if pieces[i], _ = pieceOf(arrays.at(i), axis); i > 0 {
			pieces[i].Lo, pieces[i].Axes = reused(pieces[i].Lo, pieces[i-1].Lo), reused(pieces[i].Axes, pieces[i-1].Axes)
		}
		shape[axis], stacked = shape[axis]+pieces[i].Length, stacked && pieces[i].Length == 1
	}
	along := axis
	if stacked {
		along, shape = 0, slices.Concat(shape[axis:axis+1], shape[:axis], shape[axis+1:])
		var last []int
		for i, p := range pieces {
			last = reused(slices.Concat([]int{-1}, p.Axes[:axis], p.Axes[axis+1:]), last)
			pieces[i].Axes = last
		}
	}
	source, err := format.Join(shape, along, pieces)
	graph.Check(err)
	joined := graph.FromSource(source)
	joined.Planes = stacked && !joined.ColumnMajor
	return MoveAxis(joined, along, axis)
}

// reused is values, in the memory of earlier ones if those are equal.
func reused(values, earlier []int) []int {
	if slices.Equal(values, earlier) {
		return earlier
	}
	return values
}
