package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/plans/dispatch"
)

// A RunError is the failure of a run.
type RunError struct {
	Step dispatch.Step
	// Stderr is the end of what the model wrote to its standard error, the last time that it ran.
	Stderr string
	Err    error
}

// Error is one line, which ends with the model's last words if it is the model that has failed.
func (e *RunError) Error() string {
	text, lines := fmt.Sprintf("%v: %v", e.Step, e.Err), strings.TrimSpace(e.Stderr)
	stopped := errors.Is(e.Err, context.Canceled) || errors.Is(e.Err, context.DeadlineExceeded)
	if lines == "" || stopped || e.Step != dispatch.RunCommand && e.Step != dispatch.LoadOutput {
		return text
	}
	return text + "; it last printed: " + strings.TrimSpace(lines[strings.LastIndexAny(lines, "\r\n")+1:])
}

func (e *RunError) Unwrap() error { return e.Err }
