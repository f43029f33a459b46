package actors

import (
	"fmt"
	"sync"
)

// calls counts a runtime's callers, to bound them and to wait for them.
type calls struct {
	mu            sync.Mutex
	active, limit int
	refusing      bool
	// drained is closed once calls are refused and none is active.
	drained chan struct{}
}

func (c *calls) enter() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.refusing:
		return ErrClosed
	case c.active == c.limit:
		return fmt.Errorf("%w: %d are under way; try again later, or raise Config.MaxJobs", ErrBusy, c.limit)
	}
	c.active++
	return nil
}

func (c *calls) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active--; c.refusing && c.active == 0 {
		close(c.drained)
	}
}

func (c *calls) refuse() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.refusing && c.active == 0 {
		close(c.drained)
	}
	c.refusing = true
}
