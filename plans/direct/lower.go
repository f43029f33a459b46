package direct

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// stepFor evaluates a primitive's arguments, and makes the step that is to compute it.
func (t *Trace) stepFor(n *node) *step {
	s := &step{node: n, reads: n.Reads}
	switch op := n.Op; {
	case n.Kept != nil:
		s.kind = borrowing
	case n.Size() == 0:
		s.kind = constant
	case op.GetLiteral() != nil:
		s.kind, s.value.Data = constant, op.GetLiteral().GetData()
	case op.GetMap() != nil && len(n.Args) == 0 && ops.Constant(n) != nil:
		s.kind, s.value.Data = constant, ops.Constant(n).Bytes()
	case n.Source != nil:
		s.kind, s.value.Data = constant, t.read(n, tiles.Whole(n.Shape...))
	case op.GetView() != nil && n.Args[0].Resolved().Source != nil && t.known[n.Args[0].Resolved()] == nil:
		s.kind, s.args = viewing, []*step{t.partOf(n.Args[0].Resolved(), n)}
	case op.GetMap() != nil:
		s.kind = mapping
		t.fuse(s, n)
	case op.GetReduce() != nil:
		if s.kind, s.reduction = reducing, t.reducer(n); t.joins(n, 0) {
			t.fuse(s, t.primitive(n.Args[0]))
		} else {
			s.args = []*step{t.value(n.Args[0])}
		}
	default:
		s.kind = kindOf(n)
		for _, arg := range n.Args {
			s.args = append(s.args, t.value(arg))
		}
	}
	return s
}

func kindOf(n *node) kind {
	switch op := n.Op; {
	case op.GetView() != nil:
		return viewing
	case op.GetMerge() != nil:
		return merging
	case op.GetAssemble() != nil:
		return assembling
	case op.GetContract() != nil:
		return multiplying
	}
	return calling
}

// read is a region of a file.
func (t *Trace) read(file *node, region tiles.Extent) []byte {
	size := region.Size() * file.DType.Size()
	if t.bytes, t.varies = t.bytes+size, true; t.bytes > heldArrays*t.Limit {
		decline()
	}
	into := tiles.WrapBytes(file.DType, t.arena.take(size), region.Shape()...)
	if err := file.Source.ReadRegion(region, into); err != nil {
		graph.Check(&tiles.PlacedError{Place: file.Place.String(), Err: err})
	}
	return into.Bytes()
}

// partOf is a step that has only the elements of a file that a view of it shows.
func (t *Trace) partOf(file, view *node) *step {
	region := regionOf(view, file)
	part := resident.ViewOf(tiles.WrapBytes(file.DType, t.read(file, region), region.Shape()...))
	for axis, lo := range region.Lo {
		part.Offset -= lo * part.Strides[axis]
	}
	return &step{node: file, kind: constant, value: part}
}

// maxJoined keeps the code of one step short.
const maxJoined = 32

// joins reports whether a node's argument is a map to compute inside it.
func (t *Trace) joins(reader *node, i int) bool {
	arg := t.primitive(reader.Args[i])
	return arg.Op.GetMap() != nil && len(arg.Args) > 0 && t.readers[arg] == 1 && t.known[arg] == nil && isAligned(reader, i)
}

// fuse gives a step the code of a map and of those that only it reads. Constants are arguments
// like any other, so that one kernel serves all their values.
func (t *Trace) fuse(s *step, root *node) {
	s.reads = nil
	f, joined := &fusion{}, 0
	f.operand = func(reader *node, i int) (int32, bool) {
		if joined < maxJoined && t.joins(reader, i) {
			joined++
			return f.join(t.primitive(reader.Args[i])), true
		}
		arg := t.value(reader.Args[i])
		s.args, s.reads = append(s.args, arg), append(s.reads, reader.Reads[i])
		return f.argument(len(s.args)-1, arg.node.DType), true
	}
	f.finish(f.join(root))
	s.code = t.compile(f.code, len(s.args), int(f.cost))
}

// bind finds a call's function, and the regions that it reads.
func (s *step) bind(m *resident.Machine) {
	n := s.node
	whole := make([]*resident.View, len(s.args))
	for i, arg := range s.args {
		whole[i] = &arg.value
		for axis := 0; !n.IsFetched(i) && axis < arg.node.Rank(); axis++ {
			lo, hi := reach(n.Reads[i][axis], n.Space, arg.node.Shape[axis])
			if s.operands[i].Shape[axis] = hi; lo > 0 {
				decline()
			}
		}
	}
	var err error
	s.function, err = m.Bind(n.Op.GetCall(), &s.value, whole, splitOf(n))
	graph.Check(err)
}

// splitOf shares a call along its first long axis, if each argument either goes along with that or ignores it.
func splitOf(n *node) resident.Split {
	axis := slices.IndexFunc(n.Shape, func(length int) bool { return length > 1 })
	if axis < 0 || n.IsWhole(axis) || n.Tile != nil || n.Cuts != nil {
		return resident.Split{}
	}
	split := resident.Split{Axis: axis, Align: 1, Cost: int(max(n.Cost, 1))}
	if n.Align != nil {
		split.Align = max(n.Align[axis], 1)
	}
	for i, spans := range n.Reads {
		follows := -1
		for own, span := range spans {
			if !slices.ContainsFunc(span.Terms, func(t graph.Term) bool { return t.Axis == axis }) {
				continue
			}
			along := len(span.Terms) == 1 && span.Terms[0].Step == 1 && span.Lo == 0 && span.Hi == 1 && span.Divisor <= 1 && span.Linear()
			if !along || follows >= 0 || n.Args[i].Shape[own] != n.Shape[axis] {
				return resident.Split{}
			}
			follows = own
		}
		split.Follows = append(split.Follows, follows)
	}
	return split
}
