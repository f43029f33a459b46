package emit

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// steps lists a stage's steps, and gives the index of each one that was not absorbed.
func (e *emitter) steps(s *stage.Stage) ([]*messages.Step, map[*stage.Step]int32) {
	owners := e.owners(s)
	index := make(map[*stage.Step]int32, len(s.Steps))
	var steps []*messages.Step
	for _, step := range s.Steps {
		if owners[step] != step {
			continue
		}
		var def *messages.Step
		switch n := step.Node; {
		case step.From != nil:
			def = e.input(step)
		case n.Source != nil:
			read := &messages.FileRead{Source: e.source(n), ColumnMajor: n.ColumnMajor, Remote: n.Source.IsRemote()}
			if read.Remote {
				read.Chunk = wide(n.Source.Chunk())
			}
			def = define(n, &messages.Op{Kind: &messages.Op_FileRead{FileRead: read}})
		case step.IsMap() && e.Compile:
			def = compileMaps(step, owners, index)
		default:
			def = define(n, n.Op)
			for i, arg := range step.Args {
				def.Reads = append(def.Reads, read(n, i, index[arg]))
			}
		}
		if s.Site != nil && step.From == nil {
			def = e.shared(def)
		}
		index[step], steps = int32(len(steps)), append(steps, def)
	}
	return steps, index
}

// shared is def with the parts of the program's first step that differs from it only in which steps it reads.
// A model's layers repeat theirs, and its programs are long held.
func (e *emitter) shared(def *messages.Step) *messages.Step {
	reads := make([]*messages.Read, len(def.Reads))
	for i, r := range def.Reads {
		reads[i], r.Step = &messages.Read{Step: r.Step, Fetched: r.Fetched}, 0
	}
	var key digest
	if key.message(def); e.known[string(key)] == nil {
		e.known[string(key)] = def
	}
	first := e.known[string(key)]
	for i, r := range reads {
		r.Spans = first.Reads[i].Spans
	}
	return &messages.Step{Op: first.Op, Dtype: first.Dtype, Space: first.Space, Reduced: first.Reduced, Align: first.Align, Place: first.Place, Reads: reads}
}

// owners gives the step whose code computes each step. A constant that only maps read has none.
func (e *emitter) owners(s *stage.Stage) map[*stage.Step]*stage.Step {
	owners := make(map[*stage.Step]*stage.Step, len(s.Steps))
	for _, step := range slices.Backward(s.Steps) {
		if step.Sink != nil {
			owners[step] = step
		}
		for i, arg := range step.Args {
			switch {
			case e.Compile && step.IsMap() && isConst(arg):
			case e.Compile && step.Absorbs(i) && (owners[arg] == nil || owners[arg] == owners[step]):
				owners[arg] = owners[step]
			default:
				owners[arg] = arg
			}
		}
	}
	return owners
}

func isConst(step *stage.Step) bool { return step.Node.IsConst() && step.IsMap() }

func (e *emitter) source(n *graph.Node) int32 {
	index, known := e.sources[n.Source]
	if !known {
		index = int32(len(e.Sources))
		e.sources[n.Source], e.Sources = index, append(e.Sources, n.Source)
	}
	return index
}

func (e *emitter) input(step *stage.Step) *messages.Step {
	input := &messages.Input{From: e.ref(step.Source())}
	if !step.Partial && !step.Shifted {
		input.Origin = wide(step.From.Origin)
	}
	return &messages.Step{
		Op: &messages.Op{Kind: &messages.Op_Input{Input: input}}, Dtype: messages.DType(step.Node.DType), Space: wide(step.Node.Shape),
	}
}

// define is n's step, without its reads.
func define(n *graph.Node, op *messages.Op) *messages.Step {
	return &messages.Step{
		Op: op, Dtype: messages.DType(n.DType), Space: wide(n.Space), Reduced: narrow(n.Reduced), Align: wide(n.Align),
		Place: n.Place.String(),
	}
}

// read is n's read of its argument i, which a given step computes.
func read(n *graph.Node, i int, step int32) *messages.Read {
	r := &messages.Read{Step: step, Fetched: n.IsFetched(i)}
	if r.Fetched {
		return r
	}
	for _, s := range n.Reads[i] {
		span := &messages.Span{
			Lo: int64(s.Lo), Hi: int64(s.Hi), Divisor: int64(s.Divisor), Modulus: int64(s.Modulus),
			Chunk: int64(s.Chunk), Partner: int64(s.Partner), Cuts: wide(s.Cuts), Starts: wide(s.Starts),
		}
		for _, term := range s.Terms {
			span.Terms = append(span.Terms, &messages.Term{Axis: int32(term.Axis), Step: int64(term.Step)})
		}
		r.Spans = append(r.Spans, span)
	}
	return r
}
