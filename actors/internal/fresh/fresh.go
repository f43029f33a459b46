// Package fresh makes sure that a stored tile comes from its inputs' present contents.
//
// A fingerprint knows a file by its size, time and inode, and those need not move when the
// contents do. So each node that reads files has a register in the checkpoint: a random epoch,
// and a digest of every region that its tasks have read. The epoch is part of the name of the
// node's tiles, and of all that is made from them. A later job reads the regions again, and
// keeps the epoch only if nothing differs. A first run reads nothing twice.
package fresh

import (
	"context"
	"crypto/rand"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/zeebo/blake3"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/format"
)

// A Registry keeps the registers of one checkpoint. It is safe for concurrent use.
type Registry struct {
	// store is nil if only the workers have checkpoints. Then nothing vouches for a file that is opened again.
	store env.Store
	// divider, if set, shares out the reading.
	divider env.Divider
	// loads has a *load for each weak pointer to a source.
	loads sync.Map

	// writing is held to change a register in the store.
	writing sync.Mutex
	mu      sync.Mutex
	// unwritten has the registers with notes that the store lacks, which take so many bytes.
	unwritten      []*register
	unwrittenBytes int
}

// NewRegistry accepts nil for either argument.
func NewRegistry(store env.Store, divider env.Divider) *Registry {
	return &Registry{store: store, divider: divider}
}

// A load is what is known of one opening of a file.
type load struct {
	name string
	// current has, as keys, the hashes of the notes that are known to be true of it.
	current sync.Map
}

func (r *Registry) loadOf(source *format.Source) *load {
	key := weak.Make(source)
	l, known := r.loads.LoadOrStore(key, &load{name: rand.Text()})
	if !known {
		runtime.AddCleanup(source, func(key weak.Pointer[format.Source]) { r.loads.Delete(key) }, key)
	}
	return l.(*load)
}

// isFile is false where the source's identity already tells all.
func isFile(source *format.Source) bool { return !source.IsInMemory() && !source.IsVersioned() }

// Registers are those of one program, by node.
type Registers map[int]*register

// Watch changes the fingerprints of a program so that they name only tiles that are up to date.
// The tasks of the nodes that it marks must be noted in the registers.
func (r *Registry) Watch(ctx context.Context, program *messages.Program, sources []*format.Source) (Registers, error) {
	if !slices.ContainsFunc(sources, isFile) {
		return nil, nil
	}
	registers, renamed := Registers{}, make([]bool, len(program.Nodes))
	rename := func(i int, by []byte) {
		sum := blake3.Sum256(slices.Concat(program.Nodes[i].Fingerprint, by))
		program.Nodes[i].Fingerprint, renamed[i] = sum[:], true
	}
	for i, node := range program.Nodes {
		if len(node.Fingerprint) == 0 {
			continue
		}
		g := &register{registry: r, label: "digests for " + node.Label, places: map[int]int{}}
		for _, step := range node.Steps {
			if from := step.GetOp().GetInput().GetFrom(); from != nil && renamed[from.Node] {
				rename(i, program.Nodes[from.Node].Fingerprint)
			}
			if read := step.GetOp().GetFileRead(); read != nil && isFile(sources[read.Source]) {
				g.add(int(read.Source), sources[read.Source])
			}
		}
		if r.store == nil {
			for _, source := range g.sources {
				rename(i, []byte(r.loadOf(source).name))
			}
		} else if len(g.sources) > 0 {
			if err := g.open(ctx, node.Fingerprint); err != nil {
				return nil, err
			}
			rename(i, g.epoch[:])
			registers[i], node.Watched = g, true
		}
	}
	return registers, nil
}

// Flush stores what has been noted. It must come before any tile is stored.
func (r *Registry) Flush() error {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.mu.Lock()
	due := slices.Clone(r.unwritten)
	r.mu.Unlock()
	for _, g := range due {
		if err := g.flush(); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unwritten = slices.DeleteFunc(r.unwritten, func(g *register) bool {
		g.listed = len(g.pending) > 0
		return !g.listed
	})
	return nil
}
