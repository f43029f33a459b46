package cluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// askAgainAfter paces the repeats of a request that the network may have lost.
const askAgainAfter = time.Second

var errJobEnded = errors.New("the job has ended")

// streams matches drivers' replies to the tasks that wait for them.
type streams struct {
	transport *transport
	lastID    atomic.Uint64

	mu      sync.Mutex
	waiting map[uint64]chan *messages.FileReply
}

func (s *streams) open(t *transport) {
	s.transport, s.waiting = t, map[uint64]chan *messages.FileReply{}
	s.lastID.Store(rand.Uint64()) // a reply may be meant for the last process at this address
}

func (s *streams) expect() (id uint64, reply <-chan *messages.FileReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id = s.lastID.Add(1)
	s.waiting[id] = make(chan *messages.FileReply, 1)
	return id, s.waiting[id]
}

// withdraw returns nil if nobody waits for the reply.
func (s *streams) withdraw(id uint64) chan<- *messages.FileReply {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.waiting, id)
	return s.waiting[id]
}

func (s *streams) answer(reply *messages.FileReply) {
	if waiter := s.withdraw(reply.Id); waiter != nil {
		waiter <- reply
	}
}

func (s *streams) to(driver, self *messages.Member, job uint64) *stream {
	return &stream{streams: s, driver: driver, self: self, job: job, ended: make(chan struct{})}
}

// A stream reads and writes one job's files through its driver. It implements [tiles.Files].
type stream struct {
	*streams
	driver, self *messages.Member
	job          uint64
	// ended is closed with the job, which is also how a task learns that the driver has died.
	ended chan struct{}
}

func (s *stream) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	return inPieces(region, into.Bytes(), func(piece tiles.Extent, data []byte) error {
		got, err := s.ask(&messages.FileRequest{File: int32(source), Region: troupe.EncodeRegion(into.DType(), piece, nil)})
		if err == nil && len(got) != len(data) {
			err = fmt.Errorf("%w: the driver sent %d bytes for a region of %d", messages.ErrMalformed, len(got), len(data))
		}
		copy(data, got)
		return err
	})
}

// WriteRegion copies the data, since a repeat may still be queued when it returns.
func (s *stream) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	return inPieces(region, from.Bytes(), func(piece tiles.Extent, data []byte) error {
		_, err := s.ask(&messages.FileRequest{
			File: int32(target), Write: true, Region: troupe.EncodeRegion(from.DType(), piece, slices.Clone(data)),
		})
		return err
	})
}

// inPieces halves a region along its slowest axis, which keeps each piece's bytes together, until the pieces can be sent.
func inPieces(region tiles.Extent, data []byte, visit func(tiles.Extent, []byte) error) error {
	if len(data) <= troupe.RegionBytes {
		return visit(region, data)
	}
	shape := region.Shape()
	axis := slices.IndexFunc(shape, func(length int) bool { return length > 1 })
	half := shape[axis] / 2
	first, second := tiles.Extent{Lo: region.Lo, Hi: slices.Clone(region.Hi)}, tiles.Extent{Lo: slices.Clone(region.Lo), Hi: region.Hi}
	first.Hi[axis], second.Lo[axis] = region.Lo[axis]+half, region.Lo[axis]+half
	cut := len(data) / shape[axis] * half
	if err := inPieces(first, data[:cut], visit); err != nil {
		return err
	}
	return inPieces(second, data[cut:], visit)
}

func (s *stream) ask(r *messages.FileRequest) ([]byte, error) {
	id, replied := s.expect()
	defer s.withdraw(id)
	r.Id, r.Job = id, s.job
	e := &messages.Envelope{Version: troupe.ProtocolVersion, Driver: s.driver, From: s.self, To: s.driver, FileRequest: r}
	for {
		s.transport.send(s.driver.Address, e)
		select {
		case reply := <-replied:
			if reply.Error != "" {
				return nil, errors.New(reply.Error)
			}
			return reply.Data, nil
		case <-s.ended:
			return nil, errJobEnded
		case <-time.After(askAgainAfter):
		}
	}
}
