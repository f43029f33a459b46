package driver

import (
	"fmt"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

func (d *driver) receive(e *messages.Envelope) {
	if !link.WellFormed(e) || e.Driver.Incarnation != d.incarnation {
		return
	}
	if by := e.Pong.GetCancelledBy(); by != "" {
		d.cancelled = fmt.Errorf("%w by %s", troupe.ErrCancelled, by)
		d.failAll(d.cancelled)
		d.members.Remove(e.From.Address)
	} else if e.Pong != nil {
		if cause := d.members.Hear(e.From, e.Pong); cause != "" {
			for _, j := range troupe.InOrder(d.jobs) {
				d.countPanic(j, troupe.RemoteError(cause, troupe.ErrPanic))
			}
		}
	} else if w := d.members.Find(e.From.Id); w != nil {
		l := w.Link()
		l.Accept(e, func(e *messages.Envelope) { d.open(w, l, e) })
	}
}

// open handles a member's next envelope.
func (d *driver) open(w *membership.Worker, l *link.Link, e *messages.Envelope) {
	if l.Closed() {
		return
	}
	if err := l.Unpack(e, func(t *link.Tile) { d.gather(l, t) }); err != nil {
		d.members.Expel(w, err.Error())
		return
	}
	for _, note := range e.Notes {
		switch n := note.GetKind().(type) {
		case *messages.Note_Progress:
			w.RecordUsage(n.Progress.GetUsage())
			if j := d.jobs[n.Progress.GetJob()]; j != nil {
				d.system.Send(j.pid, report{l.Peer().Id, n.Progress})
			}
		case *messages.Note_FileRequest:
			d.serveFile(l, n.FileRequest)
		case *messages.Note_Timeline:
			d.hearTimeline(w, n.Timeline)
		case *messages.Note_Flushed:
			d.flushing = slices.DeleteFunc(d.flushing, func(other *link.Link) bool { return other == l })
			d.checkFlush()
		}
	}
}

// gather hands a tile to its job. One for a job that has ended is repaid unread, and so
// is a second worker's copy of a tile that is being gathered.
func (d *driver) gather(l *link.Link, t *link.Tile) {
	j := d.jobs[t.Job]
	if j == nil || !j.Graph.Has(t.ID) || j.Graph.Size(t.ID) != t.Size || j.gathering[t.ID] {
		l.Repay(link.CreditFor(t.Size))
		return
	}
	if j.gathering == nil {
		j.gathering = map[tiles.Tile]bool{}
	}
	j.gathering[t.ID] = true
	var err error
	d.env.Do(&env.Work{
		Label: "gather", Bytes: t.Size, Brief: t.Size <= troupe.BriefBytes,
		Run: func() { err = troupe.Safely(func() error { return j.Gather(t.ID, assemble(j.Graph, t)) }) },
		Done: func(env.Span) {
			l.Repay(link.CreditFor(t.Size))
			if delete(j.gathering, t.ID); err != nil {
				d.fail(j, err)
			} else if len(j.gathering) == 0 && d.has(j) {
				d.system.Send(j.pid, review{})
			}
		},
	})
}

// assemble joins the pieces of one of the graph's tiles.
func assemble(g *dag.Graph, t *link.Tile) *tiles.Dense {
	whole := tiles.NewDense(g.Output(t.ID).DType, g.Extent(t.ID).Shape()...)
	t.MoveTo(g.Runs(t.ID, whole.Bytes(), nil))
	return whole
}

// serveFile reads or writes a region for a member that cannot open the file.
func (d *driver) serveFile(l *link.Link, r *messages.FileRequest) {
	j := d.jobs[r.Job]
	if j == nil {
		l.Repay(r.Credit) // an End is on its way
		return
	}
	reply := &messages.FileReply{Job: r.Job, Id: r.Id}
	d.env.Do(&env.Work{
		Label: "stream", Bytes: r.Credit,
		Run: func() {
			err := troupe.Safely(func() (err error) {
				reply.Data, err = regions.Serve(j.Files, r)
				return err
			})
			if err != nil {
				reply.Data, reply.Failure = nil, troupe.EncodeFailure(err)
			}
		},
		Done: func(env.Span) {
			l.Repay(r.Credit)
			l.Note(&messages.Note{Kind: &messages.Note_FileReply{FileReply: reply}})
			l.Flush() // an envelope stays near the size of a frame
		},
	})
}

// hearTimeline sets a member's clock by the quickest of its notes.
func (d *driver) hearTimeline(w *membership.Worker, timeline *messages.Timeline) {
	lag := w.ClockLag(d.env.Now() - time.Duration(timeline.Now))
	for _, t := range timeline.Tasks {
		if j := d.jobs[t.Job]; j != nil && d.config.OnTask != nil && 0 <= t.Node && int(t.Node) < len(j.Graph.Nodes) {
			d.config.OnTask(w.Number(), j.Graph.Describe(t, lag))
		}
	}
}
