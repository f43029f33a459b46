package simd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

func (l *lowering) passes() pass.Interface {
	return pass.FunctionPass(func(fn *ir.Function) error {
		for _, step := range []func(*ir.Function) error{
			pass.PruneDanglingLabels, pass.LabelTarget, pass.CFG, pass.Liveness, l.dropUnused, l.coalesce, pass.Liveness,
			pass.AllocateRegisters, pass.BindRegisters, pass.VerifyAllocation, l.spellOut,
		} {
			if err := step(fn); err != nil {
				return fmt.Errorf("%s: %w", fn.Name, err)
			}
		}
		return nil
	})
}

// dropUnused empties the instructions that write only virtual registers which nothing reads.
func (l *lowering) dropUnused(fn *ir.Function) error {
	for _, in := range fn.Instructions() {
		used := func(r reg.Register) bool { return r.ID().IsPhysical() || in.LiveOut[r.ID()] != 0 }
		if written := in.OutputRegisters(); len(written) > 0 && !slices.ContainsFunc(written, used) {
			l.drop(in)
		}
	}
	return nil
}

func (l *lowering) drop(in *ir.Instruction) {
	in.Operands, in.Inputs, in.Outputs = nil, nil, nil
	delete(l.texts, in)
	delete(l.copies, in)
}

// coalesce gives both sides of a copy one virtual register where their values are never needed apart.
// NEON's multiply-add and blend overwrite an operand, so each comes after a copy, which is mostly needless.
func (l *lowering) coalesce(fn *ir.Function) error {
	conflicts := map[[2]reg.ID]bool{}
	for _, in := range fn.Instructions() {
		for _, written := range in.OutputRegisters() {
			for live := range in.LiveOut {
				if !l.copies[in] || live != in.InputRegisters()[0].ID() {
					conflicts[[2]reg.ID{written.ID(), live}], conflicts[[2]reg.ID{live, written.ID()}] = true, true
				}
			}
		}
	}
	// The first register of a group stands for all.
	groups := map[reg.ID][]reg.Register{}
	groupOf := func(r reg.Register) []reg.Register {
		if group, ok := groups[r.ID()]; ok {
			return group
		}
		return []reg.Register{r}
	}
	for _, in := range fn.Instructions() {
		if !l.copies[in] {
			continue
		}
		from, to := groupOf(in.InputRegisters()[0]), groupOf(in.OutputRegisters()[0])
		apart := slices.ContainsFunc(from, func(a reg.Register) bool {
			return slices.ContainsFunc(to, func(b reg.Register) bool { return conflicts[[2]reg.ID{a.ID(), b.ID()}] })
		})
		if joined := slices.Concat(from, to); !apart && from[0].ID().IsVirtual() && to[0].ID().IsVirtual() {
			for _, r := range joined {
				groups[r.ID()] = joined
			}
		}
	}
	for _, in := range fn.Instructions() {
		for _, operands := range [][]Op{in.Operands, in.Inputs, in.Outputs} {
			for i, op := range operands {
				if r, ok := op.(reg.Register); ok {
					operands[i] = groupOf(r)[0]
				}
			}
		}
	}
	return nil
}

// spellOut makes the deferred texts, drops the empty ones, and finds the constants for a function that reads any.
func (l *lowering) spellOut(fn *ir.Function) error {
	base, readsPool := fmt.Sprint("R", number(poolBase)), false
	for _, in := range fn.Instructions() {
		if text, ok := l.texts[in]; ok {
			var vectors []int
			for _, r := range in.Registers() {
				vectors = append(vectors, number(r))
			}
			in.Opcode, in.Operands = text(vectors), nil
		}
		readsPool = readsPool || strings.Contains(in.Opcode, base)
	}
	fn.Nodes = slices.DeleteFunc(fn.Nodes, func(node ir.Node) bool {
		in, ok := node.(*ir.Instruction)
		return ok && in.Opcode == ""
	})
	if readsPool {
		fn.Nodes = slices.Insert(fn.Nodes, 0, ir.Node(&ir.Instruction{Opcode: "MOVD $" + poolName + "<>(SB), " + base}))
	}
	return nil
}
