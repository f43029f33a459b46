package troupe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

var errJobEnded = errors.New("the job has ended")

// A Stream reads and writes one job's files through its driver, over the link and within the credit that tiles have.
// It implements [tiles.Files] and [Notary], for the job's tasks.
type Stream struct {
	session *session
	job     uint64
	// These belong to the worker's machine.
	pending map[uint64]*fileErrand
	lastID  uint64
	closed  bool
}

// A fileErrand is a request that a task waits for.
type fileErrand struct {
	stream  *Stream
	request *messages.FileRequest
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
	var errands []*fileErrand
	var places [][]byte
	_ = inPieces(region, into.Bytes(), func(piece tiles.Extent, data []byte) error {
		request := &messages.FileRequest{File: int32(source), Region: EncodeRegion(into.DType(), piece, nil)}
		errands, places = append(errands, s.errand(request, len(data))), append(places, data)
		return nil
	})
	for batch := range slices.Chunk(errands, max(int(room/RegionBytes), 1)) {
		if err := s.ask(batch...); err != nil {
			return err
		}
		for _, e := range batch {
			if got := len(e.reply.Data); got != len(places[0]) {
				return fmt.Errorf("%w: the driver sent %d bytes for a region of %d", messages.ErrMalformed, got, len(places[0]))
			}
			copy(places[0], e.reply.Data)
			e.reply, places = nil, places[1:]
		}
	}
	return nil
}

// WriteRegion copies the data, since a repeat may still be queued when it returns.
func (s *Stream) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	return inPieces(region, from.Bytes(), func(piece tiles.Extent, data []byte) error {
		return s.ask(s.errand(&messages.FileRequest{
			File: int32(target), Write: true, Region: EncodeRegion(from.DType(), piece, slices.Clone(data)),
		}, len(data)))
	})
}

// Note returns once the driver's checkpoint has the readings.
func (s *Stream) Note(node int, readings []byte) error {
	return s.ask(s.errand(&messages.FileRequest{File: int32(node), Readings: readings}, len(readings)))
}

// inPieces halves a region along its slowest axis, which keeps each piece's bytes together, until the pieces can be sent.
func inPieces(region tiles.Extent, data []byte, visit func(tiles.Extent, []byte) error) error {
	if len(data) <= RegionBytes {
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

func (s *Stream) errand(r *messages.FileRequest, size int) *fileErrand {
	r.Postage = postage(int64(size))
	return &fileErrand{stream: s, request: r}
}

// ask returns once every errand has its reply.
func (s *Stream) ask(errands ...*fileErrand) error {
	w := s.session.worker
	w.env.Await(func(done func()) {
		if s.closed {
			done()
			return
		}
		left := len(errands)
		for _, e := range errands {
			s.lastID++
			e.request.Job, e.request.Id, s.pending[s.lastID] = s.job, s.lastID, e
			e.done = func() {
				if left--; left == 0 {
					done()
				}
			}
			w.send(w.root, e)
		}
	})
	for _, e := range errands {
		switch {
		case e.reply == nil:
			return errJobEnded
		case e.reply.Failure != nil:
			return decodeFailure(e.reply.Failure)
		}
	}
	return nil
}

// post takes the errand in the worker's turn.
func (e *fileErrand) post() {
	if s := e.stream.session; !e.stream.closed {
		s.courier.enqueue(&shipment{to: s.link(s.driver), request: e.request})
	}
}

func (s *Stream) answer(reply *messages.FileReply) {
	if e := s.pending[reply.Id]; e != nil {
		delete(s.pending, reply.Id)
		e.reply = reply
		e.done()
	}
}

// close is also how a task learns that the driver has died.
func (s *Stream) close() {
	for _, e := range inOrder(s.pending) {
		e.done()
	}
	s.pending, s.closed = nil, true
}
