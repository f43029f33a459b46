package plans

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

var (
	errReleased = errors.New("a forced array was used after it was released")
	errForeign  = errors.New("a forced array belongs to another runtime; glom it there, and make an array of the values")
)

// collectBytes is how much may be kept before it is worth a garbage collection to find what is unreachable.
const collectBytes = 16 << 20

// keptArrays tracks the handles that a planner has not released.
type keptArrays struct {
	sync.Mutex
	live map[Handle]weak.Pointer[graph.Kept]
	// fresh is the bytes kept since the last collection, and swept the handles left by the last sweep.
	fresh, swept int
	// collected and pause are when the last collection began, and how long it took.
	collected time.Time
	pause     time.Duration
}

// adopt makes the node that stands for a result which the executor keeps.
func (p *Planner) adopt(n *graph.Node, handle Handle, program *messages.Program, ref *messages.Ref) *graph.Node {
	kept := &graph.Kept{
		Owner: p.owner, Handle: uint64(handle), Fingerprint: emit.OutputFingerprint(program, ref),
		Grid: program.GetNodes()[ref.GetNode()].GetOutputs()[ref.GetOutput()].GetGrid(),
		Site: graph.RankOf(program.GetNodes()[ref.GetNode()].GetSite()),
	}
	p.kept.Lock()
	defer p.kept.Unlock()
	if p.kept.live == nil {
		p.kept.live = map[Handle]weak.Pointer[graph.Kept]{}
	}
	p.kept.live[handle] = weak.Make(kept)
	p.kept.fresh += n.Bytes()
	return &graph.Node{Name: "kept", DType: n.DType, Shape: n.Shape, Space: n.Shape, Kept: kept, Place: n.Place}
}

func (p *Planner) checkKept(kept *graph.Kept) {
	if kept.Owner != p.owner {
		graph.Check(errForeign)
	}
	if kept.Released.Load() {
		graph.Check(errReleased)
	}
}

// Release frees arrays that Force returned. Using one afterwards is an error. Other arrays are ignored.
func (p *Planner) Release(arrays ...expr.Array) {
	var nodes []*graph.Node
	for _, a := range arrays {
		if n, err := graph.Open(graph.Ref(a)); err == nil {
			nodes = append(nodes, n)
		}
	}
	p.release(nodes)
}

func (p *Planner) release(nodes []*graph.Node) {
	var handles []Handle
	p.kept.Lock()
	for _, n := range nodes {
		for n.KeepsOrder() {
			n = n.Args[0]
		}
		if n.Kept != nil && n.Kept.Owner == p.owner && !n.Kept.Released.Swap(true) {
			handles = append(handles, Handle(n.Kept.Handle))
			delete(p.kept.live, Handle(n.Kept.Handle))
		}
	}
	p.kept.Unlock()
	if handles != nil {
		p.executor.Release(handles...)
	}
}

// releaseUnreachable frees the arrays that the garbage collector has found unreachable.
func (p *Planner) releaseUnreachable() {
	var handles []Handle
	p.kept.Lock()
	for _, handle := range slices.Sorted(maps.Keys(p.kept.live)) {
		if p.kept.live[handle].Value() == nil {
			handles = append(handles, handle)
			delete(p.kept.live, handle)
		}
	}
	p.kept.swept = len(p.kept.live)
	p.kept.Unlock()
	if handles != nil {
		p.executor.Release(handles...)
	}
}

// collect releases unreachable arrays. The collector cannot see their size, so
// it is run for them, before a program that could use the memory.
func (p *Planner) collect(program *messages.Program) {
	k, much := &p.kept, min(collectBytes, p.limits.Task/4)
	k.Lock()
	large := k.fresh >= much && storedBytes(program) >= float64(min(much, k.fresh/64)) && k.canAffordCollection()
	many := len(k.live) >= 2*k.swept+64
	if large {
		k.collected = time.Now()
		runtime.GC()
		k.fresh, k.pause = 0, time.Since(k.collected)
	}
	k.Unlock()
	if large || many {
		p.releaseUnreachable()
	}
}

// canAffordCollection holds back a process with a large heap: a collection must cost
// less than touching as much new memory would, or else take a small share of the time.
func (k *keptArrays) canAffordCollection() bool {
	const bytesPerNanosecond, share = 4, 20
	return k.pause < time.Duration(k.fresh/bytesPerNanosecond) || time.Since(k.collected) > share*k.pause
}

// storedBytes is the size of all the tiles that a program makes.
func storedBytes(program *messages.Program) (total float64) {
	for _, node := range program.GetNodes() {
		for _, out := range node.GetOutputs() {
			bytes := float64(tiles.DType(out.GetDtype()).Size())
			for _, axis := range out.GetGrid().GetAxes() {
				bytes *= float64(axis.GetSize())
			}
			if node.Kept == nil {
				total += bytes
			}
		}
	}
	return total
}
