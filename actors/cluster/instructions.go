package cluster

import (
	"context"
	"sync"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A program runs its tasks with the instruction set that its driver has chosen.
type program struct {
	*messages.Program
	instructionSet string
	// outline has kernels of any set, which tell the tasks and what they read.
	outline []*tiles.Kernel
	// kernels must be called while the program's own set is in use.
	kernels func() ([]*tiles.Kernel, error)
}

// compile does not wait for the tasks of another set. The first task then compiles again.
func compile(source *messages.Program, set string) (p *program, err error) {
	p = &program{Program: source, instructionSet: set}
	p.kernels = sync.OnceValues(func() ([]*tiles.Kernel, error) { return tiles.Compile(source) })
	if instructions.tryEnter(set) {
		defer instructions.leave()
		p.outline, err = p.kernels()
	} else {
		p.outline, err = tiles.Compile(source)
	}
	return p, err
}

func (p *program) run(ctx context.Context, node int, task tiles.Task) error {
	instructions.enter(p.instructionSet)
	defer instructions.leave()
	kernels, err := p.kernels()
	if err != nil {
		return err
	}
	return kernels[node].Run(ctx, task)
}

// instructions guards the instruction set, of which a process has one at a time.
var instructions gate

// A gate lets in any number of tasks that want the same instruction set. Drivers that
// have agreed on different sets with their workers take turns, task by task.
type gate struct {
	// door is held by the next to enter, so that none overtakes a task that waits for another set.
	door   sync.Mutex
	inside sync.RWMutex
}

// enter takes one of [tiles.InstructionSets].
func (g *gate) enter(set string) {
	g.door.Lock()
	defer g.door.Unlock()
	if set != tiles.InstructionSet() {
		g.inside.Lock()
		_ = tiles.UseInstructionSet(set) // it is one of them
		g.inside.Unlock()
	}
	g.inside.RLock()
}

// tryEnter enters only if that takes no wait and no switch.
func (g *gate) tryEnter(set string) bool {
	if !g.inside.TryRLock() {
		return false
	}
	if set != tiles.InstructionSet() {
		g.leave()
		return false
	}
	return true
}

func (g *gate) leave() { g.inside.RUnlock() }
