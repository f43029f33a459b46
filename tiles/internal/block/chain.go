package block

import (
	"context"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A chain runs a long node, such as a pass of a model, as sections that share their steps.
type chain struct {
	sections []section
	// carriedBytes is the scratch memory of the values that pass between sections.
	carriedBytes int
	following    []int
	// reads and files are what [Program.Inputs] and [Program.Files] visit.
	reads, files []stepBox
}

type stepBox struct {
	step int
	box  Box
}

type section struct {
	steps *Program
	// For each of its steps: its number in the whole node, and the value if an earlier section has made it.
	outer  []int
	inputs []*carry
	// outputs are in the order of steps's.
	outputs []*carry
}

// A carry is a section's output. It is one of the node's or, if output is -1, lies in the scratch memory.
type carry struct {
	layout                Piece
	output, offset, bytes int
}

func newCarry(s *step) *carry {
	c := &carry{layout: Piece{nd.Packed(s.dtype, nil, s.shape...), Box{make([]int, len(s.shape)), s.shape}}, output: -1, bytes: nd.Count(s.shape) * s.dtype.Size()}
	if s.sink != nil {
		c.output = s.sink.index
	}
	return c
}

// A link is the world as the current section of a running chain sees it.
type link struct {
	World
	*chain
	*section
	results []nd.View
	carried []byte
}

func (c *chain) run(ctx context.Context, outputs []nd.View, scratch []byte, world World) error {
	room := arena{rest: scratch}
	l := &link{World: world, chain: c, results: outputs, carried: room.carve(c.carriedBytes)}
	var views []nd.View
	for i := range c.sections {
		l.section, views = &c.sections[i], views[:0]
		for _, out := range l.outputs {
			views = append(views, l.view(out))
		}
		if err := l.steps.Run(ctx, Box{}, views, room.rest, l); err != nil {
			return err
		}
		if world.Yield(); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (l *link) view(c *carry) nd.View {
	if c.output >= 0 {
		return l.results[c.output]
	}
	v := c.layout.View
	v.Data = l.carried[c.offset:][:c.bytes:c.bytes]
	return v
}

func (l *link) Pieces(to []Piece, step int, box Box) ([]Piece, error) {
	if c := l.inputs[step]; c != nil {
		return append(to, Piece{l.view(c), c.layout.Box}), nil
	}
	return l.World.Pieces(to, l.outer[step], box)
}

// taking is told that a function is about to take an input's tiles, and names the next such input to the world.
func (l *link) taking(step int) {
	if next := l.following[l.outer[step]]; next >= 0 {
		l.Expect(next)
	}
}
