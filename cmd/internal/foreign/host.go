// Package foreign runs the functions, sources and targets whose bodies are in a Python process, the host.
//
// The host started this process, and left it a channel of two pipes. A task sends a request and waits on its
// own thread, which so lends its processor to the host. Tiles that lie in package shared's memory cross as
// offsets, and all others follow their message.
package foreign

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/tiles"
)

// leastShared is the size from which it is quicker to map a tile than to send it.
const leastShared = 64 << 10

var errGone = errors.New("the Python process that runs functions has ended")

// A message is a length of four bytes, a header of that length in JSON, and the bytes that the header announces.

// request is followed by its code, and then by each argument that has no offset.
type request struct {
	ID uint64 `json:"id"`
	// Key names the body. Forget drops one use of it, and has no reply.
	Key    string `json:"key"`
	Forget bool   `json:"forget,omitempty"`
	Code   int    `json:"code,omitempty"`
	Args   []part `json:"args,omitempty"`
	Out    *part  `json:"out,omitempty"`
}

// part is a region of an array.
type part struct {
	DType  string `json:"dtype"`
	Lo     []int  `json:"lo"`
	Hi     []int  `json:"hi"`
	Offset *int64 `json:"offset,omitempty"`

	data []byte
}

func partOf(region tiles.Extent, d *tiles.Dense) part {
	p := part{DType: d.DType().String(), Lo: append([]int{}, region.Lo...), Hi: append([]int{}, region.Hi...), data: d.Bytes()}
	if offset, found := shared.Locate(p.data); found && len(p.data) >= leastShared {
		p.Offset = &offset
	}
	return p
}

// reply is followed by the result, if all went well and that has no offset.
type reply struct {
	ID    uint64 `json:"id"`
	Error string `json:"error"`
	// Unknown means that the host needs the body's code.
	Unknown bool `json:"unknown"`
}

// A Host is the process at the other end of the channel. It is safe for concurrent use.
type Host struct {
	// version is the host's Python, whose code no other can run.
	version string

	sending  sync.Mutex
	requests *bufio.Writer

	mu      sync.Mutex
	last    uint64
	waiting map[uint64]*waiter

	gone chan struct{}
	exit atomic.Pointer[func()]
}

type waiter struct {
	out   *part
	reply reply
	done  chan struct{}
}

func newHost(version string, requests io.Writer, replies io.Reader) *Host {
	h := &Host{version: version, requests: bufio.NewWriter(requests), waiting: map[uint64]*waiter{}, gone: make(chan struct{})}
	go func() {
		for buffered := bufio.NewReader(replies); h.receive(buffered) == nil; {
		}
		if exit := h.exit.Load(); exit != nil {
			(*exit)()
		}
		close(h.gone)
	}()
	return h
}

// WhenGone has exit called once the host has ended, before any task hears of that.
func (h *Host) WhenGone(exit func()) { h.exit.Store(&exit) }

func (h *Host) receive(replies io.Reader) error {
	var length uint32
	if err := binary.Read(replies, binary.LittleEndian, &length); err != nil {
		return err
	}
	header, err := io.ReadAll(io.LimitReader(replies, int64(length)))
	var r reply
	if err = errors.Join(err, json.Unmarshal(header, &r)); err != nil {
		return err
	}
	h.mu.Lock()
	w := h.waiting[r.ID]
	delete(h.waiting, r.ID)
	h.mu.Unlock()
	if w == nil {
		return fmt.Errorf("no request %d is waiting", r.ID)
	}
	if w.reply = r; r.Error == "" && !r.Unknown && w.out != nil && w.out.Offset == nil {
		if _, err := io.ReadFull(replies, w.out.data); err != nil {
			return err
		}
	}
	close(w.done)
	return nil
}

func (h *Host) send(r request, code []byte) error {
	r.Code = len(code)
	header, err := json.Marshal(r)
	if err != nil {
		return err
	}
	h.sending.Lock()
	defer h.sending.Unlock()
	pieces := [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header, code}
	for _, arg := range r.Args {
		if arg.Offset == nil {
			pieces = append(pieces, arg.data)
		}
	}
	for _, piece := range pieces {
		_, _ = h.requests.Write(piece) // Flush has the error
	}
	return h.requests.Flush()
}

// exchange cannot be cancelled, since the host uses the task's memory until it replies.
func (h *Host) exchange(r request, code []byte) (reply, error) {
	w := &waiter{out: r.Out, done: make(chan struct{})}
	h.mu.Lock()
	h.last++
	r.ID, h.waiting[h.last] = h.last, w
	h.mu.Unlock()
	_ = h.send(r, code) // if that fails, the host has gone
	select {
	case <-w.done:
		return w.reply, nil
	case <-h.gone:
		return reply{}, errGone
	}
}

// run has the host run a body, and sends its code only if it must.
func (h *Host) run(r request, code []byte) error {
	answer, err := h.exchange(r, nil)
	if err == nil && answer.Unknown && len(code) > 0 {
		answer, err = h.exchange(r, code)
	}
	switch {
	case err != nil:
		return err
	case answer.Unknown:
		return errors.New("this Python process does not have the function, and its code was not sent")
	case answer.Error != "":
		return errors.New(answer.Error)
	}
	return nil
}

// forget may wait for the pipe, so it leaves the collector's goroutine at once.
func (h *Host) forget(key string) { go func() { _ = h.send(request{Key: key, Forget: true}, nil) }() }
