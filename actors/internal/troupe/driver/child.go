package driver

import (
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// A Child is an actor of another package that a driver supervises. Call its methods on the driver's machine.
type Child struct {
	// Produce makes the actor, again after each panic.
	Produce actor.Producer
	// Abandon is called once the child has been stopped for panicking too often.
	Abandon func(cause error)

	driver *driver
	pid    *actor.PID
	panics int
}

// Adopt starts a child.
func (p *Process) Adopt(c *Child) { p.tell(c) }

// Tell sends the child a message, which is dropped if it has stopped.
func (c *Child) Tell(message any) { c.driver.system.Send(c.pid, message) }

// After calls f once d has passed.
func (c *Child) After(d time.Duration, f func()) { c.driver.env.After(d, f) }

// Stop ends the child.
func (c *Child) Stop() {
	c.driver.children = slices.DeleteFunc(c.driver.children, func(other *Child) bool { return other == c })
	c.driver.system.Stop(c.pid)
}

func (d *driver) adopt(ctx actor.Context, c *Child) {
	d.children = append(d.children, c)
	c.driver, c.pid = d, ctx.Spawn(d.system.Props(c.Produce))
}

func (d *driver) superviseChild(supervisor actor.Supervisor, pid *actor.PID, cause error) {
	i := slices.IndexFunc(d.children, func(c *Child) bool { return c.pid.Equal(pid) })
	if i < 0 {
		return
	}
	c := d.children[i]
	if c.panics++; c.panics < panicLimit {
		supervisor.RestartChildren(pid)
		return
	}
	c.Stop()
	c.Abandon(cause)
}
