// Package function holds troupe's own named tile functions: every operation that
// is not elementwise code, a view, a reduction or a matrix product.
//
// A function computes one region of its value from the regions of its arguments
// that its step's spans name. It keeps nothing between blocks.
package function

import (
	"fmt"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Array describes a whole array.
type Array struct {
	DType nd.DType
	Shape []int
}

// Spec is one use of a function.
type Spec struct {
	Call *messages.Call
	Out  Array
	Args []Array
}

// check refuses a call with fewer arguments or integers than its function reads.
func (s Spec) check(args, ints int) error {
	if len(s.Args) < args || len(s.Call.GetInts()) < ints {
		return fmt.Errorf("function %q takes %d arguments and %d integers, not %d and %d",
			s.Call.GetName(), args, ints, len(s.Args), len(s.Call.GetInts()))
	}
	return nil
}

// param is one of the call's integers.
func (s Spec) param(i int) int { return int(s.Call.GetInts()[i]) }

// Block is one region's work.
type Block struct {
	// Out is packed, not empty and not zeroed. At is where it begins in the whole value.
	Out nd.View
	At  []int
	// Args may have any strides, and may be empty where a span was clipped away.
	Args   []nd.View
	ArgsAt [][]int
	// Pieces cover the first argument's region if the function is piecewise. Its view in Args then has only a shape.
	Pieces []Piece
	// Scratch is as long as the function asked for, and aligned to 64 bytes.
	Scratch []byte
	// Divide, unless nil, lets idle threads help, as order.Team describes.
	Divide func(items, grain int, run func(lo, hi int))
	// Fetch reads any region of a fetched argument, whose view in Args is empty. If it
	// fails, Run returns its error, and runs again once the missing tiles are at hand.
	Fetch func(arg int, lo, hi []int) (nd.View, error)

	product *product
}

// Piece is a part of an array, which begins at At. The pieces of a region form a grid, and may reach beyond it.
type Piece struct {
	View nd.View
	At   []int
}

// Func is a function bound to one use. Several threads may run it at once.
type Func struct {
	Run func(b *Block) error
	// Scratch, if set, gives the bytes that Run needs. It sees only the block's shapes and origins.
	Scratch func(b *Block) int
	// Piecewise has the first argument passed as the tiles that hold it, with no copy.
	Piecewise bool
}

var binders = map[string]func(Spec) (Func, error){
	"argsort":      bindArgSort,
	"attend":       bindAttend,
	"expand":       bindExpand,
	"settle":       bindSettle,
	"bin":          bindBin,
	"binomial":     byRejection(binomialVariate),
	"bucket_sizes": bindBucketSizes,
	"buckets":      bindBuckets,
	"cache":        bindCache,
	"census":       bindCensus,
	"check_index":  bindCheckIndex,
	"cholesky":     bindFactoring,
	"compress":     bindCompress,
	"count_keys":   bindCountKeys,
	"det":          bindFactoring,
	"draw":         bindDraw,
	"draw_check":   bindDrawCheck,
	"draw_marks":   bindDrawMarks,
	"eig":          bindFactoring,
	"eigh":         bindFactoring,
	"envelope":     bindEnvelope,
	"experts":      bindExperts,
	"filter":       bindFilter,
	"fourier":      bindFourier,
	"from_keys":    bindFromKeys,
	"gamma":        byRejection(gammaVariate),
	"gather":       bindGather,
	"gcd":          pointwise(2, gcd),
	"in_set":       bindInSet,
	"integers":     bindIntegers,
	"interp":       bindInterp,
	"iota":         bindIota,
	"keys":         bindKeys,
	"label":        bindLabel,
	"label_links":  bindLinks,
	"linear":       bindLinear,
	"lookup":       bindLookup,
	"maxpool":      bindMaxPool,
	"merge":        bindMerge,
	"nonzero":      bindNonzero,
	"norm":         bindNorm,
	"normal":       bindNormal,
	"pack":         bindPack,
	"pick_keys":    bindPickKeys,
	"pack_bits":    bindPackBits,
	"poisson":      byRejection(poissonVariate),
	"polyphase":    bindPolyphase,
	"probe":        bindProbe,
	"put":          bindPut,
	"qr_q":         bindFactoring,
	"qr_r":         bindFactoring,
	"recursion":    bindRecursion,
	"relabel":      bindRelabel,
	"require":      bindRequire,
	"roots":        bindRoots,
	"scan":         bindScan,
	"scatter":      bindScatter,
	"search":       bindSearch,
	"segments":     bindSegments,
	"select":       bindSelect,
	"set":          bindSet,
	"slide":        bindSlide,
	"slots":        bindSlots,
	"solve":        bindFactoring,
	"sort":         bindSort,
	"sort_run":     bindSortRun,
	"spline":       bindSpline,
	"stencil":      bindStencil,
	"svd":          bindFactoring,
	"take_rows":    bindTakeRows,
	"merge_rows":   bindMergeRows,
	"uniform":      bindUniform,
	"unpack":       bindUnpack,
	"unpack_bits":  bindUnpackBits,

	"start_states":  onStates(2, nil, startStates),
	"run_states":    onStates(3, sizeOfStates, runStates),
	"finish_states": onStates(1, sizeOfStates, finishStates),

	"special_betainc":    onBeta(beta.chanceBelow),
	"special_betaincinv": onBeta(beta.quantile),
	"special_erfinv":     pointwise(1, erfinv),
	"special_gamma":      pointwise(1, gamma),
	"special_gammaincc":  pointwise(2, upperGamma),
	"special_ndtri":      pointwise(1, normalQuantile),
}

// Bind prepares the function that spec names.
func Bind(spec Spec) (Func, error) {
	bind, ok := binders[spec.Call.GetName()]
	if !ok {
		return Func{}, fmt.Errorf("this version of troupe has no function %q", spec.Call.GetName())
	}
	return bind(spec)
}

func bindIota(Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		out, first := nd.As[int64](b.Out.Bytes()), int64(b.At[0])
		for i := range out {
			out[i] = first + int64(i)
		}
		return nil
	}}, nil
}
