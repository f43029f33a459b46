package sim

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors/env"
)

// A machine's tracks in a trace.
const (
	actorTrack = iota
	faultTrack
	diskTrack
	firstThreadTrack
)

// A trace hashes the events of a run, and may write them in the Trace Event Format.
type trace struct {
	hash    *xxh3.Hasher
	scratch []byte
	// out keeps its first error until it is flushed.
	out     *bufio.Writer
	written int
}

// A traceEvent has its times in microseconds.
type traceEvent struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Time     float64        `json:"ts"`
	Duration float64        `json:"dur,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

func newTrace(out io.Writer) *trace {
	t := &trace{hash: xxh3.New()}
	if out != nil {
		t.out = bufio.NewWriter(out)
		fmt.Fprint(t.out, `{"traceEvents": [`)
	}
	return t
}

func (t *trace) absorb(at time.Duration, machine int, subject, object string) {
	b := binary.AppendVarint(binary.AppendVarint(t.scratch[:0], int64(at)), int64(machine))
	t.scratch = append(append(b, subject...), object...)
	_, _ = t.hash.Write(t.scratch) // it cannot fail
}

func (t *trace) write(at time.Duration, machine int, e traceEvent) {
	e.Process, e.Time = machine-driver+1, microseconds(at)
	text, _ := json.Marshal(e) // it has only strings and finite numbers
	if t.written++; t.written > 1 {
		fmt.Fprint(t.out, ",")
	}
	fmt.Fprintf(t.out, "\n%s", text)
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (t *trace) name(machine, threads int) {
	if t.out == nil {
		return
	}
	t.write(0, machine, traceEvent{Phase: "M", Name: "process_name", Args: map[string]any{"name": machineName(machine)}})
	names := []string{actorTrack: "actors", faultTrack: "faults", diskTrack: "copies and disk"}
	for thread := range threads {
		names = append(names, fmt.Sprint("thread ", thread))
	}
	for track, name := range names {
		t.write(0, machine, traceEvent{Phase: "M", Name: "thread_name", Track: track, Args: map[string]any{"name": name}})
	}
}

func (t *trace) instant(at time.Duration, machine int, subject, object string) {
	if t.absorb(at, machine, subject, object); t.out != nil {
		t.write(at, machine, traceEvent{Phase: "i", Name: subject + ": " + object, Track: actorTrack})
	}
}

func (t *trace) span(s env.Span, machine, track int, label string) {
	if t.absorb(s.End, machine, label, ""); t.out != nil {
		t.write(s.Start, machine, traceEvent{Phase: "X", Name: label, Track: track, Duration: max(microseconds(s.Elapsed()), 0.001)})
	}
}

func (t *trace) memory(at time.Duration, machine int, bytes int64) {
	if t.out != nil {
		t.write(at, machine, traceEvent{Phase: "C", Name: "memory", Args: map[string]any{"bytes": bytes}})
	}
}

func (t *trace) close() error {
	if t.out == nil {
		return nil
	}
	fmt.Fprint(t.out, "\n]}\n")
	if err := t.out.Flush(); err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}
