package troupe

import (
	"strconv"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// linkCredit bounds the tiles in transit to one peer, and twice as much those to all; a larger tile goes
// alone. They are copies on the heap, beside the budget, so that no worker's memory ever waits for
// another's. A large budget affords a longer pipeline, which stalls less.
func (c *courier) linkCredit() int64 {
	const least, most = 8 << 20, 32 << 20
	return min(max(c.session.worker.config.Memory/256, least), most)
}

// toDriver is the reader of a gathered tile.
const toDriver = -1

// A shipment is a tile on its way out of a worker, or else a request for a part of a file.
type shipment struct {
	share   *share
	to      *link
	tile    tiles.Tile
	part    part
	cell    *cell
	reader  int
	request *messages.FileRequest
}

// A courier moves tiles between a session's cells and its links.
type courier struct {
	session *session
	// waiting has the shipments that lack credit, by member, and turns those members.
	waiting map[uint32]*queue.Queue[*shipment]
	turns   queue.Queue[*link]
	lent    int64
}

// gather sends a tile of a result to the driver.
func (c *courier) gather(sh *shipment) {
	direct := sh.share.Gather
	if direct == nil {
		sh.to = c.session.link(c.session.driver)
		c.ship(sh)
		return
	}
	c.session.worker.ledger.retain(sh.cell)
	c.copyOut(sh, func(d *tiles.Dense) error { return direct(sh.tile, d) }, func() error { return nil })
}

func (c *courier) ship(sh *shipment) {
	if !sh.to.closed {
		c.session.worker.ledger.retain(sh.cell)
		c.enqueue(sh)
	}
}

func (c *courier) enqueue(sh *shipment) {
	line := c.waiting[sh.to.peer.Id]
	if line == nil {
		line = &queue.Queue[*shipment]{}
		c.waiting[sh.to.peer.Id] = line
		c.turns.Push(sh.to)
	}
	line.Push(sh)
	c.dispatch()
}

// dispatch serves the links in turn, while there is credit.
func (c *courier) dispatch() {
	for blocked := 0; blocked < c.turns.Len() && c.lent < 2*c.linkCredit(); {
		l := c.turns.Pop()
		line := c.waiting[l.peer.Id]
		if line == nil {
			continue
		}
		if blocked++; l.lent < c.linkCredit() {
			blocked = 0
			c.send(line.Pop())
		}
		if line.Len() > 0 {
			c.turns.Push(l)
		} else {
			delete(c.waiting, l.peer.Id)
		}
	}
}

func (sh *shipment) postage() int64 { return postage(sh.share.Plan.partSize(sh.tile, sh.part)) }

func (c *courier) send(sh *shipment) {
	if sh.request != nil {
		c.lend(sh.to, sh.request.Postage)
		sh.to.note(&messages.Note{Kind: &messages.Note_FileRequest{FileRequest: sh.request}})
		sh.to.seal()
		return
	}
	c.lend(sh.to, sh.postage())
	plan := sh.share.Plan
	p := &parcel{job: sh.share.id, tile: sh.tile, size: plan.partSize(sh.tile, sh.part)}
	c.copyOut(sh, func(d *tiles.Dense) error {
		p.copyFrom(plan.runs(sh.tile, d.Bytes(), sh.part), c.session.payloads)
		return nil
	}, func() error {
		at, reader := plan.extent(sh.tile), "driver"
		if sh.part != nil {
			p.attempt, at = sh.share.attempt, *sh.part
		}
		if sh.reader != toDriver {
			reader = strconv.Itoa(sh.reader)
		}
		byPrompt := 0 <= sh.reader && sh.reader < len(plan.nodes) && plan.nodes[sh.reader].isCollective()
		return sh.to.pack(p, reader, plan.output(sh.tile).dtype, at.Shape(), byPrompt)
	})
}

// copyOut lends a shipment's tile to read, and then calls sent. It gives up the shipment's ref.
func (c *courier) copyOut(sh *shipment, read func(*tiles.Dense) error, sent func() error) {
	w, s := c.session.worker, sh.share
	op := &operation{share: s, work: env.Work{Label: "send"}, inputs: []*cell{sh.cell}, inline: s.Plan.partSize(sh.tile, sh.part) <= briefBytes}
	op.run = func() error { return read(s.Plan.view(sh.tile, sh.cell.data)) }
	op.done = func() {
		w.ledger.release(sh.cell)
		if op.err == nil {
			op.err = sent()
		}
		if op.err != nil {
			s.abortAt(sh.tile.Node, op.err)
			if sh.to != nil {
				c.repaid(sh.to, sh.postage())
			}
		} else if sh.reader == toDriver {
			s.tell(sh.tile.Node, shipped{sh.tile.Index})
		}
	}
	w.admission.submit(op)
}

func (c *courier) lend(l *link, bytes int64) {
	if !l.closed {
		l.lent += bytes
		c.lent += bytes
	}
}

func (c *courier) repaid(l *link, bytes int64) {
	if bytes > 0 {
		c.lend(l, -bytes)
		c.dispatch()
	}
}

// forget writes off a link that has been cut.
func (c *courier) forget(l *link) {
	c.lent -= l.lent
	for line := c.waiting[l.peer.Id]; line != nil && line.Len() > 0; {
		if sh := line.Pop(); sh.cell != nil {
			c.session.worker.ledger.release(sh.cell)
		}
	}
	delete(c.waiting, l.peer.Id)
	c.dispatch()
}

// arrive moves a peer's tile into the budget, and only then repays its credit.
// One that nobody waits for any more is repaid unread.
func (c *courier) arrive(from *link, p *parcel) {
	h := c.session.jobs[p.job]
	of, awaited := part(nil), h != nil && h.Plan.has(p.tile)
	if awaited {
		of, awaited = h.share.awaits(p)
	}
	if !awaited {
		from.repay(postage(p.size))
		return
	}
	s := h.share
	op := &operation{share: s, work: env.Work{Label: "receive"}, sizes: []int64{s.Plan.size(p.tile)}, inline: p.size <= briefBytes}
	op.run = func() error {
		p.copyTo(s.Plan.runs(p.tile, op.outputs[0].data, of))
		for _, piece := range p.pieces {
			c.session.payloads.Return(piece)
		}
		return nil
	}
	op.done = func() {
		from.repay(postage(p.size))
		if op.err != nil {
			s.abortAt(p.tile.Node, op.err)
		} else if !s.stopped {
			e := s.hold(p.tile, op.outputs[0], false)
			e.partial = e.partial || of != nil && e.cell == op.outputs[0]
			s.tell(p.tile.Node, fetched{e})
		}
	}
	c.session.worker.admission.submit(op)
}

// awaits reports whether a parcel serves a want of the share's, and which part of its tile it is.
func (s *share) awaits(p *parcel) (of part, ok bool) {
	n := s.nodes[p.tile.Node]
	if s.stopped || n == nil {
		return nil, false
	}
	f := n.fetching[s.Plan.number(p.tile)]
	if f == nil || p.attempt != 0 && p.attempt != s.attempt {
		return nil, false
	}
	if p.attempt != 0 {
		of = f.part
	}
	return of, p.size == s.Plan.partSize(p.tile, of)
}
