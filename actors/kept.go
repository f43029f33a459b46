package actors

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

// lineageLimit is the longest chain of recipes that a new kept array may rest on.
const lineageLimit = 32

// A recipe is a plan, with all that it takes to run it again.
type recipe struct {
	program *messages.Program
	kernels []*tiles.Kernel
	files   tiles.Files
	// inputs is indexed by Node.kept.
	inputs []*keptArray
}

// input returns nil unless the recipe reads that array.
func (r *recipe) input(handle uint64) *keptArray {
	for _, k := range r.inputs {
		if uint64(k.handle) == handle {
			return k
		}
	}
	return nil
}

// place is the user's code that asked for an array.
func (r *recipe) place(ref *messages.Ref) string {
	for _, step := range slices.Backward(r.program.Nodes[ref.Node].Steps) {
		if step.Place != "" {
			return step.Place
		}
	}
	return ""
}

// A keptArray is the driver's record of an array that outlives its job. After
// its release it lives on, without tiles, in the lineage of later arrays.
// The executor's lock guards it.
type keptArray struct {
	handle plans.Handle
	bytes  int64
	// users counts the handle's owner, and the jobs that read the array.
	users int
	// slots says where its tiles were left, if anywhere.
	slots []uint32
	// located is what the last job was told of that, which the next is mostly told again.
	located *messages.Kept

	// layout is its output of the node that made it, and site that node's.
	layout *messages.Output
	site   *messages.Site
	// stranded is set once it has failed to leave a draining worker.
	stranded bool

	// The array is output ref of recipe, which is nil once the lineage is cut.
	recipe *recipe
	ref    *messages.Ref
	// depth counts the recipes in the longest chain behind it.
	depth int
	// rooted is set if that chain is never cut, so that the array can be made from nothing.
	rooted bool
}

// keep gives an output a handle, which the caller owns.
func (x *executor) keep(r *recipe, o *output) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.lastHandle++
	k := &keptArray{handle: x.lastHandle, bytes: o.bytes(), users: 1, recipe: r, ref: o.ref, depth: 1, rooted: true}
	made := r.program.Nodes[o.ref.Node]
	k.layout, k.site = made.Outputs[o.ref.Output], made.Site
	for _, input := range r.inputs {
		k.depth, k.rooted = max(k.depth, input.depth+1), k.rooted && input.rooted
	}
	o.kept, x.kept[k.handle] = k, k
	if k.depth > lineageLimit && x.traits.Fallible {
		o.backup = newBackup(x.scratch, r.program.Nodes[o.ref.Node], o)
		if !x.traits.Replayable {
			o.backup.deleteWhenUnreachable()
		}
	}
}

// settle records where a finished job has left its kept outputs, and cuts long lineages.
// Where workers cannot fail on their own, no copy is worth its cost.
func (x *executor) settle(r *recipe, outputs []*output, slots []uint32) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, o := range outputs {
		k := o.kept
		if k == nil {
			continue
		}
		if k.slots = slots; r.program.Nodes[o.ref.Node].Kept != nil {
			k.slots = r.inputs[r.program.Nodes[o.ref.Node].GetKept()].slots
		}
		switch {
		case o.repair || k.depth <= lineageLimit:
		case o.backup != nil:
			restore, err := o.backup.recipe()
			if err != nil {
				return err
			}
			k.recipe, k.ref, k.depth, k.rooted = restore, &messages.Ref{}, 1, true
		default:
			k.recipe, k.depth, k.rooted = nil, 0, false
		}
	}
	return nil
}

// bulk says where the largest input is, if the job keeps much less than that, and so had better
// run there than anywhere else. The caller holds the executor's lock.
func (r *recipe) bulk(outputs []*output) []uint32 {
	if len(r.inputs) == 0 {
		return nil
	}
	largest := slices.MaxFunc(r.inputs, func(a, b *keptArray) int { return cmp.Compare(a.bytes, b.bytes) })
	rivals := func(o *output) bool { return o.kept != nil && 2*o.kept.bytes > largest.bytes }
	if largest.bytes <= dag.SmallResultBytes || slices.ContainsFunc(outputs, rivals) {
		return nil
	}
	return largest.slots
}

// locate says where kept arrays are.
func (x *executor) locate(arrays []*keptArray) []*messages.Kept {
	x.mu.Lock()
	defer x.mu.Unlock()
	kept := make([]*messages.Kept, len(arrays))
	for i, k := range arrays {
		if k.located == nil || !slices.Equal(k.located.Slots, k.slots) {
			k.located = &messages.Kept{Handle: uint64(k.handle), Slots: k.slots}
		}
		kept[i] = k.located
	}
	return kept
}

// use keeps arrays from being freed until unuse.
func (x *executor) use(handles []plans.Handle) ([]*keptArray, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	arrays := make([]*keptArray, len(handles))
	for i, handle := range handles {
		if arrays[i] = x.kept[handle]; arrays[i] == nil {
			return nil, fmt.Errorf("%w: the job reads an array that was released; force it again", tiles.ErrValue)
		}
	}
	for _, k := range arrays {
		k.users++
	}
	return arrays, nil
}

func (x *executor) unuse(arrays ...*keptArray) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.drop(arrays...)
}

// Release implements [plans.Executor].
func (x *executor) Release(handles ...plans.Handle) {
	x.mu.Lock()
	defer x.mu.Unlock()
	arrays := make([]*keptArray, 0, len(handles))
	for _, handle := range handles {
		if k := x.kept[handle]; k != nil {
			delete(x.kept, handle)
			arrays = append(arrays, k)
		}
	}
	x.drop(arrays...)
}

// drop takes a user from each. It tells the driver under the lock, so that the release
// reaches the workers before any job that makes the array again.
func (x *executor) drop(arrays ...*keptArray) {
	var unused []uint64
	for _, k := range arrays {
		if k.users--; k.users == 0 && !x.closed {
			k.slots, unused = nil, append(unused, uint64(k.handle))
		}
	}
	if unused != nil {
		x.tell(func() { x.driver.Release(unused) })
	}
}
