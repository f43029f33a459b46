package shard

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A check asks which placements describe the ranks' parts of one tensor.
type check struct {
	module, stage, tensor string
	expected              Placement
	// candidates are those that the shapes allow. Each has a verdict, a boolean scalar.
	candidates []Placement
	verdicts   []expr.Array
}

// validate runs a boundary's body once more, unsplit, on the inputs that the ranks
// of some lanes had between them. The ranks' outputs must make up its outputs as the spec says.
func (r *replica) validate(b *boundary, entries []entry, outputs [][][]expr.Array) {
	var inputs [][]expr.Array
	for _, e := range entries {
		whole := slices.Clone(e.inputs[0])
		for _, in := range b.inputs {
			if in.index < len(whole) && whole[in.index] != (expr.Array{}) {
				whole[in.index] = assemble(column(e.inputs, in.index), in.to)
			}
		}
		inputs = append(inputs, whole)
	}
	unsplit := &rank{group: r.groups[0], number: -1 - r.number, inner: map[*member][2]expr.Array{}, checking: b}
	want := unsplit.call(b.member, concatenated(positionAxis, inputs))
	if b.spec.wrapsChild() {
		r.groups[0].validateInner(b, unsplit, len(entries))
	}
	for lane := range entries {
		own := shareOf(want, positionAxis, lane, len(entries))
		for _, out := range b.outputs {
			if out.index < min(len(own), len(outputs[lane][0])) && (lane == 0 || bytesOf(own[out.index]) > 0) {
				c := check{module: b.name, stage: "out_src", tensor: out.name, expected: out.from}
				r.pass.add(c, column(outputs[lane], out.index), own[out.index])
			}
		}
	}
}

func (g *group) validateInner(b *boundary, unsplit *rank, lanes int) {
	child := g.plan.module[join(b.name, b.spec.InnerTarget)]
	whole, called := unsplit.inner[child]
	if !called {
		return
	}
	want := shareOf(whole[:], positionAxis, 0, lanes)
	var taken, given []expr.Array
	for _, r := range g.ranks {
		taken, given = append(taken, r.inner[child][0]), append(given, r.inner[child][1])
	}
	c := check{module: b.name, stage: "inner_out_src", tensor: b.spec.InnerTarget}
	if c.expected.UnmarshalText([]byte(b.spec.InnerOutSrc)) != nil {
		// Shapes cannot tell a partial input from a replicated one, but the boundary that delivered it can.
		if from, known := g.trace(taken[0], child.name); known {
			c.expected = from.placement
		} else if possible := candidatesFor(taken, want[0]); len(possible) > 0 {
			c.expected = possible[0]
		}
	}
	g.pass.add(c, given, want[1])
}

// candidatesFor lists the placements under which parts have the shape of a whole.
func candidatesFor(parts []expr.Array, whole expr.Array) []Placement {
	all := []Placement{Replicate(), Partial()}
	for dim := range shapeOf(whole) {
		all = append(all, Shard(dim))
	}
	return slices.DeleteFunc(all, func(p Placement) bool {
		return len(shapeOf(parts[0])) != len(shapeOf(whole)) || !fits(parts, p) || !slices.Equal(shapeOf(assemble(parts, p)), shapeOf(whole))
	})
}

func (p *Pass) add(c check, parts []expr.Array, whole expr.Array) {
	if bytesOf(whole) == 0 {
		return
	}
	c.expected, _ = c.expected.within(len(shapeOf(whole)))
	c.candidates = candidatesFor(parts, whole)
	// Sums in another order differ by rounding, in proportion to the largest element.
	tolerance := 1e-3
	if nodeOf(whole).DType == tiles.Float16 {
		tolerance = 3e-2
	}
	whole = whole.AsType(tiles.Float64)
	zero := expr.Float(0)
	margin := whole.NanToNum(zero, zero, zero).Abs().Max().Mul(expr.Float(tolerance))
	for _, placement := range c.candidates {
		got := assemble(parts, placement)
		if placement == Replicate() {
			got = expr.Stack(0, parts...)
		}
		c.verdicts = append(c.verdicts, got.Sub(whole).Abs().Le(margin).Or(got.IsClose(whole, 0, 0, true)).All())
	}
	p.checks = append(p.checks, c)
}

func (p *Pass) stackChecks() {
	if p.checks == nil {
		return
	}
	verdicts := []expr.Array{expr.Scalar(true)} // Stack needs one, and a check may have none.
	for _, c := range p.checks {
		verdicts = append(verdicts, c.verdicts...)
	}
	p.Checks = expr.Stack(0, verdicts...)
}

// Verify takes the value of [Pass.Checks]. It reports the first tensor that does not lie
// on the ranks as its spec says: the module, the stage, and both placements.
func (p *Pass) Verify(checks *tiles.Dense) error {
	if size, err := p.Checks.Size(); err != nil || checks == nil || checks.Size() != size || checks.DType() != tiles.Bool {
		return fmt.Errorf("%w: Verify takes the value of the pass's Checks", tiles.ErrValue)
	}
	verdicts := tiles.Values[bool](checks)[1:]
	for _, c := range p.checks {
		own := verdicts[:len(c.candidates)]
		verdicts = verdicts[len(own):]
		if i := slices.Index(c.candidates, c.expected); i >= 0 && own[i] {
			continue
		}
		actual := "no placement of what the body computes unsplit"
		if i := slices.Index(own, true); i >= 0 {
			actual = c.candidates[i].String()
		}
		return wrong(c.module, c.stage, "%s: expected %v, actual %s", c.tensor, c.expected, actual)
	}
	return nil
}
