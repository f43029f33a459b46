package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/troupe-array/troupe/actors"
)

const (
	lookInterval = 250 * time.Millisecond
	// A job gets a bar once it has lasted barDelay. Off a terminal it gets a line
	// after lineDelay, and others at intervals that double up to longestSilence.
	barDelay       = time.Second
	lineDelay      = 10 * time.Second
	longestSilence = 5 * time.Minute
	// The time left is judged by the last one to two of these.
	paceWindow = 15 * time.Second
)

// showProgress follows a runtime's jobs until stop is called, if stderr is a console.
func showProgress(stderr io.Writer, progress func() actors.Progress, stats func() actors.Stats) (stop func()) {
	c := consoleOf(stderr)
	if c == nil {
		return func() {}
	}
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() {
		defer c.status("", 0)
		var job jobProgress
		for ticks := time.Tick(lookInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				job.look(stats().Jobs, progress(), time.Now())
				job.show(c)
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}

// jobProgress is what has been seen of the latest job.
type jobProgress struct {
	number, total int64
	first, latest sighting
	// The pace is measured from older, which newer will replace.
	older, newer sighting
	nextLine     time.Duration
}

type sighting struct {
	at   time.Time
	done int64
}

func (j *jobProgress) look(number int64, p actors.Progress, at time.Time) {
	now := sighting{at, p.Done}
	if number != j.number || p.Total != j.total || p.Total == 0 {
		*j = jobProgress{number: number, total: p.Total, first: now, older: now, newer: now, nextLine: lineDelay}
	}
	if j.latest = now; at.Sub(j.newer.at) >= paceWindow && now.done > j.newer.done {
		j.older, j.newer = j.newer, now
	}
}

func (j *jobProgress) show(c *console) {
	switch lasted := j.latest.at.Sub(j.first.at); {
	case c.columns != nil && lasted >= barDelay:
		c.status(j.bar(c.columns()-1, c.colour))
	case c.columns != nil:
		c.status("", 0)
	case lasted >= j.nextLine:
		j.nextLine = lasted + min(lasted, longestSilence)
		c.note(fmt.Sprintf("troupe: job %d: %s", j.number, j.text()))
	}
}

func (j *jobProgress) text() string {
	text := fmt.Sprintf("%d%% of %s tasks", int(100*float64(j.latest.done)/float64(j.total)), humanize.Comma(j.total))
	if j.total == 1 {
		text = "one task"
	}
	recent := j.latest.done - j.older.done
	if recent <= 0 {
		return fmt.Sprintf("%s, %s so far", text, roughly(j.latest.at.Sub(j.first.at).Seconds()))
	}
	left := j.latest.at.Sub(j.older.at).Seconds() * float64(j.total-j.latest.done) / float64(recent)
	return fmt.Sprintf("%s, %s left", text, roughly(left))
}

func roughly(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch s := int64(seconds) + 1; {
	case seconds >= 2*day:
		return fmt.Sprintf("%.0f days", seconds/day)
	case s >= hour:
		return fmt.Sprintf("%dh%02dm", s/hour, s%hour/minute)
	case s >= minute:
		return fmt.Sprintf("%dm%02ds", s/minute, s%minute)
	default:
		return fmt.Sprintf("%ds", s)
	}
}

// bar is the job's line on a terminal, which must not wrap. It uses mpb's drawing
// and not its container, which would hold back the script's output until the next frame.
func (j *jobProgress) bar(columns int, colour bool) (line string, width int) {
	const widest, narrowest, roomForText = 40, 10, 48
	text := fmt.Sprintf("job %d: %s", j.number, j.text())
	cells := min(widest, columns-max(len(text)+1, roomForText))
	if cells < narrowest {
		text = text[:min(len(text), columns)]
		return text, len(text)
	}
	style := mpb.BarStyle().Padding(" ")
	if colour {
		cyan := func(s string) string { return "\x1b[36m" + s + "\x1b[0m" }
		style = style.FillerMeta(cyan).TipMeta(cyan)
	}
	var bar strings.Builder
	_ = style.Build().Fill(&bar, decor.Statistics{AvailableWidth: cells, Total: j.total, Current: j.latest.done}) // a builder cannot fail
	return bar.String() + " " + text, cells + 1 + len(text)
}
