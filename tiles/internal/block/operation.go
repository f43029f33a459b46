package block

import (
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/messages"
)

// operation is what a step computes. It is shared by all threads.
type operation interface {
	// start prepares one machine to run step i.
	start(m *machine, i int) runner
	storage(s *step) storage
}

// runner runs one step on one machine.
type runner struct {
	// begin, if set, runs once for each task, while the regions are the whole task's.
	begin func() error
	block func() error
}

// storage is where a step's value lies, at worst.
type storage int

const (
	// direct is in a tile, or in memory that the step keeps for the task.
	direct storage = iota
	// borrowed is in an argument's memory.
	borrowed
	// buffered is in a buffer of the arena's.
	buffered
)

// computed is the storage of a step that can write its value anywhere.
func computed(s *step) storage {
	if s.sink != nil && s.readers == 0 {
		return direct
	}
	return buffered
}

// needsWork is an operation that uses scratch memory while it runs.
type needsWork interface {
	workBytes(p *Program, s *step, at *region) int
}

// needsTaskMemory is an operation that keeps scratch memory from block to block.
type needsTaskMemory interface {
	taskBytes(p *Program, s *step) int
}

func (p *Program) bind(s *step) (operation, error) {
	switch op := s.def.GetOp().GetKind().(type) {
	case *messages.Op_Input:
		return p.bindInput(s, op.Input)
	case *messages.Op_Literal:
		return bindLiteral(s, op.Literal)
	case *messages.Op_FileRead:
		return &fileRead{source: int(op.FileRead.GetSource()), step: s}, nil
	case *messages.Op_FileWrite:
		return &fileWrite{target: int(op.FileWrite.GetTarget())}, p.checkOperands(s, 1)
	case *messages.Op_Map:
		return p.bindMap(s, op.Map)
	case *messages.Op_View:
		return view{}, p.checkOperands(s, 1)
	case *messages.Op_Merge:
		return p.bindMerge(s, op.Merge)
	case *messages.Op_Assemble:
		return assemble{}, nil
	case *messages.Op_Reduce:
		return p.bindReduce(s, op.Reduce)
	case *messages.Op_Contract:
		if op.Contract.GetSelection() {
			return p.bindSelection(s)
		}
		return p.bindContract(s)
	case *messages.Op_Call:
		return p.bindCall(s, op.Call)
	}
	return nil, errors.New("this version of troupe does not know its operation")
}

// checkOperands checks that a step has count reads, each of single elements that exist.
// The assembly kernels trust the views that are made from them.
func (p *Program) checkOperands(s *step, count int) error {
	if len(s.reads) != count {
		return fmt.Errorf("it has %d arguments, not %d", len(s.reads), count)
	}
	whole := Box{Lo: make([]int, len(s.space)), Hi: s.space}
	if whole.size() == 0 {
		return nil
	}
	for _, read := range s.reads {
		if read.fetched {
			return errors.New("only a function can fetch")
		}
		for axis, span := range read.spans {
			lo, hi := span.reach(whole)
			single := span.hi == span.lo+1 && span.divisor <= 1 && span.modulus == 0 && span.chunk == 0
			if !single || lo < 0 || hi > p.steps[read.step].shape[axis] {
				return fmt.Errorf("it reads outside axis %d of step %d", axis, read.step)
			}
		}
	}
	return nil
}
