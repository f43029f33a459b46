package cluster

import (
	"sync"

	"github.com/troupe-array/troupe/tiles"
)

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
