package dataflow

import (
	"strconv"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// want asks a peer for a tile. If the peer has gone, a new attempt is on its way.
func (a *attempt) want(owner *messages.Member, t tiles.Tile, of dag.Part, reader int) {
	if a.session.Links.IsCut(owner.Id) {
		return
	}
	l := a.session.Links.To(owner)
	w := l.LastNote().GetWant()
	if w.GetAttempt() != a.number {
		w = &messages.Want{Job: a.id, Attempt: a.number}
		l.Note(&messages.Note{Kind: &messages.Note_Want{Want: w}})
	}
	w.Nodes, w.Outputs = append(w.Nodes, int32(t.Node)), append(w.Outputs, int32(t.Output))
	w.Indices, w.Readers = append(w.Indices, int64(t.Index)), append(w.Readers, int32(reader))
	w.Parts = append(w.Parts, dag.EncodePart(of))
}

// toDriver is the reader of a gathered tile.
const toDriver = -1

// A result of one tile, up to loneBytes, is copied to the caller sooner than another thread would begin on it.
const loneBytes = 1 << 20

// A shipment is a tile on its way out of a worker. It holds a reference to the buffer until that is copied.
type shipment struct {
	attempt *attempt
	to      *link.Link
	tile    tiles.Tile
	part    dag.Part
	buffer  *memory.Buffer
	reader  int
}

// gather sends a tile of a result to the driver.
func (a *attempt) gather(s *shipment) {
	direct := a.program.Gather
	if direct == nil {
		s.to = a.session.Links.ToDriver()
		a.ship(s)
		return
	}
	a.worker.Memory.Retain(s.buffer)
	s.copyOut(func(d *tiles.Dense) error { return direct(s.tile, d) }, func() error { return nil })
}

func (a *attempt) ship(s *shipment) {
	if !s.to.Closed() {
		a.worker.Memory.Retain(s.buffer)
		s.to.Ship(s)
	}
}

func (s *shipment) size() int64   { return s.attempt.graph.PartSize(s.tile, s.part) }
func (s *shipment) Credit() int64 { return link.CreditFor(s.size()) }
func (s *shipment) Drop()         { s.attempt.worker.Memory.Release(s.buffer) }

func (s *shipment) Send() {
	g, copied := s.attempt.graph, s.to.NewTile(s.attempt.id, s.tile, s.size())
	s.copyOut(func(d *tiles.Dense) error {
		copied.CopyFrom(g.Runs(s.tile, d.Bytes(), s.part))
		return nil
	}, func() error {
		at, reader := g.Extent(s.tile), "driver"
		if s.part != nil {
			copied.Attempt, at = s.attempt.number, *s.part
		}
		if s.reader != toDriver {
			reader = strconv.Itoa(s.reader)
		}
		byPrompt := 0 <= s.reader && s.reader < len(g.Nodes) && g.Nodes[s.reader].IsCollective()
		return s.to.Pack(copied, reader, g.Output(s.tile).DType, at.Shape(), byPrompt)
	})
}

// copyOut lends the tile to read, and then calls sent.
func (s *shipment) copyOut(read func(*tiles.Dense) error, sent func() error) {
	a := s.attempt
	inline := s.size() <= troupe.BriefBytes || s.size() <= loneBytes && s.to == nil && a.graph.Nodes[s.tile.Node].Tasks == 1
	op := &scheduler.Op{Group: a.group, Work: env.Work{Label: "send"}, Inputs: []*memory.Buffer{s.buffer}, Inline: inline}
	op.Run = func() error { return read(a.graph.View(s.tile, s.buffer.Bytes())) }
	op.Done = func() {
		a.worker.Memory.Release(s.buffer)
		if op.Err == nil {
			op.Err = sent()
		}
		if op.Err != nil {
			a.abortAt(s.tile.Node, op.Err)
			if s.to != nil {
				s.to.Refund(s.Credit())
			}
		} else if s.reader == toDriver {
			a.tell(s.tile.Node, shipped{s.tile.Index})
		}
	}
	a.worker.Scheduler.Submit(op)
}

// Receive moves a peer's tile into the budget, and only then repays its credit.
// It reports false, and does nothing, if nobody waits for the tile any more.
func (j *Job) Receive(from *link.Link, t *link.Tile) bool {
	a := j.latest
	of, awaited := a.awaits(t)
	if !awaited {
		return false
	}
	op := &scheduler.Op{Group: a.group, Work: env.Work{Label: "receive"}, Sizes: []int64{j.graph.Size(t.ID)}, Inline: t.Size <= troupe.BriefBytes}
	op.Run = func() error {
		t.MoveTo(j.graph.Runs(t.ID, op.Outputs[0].Bytes(), of))
		return nil
	}
	op.Done = func() {
		from.Repay(link.CreditFor(t.Size))
		if op.Err != nil {
			a.abortAt(t.ID.Node, op.Err)
		} else if !a.stopped {
			e := j.hold(t.ID, op.Outputs[0], false)
			e.partial = e.partial || of != nil && e.buffer == op.Outputs[0]
			a.tell(t.ID.Node, fetched{e})
		}
	}
	j.worker.Scheduler.Submit(op)
	return true
}

// awaits reports whether a tile serves a want of the attempt's, and which part of the whole it is.
func (a *attempt) awaits(t *link.Tile) (of dag.Part, ok bool) {
	if a.stopped || !a.graph.Has(t.ID) || a.nodes[t.ID.Node] == nil {
		return nil, false
	}
	f := a.nodes[t.ID.Node].fetching[a.graph.Number(t.ID)]
	if f == nil || t.Attempt != 0 && t.Attempt != a.number {
		return nil, false
	}
	if t.Attempt != 0 {
		of = f.part
	}
	return of, t.Size == a.graph.PartSize(t.ID, of)
}
