package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	mostTries                = 10
	firstPause, longestPause = 50 * time.Millisecond, 10 * time.Second
	// An attempt that makes no progress for firstPatience is given up, and each stall doubles the next one's patience.
	firstPatience, mostStalls = 5 * time.Second, 5
	// mostRequests bounds those of the whole process.
	mostRequests = 128
)

// ErrStalled is the cause of an attempt that has made no progress for its [Patience].
var ErrStalled = errors.New("the store stopped answering")

// Transient is a failure that another attempt might not meet.
type Transient struct {
	Err error
	// After is the pause that the store asked for.
	After time.Duration
	// Tries, unless it is 0, lowers the limit on attempts.
	Tries int
}

func (t *Transient) Error() string { return t.Err.Error() }
func (t *Transient) Unwrap() error { return t.Err }

// Retry calls try until it ends in anything but a [Transient] failure, or has failed too often.
// Pause waits for at least so long between attempts, or fails.
func Retry(try func() error, pause func(time.Duration) error) error {
	for tries, wait := 1, firstPause; ; tries, wait = tries+1, min(2*wait, longestPause) {
		err := try()
		failure, transient := errors.AsType[*Transient](err)
		if !transient {
			return err
		}
		if tries >= mostTries || failure.Tries > 0 && tries >= failure.Tries {
			return fmt.Errorf("%w (tried %d times)", failure.Err, tries)
		}
		if err := pause(min(max(wait, failure.After), longestPause)); err != nil {
			return err
		}
	}
}

// Sleep waits for a time, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return cancelled{context.Cause(ctx)}
	}
}

// cancelled is the end of a request's context.
type cancelled struct{ error }

func (c cancelled) Unwrap() error { return c.error }

// Sharing runs a read that may wait for another caller's request, and again if only that caller has given up.
func Sharing(ctx context.Context, read func() error) error {
	for {
		err := read()
		if _, ok := errors.AsType[cancelled](err); !ok || ctx.Err() != nil {
			return err
		}
	}
}

type patienceKey struct{}

// Patience is how long the attempt that has the context may go without progress.
func Patience(ctx context.Context) time.Duration {
	patience, _ := ctx.Value(patienceKey{}).(time.Duration)
	return max(patience, firstPatience)
}

var underWay = make(chan struct{}, mostRequests)

// request is [Retry] in real time.
func (l Location) request(ctx context.Context, try func(context.Context) error) error {
	if err := l.checkScope(); err != nil {
		return err
	}
	stalls := 0
	return Retry(func() error {
		select {
		case underWay <- struct{}{}:
		case <-ctx.Done():
			return cancelled{context.Cause(ctx)}
		}
		defer func() { <-underWay }()
		err := try(context.WithValue(ctx, patienceKey{}, firstPatience<<stalls))
		if err != nil && ctx.Err() != nil {
			return cancelled{context.Cause(ctx)}
		}
		if errors.Is(err, ErrStalled) {
			if stalls++; stalls == mostStalls {
				return fmt.Errorf("%w (tried %d times)", ErrStalled, stalls)
			}
		}
		return err
	}, func(d time.Duration) error { return Sleep(ctx, d+rand.N(d/2)) })
}
