package ndarray

import (
	"context"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/resident"
)

// An Engine evaluates lazy arrays, as an actors.Runtime does.
type Engine interface {
	Direct() direct.Terms
	Settle(ctx context.Context, named []expr.Array, wanted ...expr.Array) ([]*tiles.Dense, error)
	Anticipate(ctx context.Context, named []expr.Array, coming ...expr.Array) error
	Resolve(ctx context.Context, a expr.Array) (expr.Array, error)
	ForceAll(ctx context.Context, arrays ...expr.Array) ([]expr.Array, error)
	Write(ctx context.Context, targets []*format.Target, arrays []expr.Array) error
}

// A Host is the front end that runs a user's program.
type Host interface {
	// Context is asked for before each wait.
	Context() context.Context
	// Place is where the program is, such as "job.py:3:7".
	Place() string
	// Named visits the arrays that the program's variables name.
	Named(visit func(*Array))
	// Logged visits those at the end of each of its lists, from the last, for as long as visit wants more.
	Logged(visit func(*Array) (more bool))
}

// A Space holds the arrays of one program. It serves one goroutine at a time.
type Space struct {
	// Unchecked leaves errors in lazy arrays' values to their jobs, for a program that is only planned.
	Unchecked bool
	// Deferring has calls compute nothing lazy of their own accord: neither to check it, nor because it is often used.
	Deferring bool
	// Hurried also leaves arrays that have grown deep to [Space.CatchUp], and overdue is set once it has.
	Hurried, overdue bool

	engine    Engine
	host      Host
	terms     direct.Terms
	evaluator *direct.Evaluator

	pools
	ledger
	pendings []*buffer
	// patched is a lazy buffer whose next value will differ in only a few elements.
	patched *buffer
	// scopes and keys have one for each depth of calls.
	scopes []*scope
	keys   []*Key
	depth  int
	// reads counts the uses of resident memory, and so tells the time.
	reads, serial, gathers int

	casts, outputs        [dtypes]*Function
	add, multiply, choose *Function
	sum, lowest, highest  *Reduction
	scratch
}

// dtypes is more than any dtype's number.
const dtypes = 64

// scratch is what an operation needs while its kernel runs. It is filled only once all operands are ready.
type scratch struct {
	views    [maxFused + 1]resident.View
	pointers [maxFused]*resident.View
	numbers  [maxFused + 1]resident.Bits
	operands [maxFused]Value
	reducing resident.Reducing
	ints     [4][maxRank]int
	picking  selection
}

const maxRank = 64

// NewSpace makes a space whose large arrays an engine evaluates.
func NewSpace(engine Engine, host Host) *Space {
	terms := engine.Direct()
	s := &Space{engine: engine, host: host, terms: terms, evaluator: direct.NewEvaluator(terms.Team, terms.Small), scopes: []*scope{{}}}
	s.add, s.multiply = s.Ufunc("add"), s.Ufunc("multiply")
	s.sum, s.lowest, s.highest = s.Reduction("sum"), s.Reduction("min"), s.Reduction("max")
	s.choose = s.Function(func(x []expr.Array) expr.Array { return expr.Where(x[0], x[1], x[2]) })
	for i := range s.pointers {
		s.pointers[i] = &s.views[i]
	}
	return s
}

// Enter begins one call of the program's. The expressions of resident arrays last until its [Space.Leave].
// It fails if arrays cannot spill, and must be left even then.
func (s *Space) Enter() {
	if s.depth++; s.depth == len(s.scopes) || s.held > s.terms.Memory || s.unforgotten >= forgetBytes {
		s.prepareScope()
	}
}

func (s *Space) prepareScope() {
	if s.depth == len(s.scopes) {
		s.scopes = append(s.scopes, &scope{})
	}
	s.forget()
	s.relieve(s.terms.Memory)
}

// forgetBytes is how much memory may be taken before scratch lets go of arrays that the program may have dropped.
const forgetBytes = 1 << 20

// forget clears the scratch, which no operation may be using.
func (s *Space) forget() {
	s.evaluator.Forget()
	clear(s.views[:])
	clear(s.operands[:])
	s.picking.forget()
	s.unforgotten = 0
}

// Leave ends the call.
func (s *Space) Leave() {
	if sc := s.scopes[s.depth]; sc.used {
		s.end(sc)
	}
	s.depth--
}

// limit is the size of the largest array that work on a may read or write, and still be done at once.
func (s *Space) limit(a *Array) int {
	if bytes := a.buffer.bytes(); bytes > s.terms.Small && !a.buffer.isLazy() {
		return min(bytes, s.terms.Reach)
	}
	return s.terms.Small
}
