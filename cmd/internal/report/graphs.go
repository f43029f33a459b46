package report

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
)

// keptGraphs bounds the graphs that are remembered. The cheaper half makes way for new ones.
const keptGraphs = 128

// A graph is all the jobs that have the same nodes, as the turns of a loop do.
type graph struct {
	// explained is the plan as JSON, or nil if it was never observed.
	explained     []byte
	nodes         []nodeCost
	spent         time.Duration
	jobs, lastJob int
	serial        int
}

type nodeCost struct {
	shares []share
	spent  time.Duration
}

type graphs struct {
	byKey map[uint64]*graph
	made  int
	hash  maphash.Hash
	// A job's tasks come together, so one entry spares nearly all the hashing.
	lastProgram *messages.Program
	last        *graph
}

func (gs *graphs) of(program *messages.Program, ls *lines) *graph {
	if program == gs.lastProgram {
		return gs.last
	}
	key := gs.keyOf(program)
	g := gs.byKey[key]
	if g == nil {
		gs.makeRoom()
		g = &graph{serial: gs.made}
		for _, node := range program.GetNodes() {
			g.nodes = append(g.nodes, nodeCost{shares: ls.sharesOf(node)})
		}
		gs.byKey[key] = g
		gs.made++
	}
	gs.lastProgram, gs.last = program, g
	return g
}

// keyOf hashes what the page shows of a program, which leaves out its constants.
func (gs *graphs) keyOf(program *messages.Program) uint64 {
	h := &gs.hash
	h.Reset()
	for _, node := range program.GetNodes() {
		maphash.WriteComparable(h, node.GetLabel())
		for _, axis := range node.GetDomain().GetAxes() {
			maphash.WriteComparable(h, [2]int64{axis.GetSize(), axis.GetTile()})
		}
		for _, step := range node.GetSteps() {
			maphash.WriteComparable(h, step.GetPlace())
			maphash.WriteComparable(h, [2]int32{int32(step.GetDtype()), step.GetOp().GetInput().GetFrom().GetNode()})
		}
	}
	return h.Sum64()
}

func (gs *graphs) makeRoom() {
	if gs.byKey == nil {
		gs.byKey = map[uint64]*graph{}
	}
	if len(gs.byKey) >= keptGraphs {
		cheaper := gs.ranked()[keptGraphs/2:]
		maps.DeleteFunc(gs.byKey, func(_ uint64, g *graph) bool { return slices.Contains(cheaper, g) })
	}
}

// ranked lists the graphs, the costliest first.
func (gs *graphs) ranked() []*graph {
	return slices.SortedFunc(maps.Values(gs.byKey), func(a, b *graph) int {
		return cmp.Or(cmp.Compare(b.spent, a.spent), a.serial-b.serial)
	})
}

// describe keeps a plan's description rather than the plan, which may hold large arrays.
func (g *graph) describe(plan *plans.Plan) {
	var text bytes.Buffer
	if g.explained == nil && plan.Explain(&text, "json") == nil {
		g.explained = text.Bytes()
	}
}

// count adds a task, and returns the lines that share its time.
func (g *graph) count(task actors.Task) []share {
	if task.Job != g.lastJob {
		g.jobs, g.lastJob = g.jobs+1, task.Job
	}
	node := &g.nodes[task.Node]
	node.spent += task.End - task.Start
	g.spent += task.End - task.Start
	return node.shares
}
