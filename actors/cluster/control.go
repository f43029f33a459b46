package cluster

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
)

// answerLimit is how long the actors may take to answer before the worker counts as unwell.
const answerLimit = 3 * time.Second

var errNoAnswer = errors.New("the worker's actors do not answer")

// ask runs f on the worker's machine.
func ask[T any](w *Worker, f func() T) (answer T, err error) {
	if !w.serving.Load() {
		return answer, errNoAnswer
	}
	answered := make(chan T, 1)
	w.world.Call(machineName, func() { answered <- f() })
	select {
	case answer = <-answered:
		return answer, nil
	case <-w.closed:
	case <-time.After(answerLimit):
	}
	return answer, errNoAnswer
}

func (w *Worker) status() (*messages.WorkerStatus, error) {
	s, err := ask(w, func() *messages.WorkerStatus { return w.actors.Status() })
	if err != nil {
		return nil, err
	}
	s.Checkpoint, s.Spill = w.world.Disks()
	if own := w.transport.own(); own != nil && time.Now().After(own.NotAfter) {
		s.Trouble = "its certificate has expired"
	}
	return s, nil
}

func (w *Worker) serveStatus(ctx context.Context, _ *messages.Nothing) (*messages.WorkerStatus, error) {
	if err := w.transport.checkRevocation(callerOf(ctx).name); err != nil {
		return nil, status.Error(codes.PermissionDenied, err.Error())
	}
	return w.status()
}

func (w *Worker) serveCancel(ctx context.Context, c *messages.Cancellation) (*messages.Nothing, error) {
	from := callerOf(ctx)
	if err := w.transport.checkRevocation(from.name); err != nil {
		return nil, status.Error(codes.PermissionDenied, err.Error())
	}
	switch refusal, err := ask(w, func() error { return w.actors.Cancel(c.Id, from.name, from.operator) }); {
	case errors.Is(refusal, worker.ErrNoSuchJob):
		return nil, status.Error(codes.NotFound, refusal.Error())
	case refusal != nil:
		return nil, status.Error(codes.PermissionDenied, refusal.Error())
	default:
		return &messages.Nothing{}, err
	}
}

// AwaitIdle returns once the worker has had no driver for so long, or it is closed, or ctx ends.
//
// Seam: for the troupe command.
func (w *Worker) AwaitIdle(ctx context.Context, limit time.Duration) {
	const looks = 8
	var computed int64
	for needed := time.Now(); time.Since(needed) < limit; {
		select {
		case <-ctx.Done():
			return
		case <-w.closed:
			return
		case <-time.After(min(limit/looks, time.Second)):
		}
		s, err := w.status()
		if done := s.GetUsage().GetTilesComputed() + s.GetUsage().GetTilesRestored(); err != nil || len(s.Drivers) > 0 || done != computed {
			needed, computed = time.Now(), done
		}
	}
}
