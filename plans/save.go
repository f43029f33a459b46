package plans

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles/format"
)

// Save writes an array to a file, which appears complete or not at all. Unless the options
// give a geometry, a volume has that of the volume from which it was computed.
func (p *Planner) Save(ctx context.Context, path string, a expr.Array, options format.SaveOptions) error {
	return graph.Catch(func() {
		s := p.session(ctx)
		annotation := open(a)[0].Annotation
		options.Geometry, options.Inherited = cmp.Or(options.Geometry, annotation.Geometry()), annotation.Labels()
		n := s.resolve(p.rewritten([]expr.Array{a})[0])
		options.Context = cmp.Or(options.Context, ctx)
		target, err := format.Create(path, n.DType, n.Shape, options)
		graph.Check(err)
		defer target.Abort()
		s.write([]*format.Target{target}, []*graph.Node{n})
		graph.Check(target.Commit())
	})
}

// Write evaluates arrays together, each into its target. The caller commits the targets.
func (p *Planner) Write(ctx context.Context, targets []*format.Target, arrays []expr.Array) error {
	if len(targets) != len(arrays) {
		return fmt.Errorf("%d arrays cannot be written to %d targets", len(arrays), len(targets))
	}
	if i := slices.Index(targets, nil); i >= 0 {
		return fmt.Errorf("target %d is nil; make one with format.Create", i)
	}
	return graph.Catch(func() { p.session(ctx).write(targets, p.rewritten(arrays)) })
}

func (s *session) write(targets []*format.Target, nodes []*graph.Node) {
	var writers []*graph.Node
	for i, target := range targets {
		n := s.resolve(nodes[i])
		if n.DType != target.DType() || !slices.Equal(n.Shape, target.Shape()) {
			graph.Check(fmt.Errorf("an array of %v %s cannot be written to a target of %v %s",
				n.DType, graph.ShapeString(n.Shape), target.DType(), graph.ShapeString(target.Shape())))
		}
		if n.Size() == 0 {
			continue
		}
		hints := graph.Hints{Align: target.Chunk(), Stored: target.Chunk() != nil, ColumnMajor: target.ColumnMajor()}
		writer := graph.Hinted("save", n, hints)
		writer.Op = &messages.Op{Kind: &messages.Op_FileWrite{FileWrite: &messages.FileWrite{Target: int32(i), Remote: target.IsRemote()}}}
		writer.Place = n.Place
		writers = append(writers, writer)
	}
	s.evaluate(writers, slices.Repeat([]Delivery{Finish}, len(writers)), targets)
}
