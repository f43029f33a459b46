package dispatcher

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/actors/internal/dispatcher/lifecycle"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// stages has each step's stage, and its words for the user.
var stages = map[dispatch.Step]struct {
	stage dispatch.Stage
	text  string
}{
	dispatch.ValidateConfig:      {dispatch.StageInitial, ""},
	dispatch.ValidateModelConfig: {dispatch.StageValidate, "checking the configuration"},
	dispatch.MakeFileMap:         {dispatch.StageValidate, ""},
	dispatch.MakeFlags:           {dispatch.StageValidate, ""},
	dispatch.MakeCommand:         {dispatch.StageValidate, ""},
	dispatch.Preprocess:          {dispatch.StagePreprocess, ""},
	dispatch.SaveInput:           {dispatch.StageSave, ""},
	dispatch.RunCommand:          {dispatch.StageRun, "running the model"},
	dispatch.LoadOutput:          {dispatch.StageLoad, ""},
	dispatch.Postprocess:         {dispatch.StagePostprocess, ""},
}

// A reporter gives a run's reports to the user, one at a time.
type reporter struct {
	mu       sync.Mutex
	progress func(dispatch.Report)
	stage    dispatch.Stage
	// The present step takes its stage from one share to another.
	from, to float64
}

func (r *reporter) begin(o lifecycle.Order, windows int) {
	part, parts, text := 0, 1, stages[o.Step].text
	switch stages[o.Step].stage {
	case dispatch.StageValidate:
		part, parts = int(o.Step-dispatch.ValidateModelConfig), int(dispatch.Preprocess-dispatch.ValidateModelConfig)
	case dispatch.StageSave, dispatch.StageRun, dispatch.StageLoad:
		if part, parts = o.Window, windows; text != "" && windows > 1 {
			text += fmt.Sprintf(" on window %d of %d", o.Window+1, windows)
		}
	}
	r.mu.Lock()
	r.stage, r.from, r.to = stages[o.Step].stage, float64(part)/float64(parts), float64(part+1)/float64(parts)
	r.mu.Unlock()
	r.operation(0, text)
}

func (r *reporter) end() { r.operation(1, "") }

func (r *reporter) operation(done float64, text string) { r.report(done, done, text) }

// report takes the shares of the step and of its present operation that are done.
func (r *reporter) report(step, operation float64, text string) {
	r.send(step, dispatch.Report{OperationDone: min(max(operation, 0), 1), Text: text})
}

func (r *reporter) send(step float64, report dispatch.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progress == nil {
		return
	}
	report.Stage, report.StageDone = r.stage, min(r.from+(r.to-r.from)*max(step, 0), r.to)
	r.progress(report)
}

// silence drops what a backend's goroutines report after the run has ended.
func (r *reporter) silence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = nil
}

const (
	// maxLineBytes cuts a line that never ends, and maxTailBytes is how much of a stream an error carries.
	maxLineBytes = 16 << 10
	maxTailBytes = 64 << 10
)

// lines reports each line of one of a model's streams. A carriage return ends
// a line too, since that is how progress bars are drawn.
type lines struct {
	reporter *reporter

	mu          sync.Mutex
	line, last  []byte
	afterReturn bool
}

// Write may be called from a backend's own goroutine, where a panic of the user's callback would end the process.
func (l *lines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last = append(l.last, data...); len(l.last) > 2*maxTailBytes {
		l.last = bytes.Clone(l.last[len(l.last)-maxTailBytes:])
	}
	return len(data), troupe.Safely(func() error {
		for _, b := range data {
			ends := b == '\n' || b == '\r'
			if !ends {
				l.line = append(l.line, b)
			}
			if ends && len(l.line) > 0 || b == '\n' && !l.afterReturn || len(l.line) == maxLineBytes {
				l.emit()
			}
			l.afterReturn = b == '\r'
		}
		return nil
	})
}

func (l *lines) emit() {
	text := strings.ToValidUTF8(string(l.line), "\ufffd")
	l.line = l.line[:0]
	l.reporter.send(0, dispatch.Report{Text: text, Printed: true})
}

func (l *lines) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.line) > 0 {
		l.emit()
	}
}

func (l *lines) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = nil
}

func (l *lines) tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.ToValidUTF8(string(l.last[max(len(l.last)-maxTailBytes, 0):]), "\ufffd")
}
