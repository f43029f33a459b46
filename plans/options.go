package plans

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
)

// Options are all that a plan depends on, besides its graph.
//
// Seam: for package actors.
type Options struct {
	// Tile is the size in bytes of the largest tile. At 0 the planner chooses.
	Tile int64
	// Memory is each worker's budget in bytes, if the user gave one, and else 0.
	Memory int64
	// Without names the passes to turn off, or holds "all".
	Without []string
	// Passes run in order, before the planner's own.
	Passes []Pass
	// Fingerprints has every node named by what it computes, so that stored tiles can be reused.
	Fingerprints bool
	// Collect has kept arrays released in time once they are unreachable.
	Collect bool
	// Observe, if set, is shown every plan before it runs.
	Observe func(*Plan)
}

// Pass is a rewrite of the user's own.
type Pass struct {
	// Name is what [Options.Without] knows the pass by.
	Name string
	// Rewrite returns arrays with the same values as a job's results, in their order.
	Rewrite func(results []expr.Array) []expr.Array
}

const (
	constantFolding      = "constant-folding"
	commonSubexpressions = "common-subexpressions"
	oneHotProducts       = "one-hot-products"
	slicePushdown        = "slice-pushdown"
	mapFusion            = "map-fusion"
	reduceFusion         = "reduce-fusion"
	blockFusion          = "block-fusion"
	siblingReductions    = "sibling-reductions"
	autoTiling           = "auto-tiling"
	compiledKernels      = "compiled-kernels"
)

// PassNames lists the planner's own passes, in the order in which they run.
//
// Seam: for package actors.
func PassNames() []string {
	return []string{
		constantFolding, commonSubexpressions, oneHotProducts, slicePushdown, mapFusion, reduceFusion,
		blockFusion, siblingReductions, autoTiling, compiledKernels,
	}
}

func (o *Options) check() error {
	if o.Tile < 0 || o.Memory < 0 {
		return fmt.Errorf("the tile size (%d) and the memory budget (%d) cannot be negative", o.Tile, o.Memory)
	}
	names := append(PassNames(), "all")
	for _, pass := range o.Passes {
		if pass.Name == "" || pass.Rewrite == nil || slices.Contains(names, pass.Name) {
			return fmt.Errorf("pass %q needs a name of its own, and a Rewrite function", pass.Name)
		}
		names = append(names, pass.Name)
	}
	for _, name := range o.Without {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no pass %q; the names are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (o *Options) runs(pass string) bool {
	return !slices.Contains(o.Without, pass) && !slices.Contains(o.Without, "all")
}
