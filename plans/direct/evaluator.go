// Package direct evaluates small graphs at once, in the caller, with no program, job or actor.
//
// The meaning of each function stays in package expr. This package finds out what a function does by
// building its graph on stand-ins, and keeps the answer: a [Formula] or a [Reduction] for any shapes,
// or a [Recipe] for given ones. What it takes depends on the graph and its limit alone, so the choice
// between it and tiles is the same on every machine.
//
// Seam: for packages plans and ndarray.
package direct

import (
	"encoding/binary"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

type node = graph.Node

// MaxWork is the most simple operations in one evaluation, which take some tens of milliseconds.
// Longer work is a job, so that it can be cancelled, checkpointed and sent to a cluster.
const MaxWork = 1 << 28

// maxKernels bounds the kernels that an evaluator remembers.
const maxKernels = 4096

// An Evaluator holds kernels and scratch memory. It serves one goroutine at a time.
type Evaluator struct {
	*resident.Machine
	// Limit is the size in bytes of the largest array that it computes.
	Limit int

	codes      map[string]*resident.Code
	reductions map[reductionKey]*resident.Reduction
	key        []byte
	arena      arena
	loans      uint64
}

type reductionKey struct {
	op      string
	element tiles.DType
}

// NewEvaluator makes an evaluator for arrays of up to limit bytes.
func NewEvaluator(team resident.Team, limit int) *Evaluator {
	return &Evaluator{
		Machine: resident.NewMachine(team), Limit: limit,
		codes: map[string]*resident.Code{}, reductions: map[reductionKey]*resident.Reduction{},
	}
}

// compile fails as graph.Fail does.
func (e *Evaluator) compile(code []*messages.Instruction, args, cost int) *resident.Code {
	e.key = append(e.key[:0], byte(args))
	for _, in := range code {
		e.key = append(append(e.key, in.GetOp()...), 0, byte(in.GetDtype()), byte(len(in.GetArgs())))
		e.key = binary.AppendUvarint(e.key, in.GetBits())
		for _, arg := range in.GetArgs() {
			e.key = binary.AppendUvarint(e.key, uint64(arg))
		}
	}
	compiled := e.codes[string(e.key)]
	if compiled == nil {
		var err error
		compiled, err = e.Compile(code, args, cost)
		if graph.Check(err); len(e.codes) == maxKernels {
			clear(e.codes)
		}
		e.codes[string(e.key)] = compiled
	}
	return compiled
}

// reducer is the kernel of a node that reduces. It fails as graph.Fail does.
func (e *Evaluator) reducer(n *node) *resident.Reduction {
	key := reductionKey{n.Op.GetReduce().GetOp(), n.Args[0].DType}
	if e.reductions[key] == nil {
		r, err := e.NewReduction(key.op, resident.DType(key.element))
		graph.Check(err)
		e.reductions[key] = r
	}
	return e.reductions[key]
}

// An arena lends memory for intermediate values. What was taken last is given back first.
type arena struct {
	chunks [][]byte
	arenaMark
}

type arenaMark struct{ chunk, used int }

func (a *arena) take(size int) []byte {
	const line, smallest = 64, 64 << 10
	length := (size + line - 1) / line * line
	if a.chunk < len(a.chunks) && a.used > 0 && a.used+length > len(a.chunks[a.chunk]) {
		a.arenaMark = arenaMark{chunk: a.chunk + 1}
	}
	if a.chunk == len(a.chunks) {
		a.chunks = append(a.chunks, nil)
	}
	if length > len(a.chunks[a.chunk]) {
		a.chunks[a.chunk] = resident.Allocate(max(length+length/4, smallest))
	}
	a.used += length
	return a.chunks[a.chunk][a.used-length:][:size:size]
}
