package format

import (
	"errors"
	"sync"
)

var (
	errCommitted = errors.New("the output is already committed")
	errAborted   = errors.New("the output was aborted")
)

// ending publishes or discards an output, once, when no write is in progress.
type ending struct {
	publish func() error // cleans up after itself, whatever the outcome
	discard func()

	use   sync.RWMutex
	ended error
}

func (e *ending) while(write func() error) error {
	e.use.RLock()
	defer e.use.RUnlock()
	if e.ended != nil {
		return e.ended
	}
	return write()
}

func (e *ending) commit() error {
	e.use.Lock()
	defer e.use.Unlock()
	if e.ended == nil {
		if e.ended = e.publish(); e.ended == nil {
			e.ended = errCommitted
		}
	}
	if errors.Is(e.ended, errCommitted) {
		return nil
	}
	return e.ended
}

func (e *ending) abort() {
	e.use.Lock()
	defer e.use.Unlock()
	if e.ended == nil {
		e.ended = errAborted
		e.discard()
	}
}
