package cluster

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
)

// A loader makes jobs out of what drivers send.
type loader struct {
	// root is nil if the worker opens no files.
	root *dataRoot
	// last is compiled already, for a prepared job's next run.
	last *program
	// instructionSets are those that the worker offers.
	instructionSets []string
}

func (l *loader) open(dataRoot string, urls []string) (err error) {
	if dataRoot != "" || len(urls) > 0 {
		l.root, err = openDataRoot(dataRoot, urls)
	}
	return err
}

// load runs in the worker's turn, so it waits for nothing. Files are opened by the tasks that need them.
func (l *loader) load(b *messages.Begin, stream *worker.Stream) (*worker.Loaded, error) {
	if err := l.checkBegin(b); err != nil {
		return nil, err
	}
	if l.last == nil || l.last.Program != b.Program {
		if isNewer(b.Program.ProtoReflect()) {
			return nil, errors.New("the job uses what only a later build of troupe knows")
		}
		compiled, err := compile(b.Program, b.Manifest.InstructionSet)
		if err != nil {
			return nil, err
		}
		l.last = compiled
	}
	graph, err := dag.New(b.Program, l.last.outline, b.Results)
	if err != nil {
		return nil, err
	}
	files, err := newFiles(b.Manifest, l.root, stream)
	if err != nil {
		return nil, err
	}
	graph.ExpectWaits(files.mayWait)
	return &worker.Loaded{Program: dataflow.Program{Graph: graph, Files: files, Run: l.last.run}, Close: files.close}, nil
}

// checkBegin refuses what would make the worker's actor panic, at the cost of every driver's tiles.
func (l *loader) checkBegin(b *messages.Begin) error {
	unlisted := func(n *messages.Node) bool { return n.Kept != nil && (*n.Kept < 0 || int(*n.Kept) >= len(b.Kept)) }
	if b.Program == nil || len(b.Slots) == 0 || slices.ContainsFunc(b.Program.Nodes, unlisted) ||
		!slices.Contains(l.instructionSets, b.Manifest.GetInstructionSet()) {
		return fmt.Errorf("%w: a job lacks its program, slots, kept arrays or instruction set", messages.ErrMalformed)
	}
	return nil
}

// isNewer reports whether a message has a field that this build would ignore, and so give other bits.
func isNewer(m protoreflect.Message) (newer bool) {
	newer = len(m.GetUnknown()) > 0
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := range value.List().Len() {
				newer = newer || isNewer(value.List().Get(i).Message())
			}
		default:
			newer = newer || isNewer(value.Message())
		}
		return !newer
	})
	return newer
}
