package plans

import (
	"errors"
	"maps"
	"runtime"
	"runtime/metrics"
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
// Each collection raises it by as much new memory as could have been touched in that time, up to a limit.
const collectBytes, collectStep, mostCollectSteps = 16 << 20, 4 << 20, 12

type claim = weak.Pointer[graph.Kept]

// keptArrays tracks the handles that a planner has not released.
type keptArrays struct {
	sync.Mutex
	// live has the claims on each array. It is freed once all are released or unreachable.
	live map[Handle][]claim
	// fresh is the bytes kept since the last collection, and swept the handles left by the last sweep.
	fresh, swept int
	collections  int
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
		p.kept.live = map[Handle][]claim{}
	}
	p.kept.live[handle] = []claim{weak.Make(kept)}
	p.kept.fresh += n.Bytes()
	return &graph.Node{Name: "kept", DType: n.DType, Shape: n.Shape, Space: n.Shape, Kept: kept, Place: n.Place}
}

// share makes another claim on a forced array, so that releasing either leaves the other.
func (p *Planner) share(forced *graph.Node) *graph.Node {
	kept, shared := keptBehind(forced), twin(forced)
	handle := Handle(kept.Handle)
	p.kept.Lock()
	defer p.kept.Unlock()
	p.checkKept(kept)
	p.kept.live[handle] = append(slices.DeleteFunc(p.kept.live[handle], lapsed), weak.Make(keptBehind(shared)))
	runtime.KeepAlive(kept)
	return shared
}

// twin reads the same array as a forced one, through a Kept of its own.
func twin(forced *graph.Node) *graph.Node {
	leaf := *forced.OrderedBehind()
	k := leaf.Kept
	leaf.Kept = &graph.Kept{Owner: k.Owner, Handle: k.Handle, Grid: k.Grid, Site: k.Site, Fingerprint: k.Fingerprint}
	return outcome{node: &leaf}.shaped(forced.Shape, forced).node
}

// keptBehind is the kept array whose elements n has in their order, or nil.
func keptBehind(n *graph.Node) *graph.Kept { return n.OrderedBehind().Kept }

func lapsed(c claim) bool {
	kept := c.Value()
	return kept == nil || kept.Released.Load()
}

// forgetIfUnclaimed reports whether the caller, who holds the lock, must have the executor free an array.
func (k *keptArrays) forgetIfUnclaimed(handle Handle) bool {
	if k.live[handle] = slices.DeleteFunc(k.live[handle], lapsed); len(k.live[handle]) > 0 {
		return false
	}
	delete(k.live, handle)
	return true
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
// Results of Force that share their memory, as when an array is forced twice, are released one by one.
func (p *Planner) Release(arrays ...expr.Array) {
	var handles []Handle
	p.kept.Lock()
	for _, a := range arrays {
		n, err := graph.Open(graph.Ref(a))
		if err != nil {
			continue
		}
		kept := keptBehind(n)
		if kept != nil && kept.Owner == p.owner && !kept.Released.Swap(true) && p.kept.forgetIfUnclaimed(Handle(kept.Handle)) {
			handles = append(handles, Handle(kept.Handle))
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
		if p.kept.forgetIfUnclaimed(handle) {
			handles = append(handles, handle)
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
	k := &p.kept
	k.Lock()
	much := min(collectBytes+collectStep*min(k.collections, mostCollectSteps), p.limits.Task/4)
	large := k.fresh >= much && storedBytes(program) >= float64(min(much, k.fresh/64)) && k.canAffordCollection()
	many := len(k.live) >= 2*k.swept+64
	if large {
		k.collected = time.Now()
		runtime.GC()
		k.fresh, k.pause, k.collections = 0, time.Since(k.collected), k.collections+1
	}
	k.Unlock()
	if large || many {
		p.releaseUnreachable()
	}
}

// canAffordCollection holds back a process with a large heap: a collection must cost less than touching as much new
// memory would, or else take a small share of the time. The first goes by bytes, since one slow pause says little of the next.
func (k *keptArrays) canAffordCollection() bool {
	const touchedPerScanned, share = 2, 20
	scanned := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(scanned)
	return k.fresh >= touchedPerScanned*int(scanned[0].Value.Uint64()) || time.Since(k.collected) > share*k.pause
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
