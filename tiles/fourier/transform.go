package fourier

import (
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A Kind says what a transform of n points takes and gives.
type Kind int

// The kinds. Half of a spectrum is its first n/2 + 1 points.
const (
	Forward Kind = iota
	Inverse
	RealToWhole
	RealToHalf
	HalfToReal
)

// IsInverse reports whether the exponent is positive.
func (k Kind) IsInverse() bool { return k == Inverse || k == HalfToReal }

// Lengths are those of a line before and after a transform of n points.
func (k Kind) Lengths(n int) (in, out int) {
	switch k {
	case RealToHalf:
		return n, n/2 + 1
	case HalfToReal:
		return n/2 + 1, n
	}
	return n, n
}

// parts counts those of an element before and after.
func (k Kind) parts() (in, out int) {
	switch k {
	case RealToWhole, RealToHalf:
		return 1, 2
	case HalfToReal:
		return 2, 1
	}
	return 2, 2
}

// A Transform can be run by several threads at once.
type Transform struct {
	Kind Kind
	N    int
	// Part is float32 or float64.
	Part nd.DType
	// Scale multiplies the result.
	Scale float64
	// Abreast is how many lines the whole array has side by side, and Columns means that their elements alternate.
	// These choose the method, so the bits do not depend on how many lines one run is given.
	Abreast int
	Columns bool
}

// Lines are some lines of an array. Offset, the Step along one and the distance to the Next are in elements.
type Lines struct {
	Data               []byte
	Offset, Step, Next int
}

// isPaired reports whether real numbers go through a transform of half the length, as the parts of complex ones.
func (t *Transform) isPaired(batched bool) bool {
	return t.N%2 == 0 && (t.Kind > RealToWhole || t.Kind == RealToWhole && !batched)
}

// isBatched reports whether whole lines go through panels.
func (t *Transform) isBatched() bool {
	const foldable, longestRow, longestColumn = 64, 2048, 8192
	n, longest := t.N, longestRow
	if t.isPaired(true) {
		n /= 2
	}
	if t.Columns {
		longest = longestColumn
	}
	return n < foldable || t.Abreast >= 32/t.Part.Size() && n <= longest && IsSmooth(n)
}

// A Plan is a transform with its tables.
type Plan struct {
	Transform
	*tables
	kernels *kernels
}

// tables depend on the length of the complex transform. Either the ladder or the line is set.
type tables struct {
	ladder *ladder
	line   line
	// untangling has -i times the first roots of twice that length. The roots have the rest.
	untangling []byte
	roots      *Roots
}

// untangledAtOnce is the length of a line's table for untangling.
const untangledAtOnce = 1024

type tablesKey struct {
	flavour
	n               int
	batched, paired bool
}

// recent keeps tables for the next call, up to about 32 MB.
var recent struct {
	sync.Mutex
	tables map[tablesKey]*tables
	bytes  int
}

// Plan finds or makes the tables.
func (t Transform) Plan() *Plan {
	key := tablesKey{flavour: flavour{t.Part, isa.Current()}, n: t.N, batched: t.isBatched()}
	if key.paired = t.isPaired(key.batched); key.paired {
		key.n /= 2
	}
	p := &Plan{Transform: t, kernels: kernelsFor(key.flavour)}
	recent.Lock()
	defer recent.Unlock()
	if p.tables = recent.tables[key]; p.tables == nil {
		p.tables = p.kernels.newTables(key)
		size := 64 * min(key.n, 1<<14)
		if !IsSmooth(key.n) {
			size += 64 * key.n
		}
		if recent.bytes += size; recent.tables == nil || recent.bytes > 32<<20 {
			recent.tables, recent.bytes = map[tablesKey]*tables{}, size
		}
		recent.tables[key] = p.tables
	}
	return p
}

func (k *kernels) newTables(key tablesKey) *tables {
	t, pairs := new(tables), key.n/2+1
	if key.batched {
		t.ladder = k.newLadder(key.n)
	} else {
		t.line, pairs = k.newLine(key.n), min(pairs, untangledAtOnce)
	}
	if key.paired {
		t.roots = NewRoots(2 * key.n)
		t.untangling = k.table(pairs, func(i int) complex128 { return root(2*i+key.n, 4*key.n) })
	}
	return t
}

// Run transforms so many lines, at least one. In and out do not overlap, and the scratch has ScratchBytes.
func (p *Plan) Run(out, in Lines, count int, scratch []byte, divide Divide) {
	inParts, outParts := p.Kind.parts()
	inLength, outLength := p.Kind.Lengths(p.N)
	to, from := p.located(out, outParts, outLength, count), p.located(in, inParts, inLength, count)
	switch width := p.kernels.width; {
	case p.ladder == nil:
		for i := range count {
			p.runLine(to.after(i), from.after(i), scratch, divide)
		}
	case divide.isWorth(count * p.N):
		divide(groups(count, width), groups(sharedPoints, width*p.N), func(lo, hi int) {
			p.runBatch(to.after(lo*width), from.after(lo*width), min(hi*width, count)-lo*width)
		})
	default:
		p.runBatch(to, from, count)
	}
}

// located panics, as indexing would, if the lines reach outside their data.
func (p *Plan) located(l Lines, parts, length, count int) lines {
	size := parts * p.kernels.size
	along, across := (length-1)*l.Step, (count-1)*l.Next
	_ = l.Data[(l.Offset+min(along, 0)+min(across, 0))*size]
	_ = l.Data[(l.Offset+max(along, 0)+max(across, 0)+1)*size-1]
	return lines{pointerTo(l.Data[l.Offset*size:]), l.Step * size, l.Next * size, parts}
}
