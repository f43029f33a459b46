package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

var errJobEnded = errors.New("the job has ended")

// A Stream reads and writes one job's files through its driver, over the link and within the credit that tiles have.
// It implements [tiles.Files] and [regions.Recorder], for the job's tasks.
type Stream struct {
	session *session
	job     uint64
	// These belong to the worker's machine.
	pending map[uint64]*fileRequest
	lastID  uint64
	closed  bool
}

// A fileRequest is a shipment whose reply a task waits for.
type fileRequest struct {
	stream  *Stream
	message *messages.FileRequest
	to      *link.Link
	// reply stays nil if the job ends first.
	reply *messages.FileReply
	done  func()
}

// ReadRegion asks for one piece at a time.
func (s *Stream) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	return s.Fetch(context.Background(), source, region, into, 0)
}

// Fetch asks for as many pieces at once as there is room for. It ends with the job.
func (s *Stream) Fetch(_ context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	var requests []*fileRequest
	var places [][]byte
	_ = inPieces(region, into.Bytes(), func(piece tiles.Extent, data []byte) error {
		message := &messages.FileRequest{File: int32(source), Region: regions.Encode(into.DType(), piece, nil)}
		requests, places = append(requests, s.newRequest(message, len(data))), append(places, data)
		return nil
	})
	for batch := range slices.Chunk(requests, max(int(room/regions.MaxBytes), 1)) {
		if err := s.ask(batch...); err != nil {
			return err
		}
		for _, r := range batch {
			if got := len(r.reply.Data); got != len(places[0]) {
				return fmt.Errorf("%w: the driver sent %d bytes for a region of %d", messages.ErrMalformed, got, len(places[0]))
			}
			copy(places[0], r.reply.Data)
			r.reply, places = nil, places[1:]
		}
	}
	return nil
}

// WriteRegion copies the data, since a repeat may still be queued when it returns.
func (s *Stream) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	return inPieces(region, from.Bytes(), func(piece tiles.Extent, data []byte) error {
		return s.ask(s.newRequest(&messages.FileRequest{
			File: int32(target), Write: true, Region: regions.Encode(from.DType(), piece, slices.Clone(data)),
		}, len(data)))
	})
}

// Record returns once the driver's checkpoint has the readings.
func (s *Stream) Record(node int, readings []byte) error {
	return s.ask(s.newRequest(&messages.FileRequest{File: int32(node), Readings: readings}, len(readings)))
}

// inPieces halves a region along its slowest axis, which keeps each piece's bytes together, until the pieces can be sent.
func inPieces(region tiles.Extent, data []byte, visit func(tiles.Extent, []byte) error) error {
	if len(data) <= regions.MaxBytes {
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

func (s *Stream) newRequest(message *messages.FileRequest, size int) *fileRequest {
	message.Credit = link.CreditFor(int64(size))
	return &fileRequest{stream: s, message: message}
}

// ask returns once every request has its reply.
func (s *Stream) ask(requests ...*fileRequest) error {
	w := s.session.worker
	w.env.Await(func(done func()) {
		if s.closed {
			done()
			return
		}
		left := len(requests)
		for _, r := range requests {
			s.lastID++
			r.message.Job, r.message.Id, s.pending[s.lastID] = s.job, s.lastID, r
			r.done = func() {
				if left--; left == 0 {
					done()
				}
			}
			w.system.SendRoot(r)
		}
	})
	for _, r := range requests {
		switch {
		case r.reply == nil:
			return errJobEnded
		case r.reply.Failure != nil:
			return troupe.DecodeFailure(r.reply.Failure)
		}
	}
	return nil
}

// ship takes the request in the worker's turn.
func (r *fileRequest) ship() {
	if !r.stream.closed {
		r.to = r.stream.session.links.ToDriver()
		r.to.Ship(r)
	}
}

func (r *fileRequest) Credit() int64 { return r.message.Credit }
func (r *fileRequest) Drop()         {}

func (r *fileRequest) Send() {
	r.to.Note(&messages.Note{Kind: &messages.Note_FileRequest{FileRequest: r.message}})
	r.to.Flush()
}

func (s *Stream) answer(reply *messages.FileReply) {
	if r := s.pending[reply.Id]; r != nil {
		delete(s.pending, reply.Id)
		r.reply = reply
		r.done()
	}
}

// close is also how a task learns that the driver has died.
func (s *Stream) close() {
	for _, r := range troupe.InOrder(s.pending) {
		r.done()
	}
	s.pending, s.closed = nil, true
}
