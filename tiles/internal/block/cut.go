package block

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// fewestSections is the least for which like ones are to be expected.
const fewestSections = 4

// cut gives a program of sections for a long node that has only one task, and else p itself.
func (p *Program) cut(twins Twins) (*Program, error) {
	r := p.newRegions()
	p.find(r, Box{})
	ends := p.sectionEnds(r)
	if len(ends) < fewestSections {
		return p, nil
	}
	c := &chain{following: p.following()}
	p.Inputs(Box{}, func(step int, box Box) bool {
		c.reads = append(c.reads, stepBox{step, Box{slices.Clone(box.Lo), slices.Clone(box.Hi)}})
		return true
	})
	p.Files(Box{}, func(step int, box Box) { c.files = append(c.files, stepBox{step, box}) })
	carried, room, first, most := map[int]*carry{}, arena{dry: true}, 0, 0
	var offsets []int
	for number, end := range ends {
		part := p.extract(r, first, end)
		first = end
		if len(part.node.Outputs) == 0 {
			continue
		}
		s := section{outer: part.outer, inputs: make([]*carry, len(part.outer))}
		for i, outer := range part.outer {
			s.inputs[i] = carried[outer]
		}
		for _, out := range part.node.Outputs {
			outer := part.outer[out.Step]
			value := newCarry(p.steps[outer])
			if value.output < 0 {
				until, _ := slices.BinarySearch(ends, p.steps[outer].lastUse+1)
				offsets = append(offsets[:len(room.buffers)], room.carved)
				value.offset = offsets[room.lend(value.bytes, number, until)]
			}
			if s.outputs = append(s.outputs, value); !p.isFree(outer) {
				carried[outer] = value
			}
		}
		var err error
		if s.steps, err = twins.Compile(part.node, []Box{{}}); err != nil {
			return nil, err
		}
		c.sections, most = append(c.sections, s), max(most, s.steps.scratchBytes)
	}
	c.carriedBytes = room.carved
	return &Program{chain: c, scratchBytes: room.carved + most}, nil
}

// isFree reports whether a step costs nothing, so that each section that reads it has its own.
func (p *Program) isFree(i int) bool {
	switch p.steps[i].op.(type) {
	case *input, literal:
		return true
	case view:
		return p.isFree(p.steps[i].reads[0].step)
	}
	return false
}

// sectionEnds cuts after each step that leaves fewer values to be read than the steps around it do,
// which is at like places in like layers.
func (p *Program) sectionEnds(r *regions) (ends []int) {
	var live []int
	before, lowest := 0, -1
	for i := range p.steps {
		if p.isFree(i) {
			continue
		}
		live = slices.DeleteFunc(append(live, i), func(j int) bool { return p.steps[j].lastRead <= i })
		if len(live) > before && lowest >= 0 {
			ends, lowest = append(ends, lowest+1), -1
		}
		if len(live) < before && !slices.ContainsFunc(live, func(j int) bool { return !p.steps[j].canBeCarried(&r.steps[j]) }) {
			lowest = i
		}
		before = len(live)
	}
	return append(ends, len(p.steps))
}

// canBeCarried is false of a value that is needed only in part, of one that has begun a sum, and
// of a reduction, which its own section could not read.
func (s *step) canBeCarried(at *region) bool {
	code, isMap := s.op.(*mapping)
	return at.needed && at.value.size() == nd.Count(s.shape) && len(s.reduced) == 0 && (!isMap || code.summed == 0)
}

// following has, for each input that a function takes in tiles, the next such input, or -1.
func (p *Program) following() []int {
	following, next := slices.Repeat([]int{-1}, len(p.steps)), -1
	for _, s := range slices.Backward(p.steps) {
		if op, ok := s.op.(*call); ok && op.inTiles {
			following[s.reads[0].step], next = next, s.reads[0].step
		}
	}
	return following
}

// An excerpt is some steps of a node, as a node of their own.
type excerpt struct {
	node *messages.Node
	// outer has each step's number in the whole.
	outer []int
}

// extract makes inputs of the earlier values that some steps read, and outputs of those that later ones do.
func (p *Program) extract(r *regions, first, end int) excerpt {
	e := excerpt{node: &messages.Node{}}
	var add func(i int) int32
	add = func(i int) int32 {
		if at := slices.Index(e.outer, i); at >= 0 {
			return int32(at)
		}
		def := inputLike(p.steps[i].def, nil)
		if i >= first || p.isFree(i) {
			def = proto.CloneOf(p.steps[i].def)
			for _, read := range def.Reads {
				read.Step = add(int(read.Step))
			}
		}
		e.outer, e.node.Steps = append(e.outer, i), append(e.node.Steps, def)
		return int32(len(e.outer) - 1)
	}
	for i := first; i < end; i++ {
		switch s := p.steps[i]; {
		case s.sink != nil:
			e.node.Outputs = append(e.node.Outputs, &messages.Output{Step: add(i), State: s.sink.state})
		case p.isFree(i) || !r.steps[i].needed:
		case s.lastUse >= end:
			e.node.Outputs = append(e.node.Outputs, &messages.Output{Step: add(i)})
		default:
			add(i)
		}
	}
	return e
}
