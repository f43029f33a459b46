package optimize

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

var ufuncOf = map[string]string{"sum": "add", "min": "minimum", "max": "maximum", "fmin": "fmin", "fmax": "fmax"}

// running is a reduction of windows that slide by one element, done without a visit to each element of each. It is nil for any other node.
func running(n *graph.Node) *graph.Node {
	ufunc := ufuncOf[n.Op.GetReduce().GetOp()]
	if ufunc == "" || len(n.Reduced) != 1 || n.Space[n.Reduced[0]] < 2 || n.Stored || n.Tile != nil || n.Site != nil {
		return nil
	}
	if n.DType.IsComplex() || n.DType == tiles.Bool {
		return nil
	}
	within := n.Reduced[0]
	for along, count := range n.Shape {
		// A short window across rows would be gathered first, which costs more than adding the rows.
		isAcrossRows := graph.Count(n.Shape[along+1:]) >= ops.LongWindow && n.DType != tiles.Float16
		if count < ops.LongWindow || n.Space[within] < ops.LongWindow && !isAcrossRows {
			continue
		}
		const mostSteps = 16
		u := unwinder{within: within, along: along, shape: slices.Clone(n.Shape), steps: mostSteps}
		u.shape[along] += n.Space[within] - 1
		if line := u.line(operandOf(n, 0)); line != nil && u.slides {
			return ops.Running(ufunc, line, along, n.Space[within])
		}
	}
	return nil
}

// An unwinder finds the array whose windows an operand shows: one step within a window is one step along an axis.
type unwinder struct {
	within, along int
	shape         []int
	steps         int
	slides        bool
}

// line is nil if o is no elementwise function of such windows.
func (u *unwinder) line(o operand) *graph.Node {
	if spans := u.unwound(o.spans); spans != nil {
		return graph.View("windows", o.node, u.shape, spans)
	}
	if u.steps--; u.steps < 0 || o.instruction() == "" || len(o.node.Args) == 0 || o.node.Stored || o.node.Checkpoint || o.node.Tile != nil {
		return nil
	}
	args := make([]*graph.Node, len(o.node.Args))
	for i := range args {
		if args[i] = u.line(o.arg(i)); args[i] == nil {
			return nil
		}
	}
	return graph.Map(o.instruction(), o.node.DType, args...)
}

// unwound is spans without their steps within a window, or nil if those differ from their steps along the axis.
func (u *unwinder) unwound(spans []graph.Span) []graph.Span {
	unwound, slides := slices.Clone(spans), false
	for i, span := range spans {
		within, along := 0, 0
		unwound[i].Terms = nil
		for _, term := range span.Terms {
			if term.Axis == u.within {
				within += term.Step
				continue
			}
			if unwound[i].Terms = append(unwound[i].Terms, term); term.Axis == u.along {
				along += term.Step
			}
		}
		if slides = slides || within != 0; within != along {
			return nil
		}
	}
	u.slides = u.slides || slides
	return unwound
}
