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
	"github.com/troupe-array/troupe/cmd/internal/python"
)

const (
	lookInterval = 250 * time.Millisecond
	// A job or a script gets a bar once it has lasted barDelay. Off a terminal it gets a line
	// after lineDelay, and others at intervals that double up to longestSilence.
	barDelay       = time.Second
	lineDelay      = 10 * time.Second
	longestSilence = 5 * time.Minute
	// The time left is judged by the last one to two of these.
	paceWindow = 15 * time.Second
)

// showProgress follows a runtime's jobs until stop is called, if stderr is a console.
// Loop is nil unless the jobs are a script's.
func showProgress(stderr io.Writer, progress func() actors.Progress, stats func() actors.Stats, loop func() python.LoopProgress) (stop func()) {
	c := consoleOf(stderr)
	if c == nil {
		return func() {}
	}
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() {
		defer c.status("", 0)
		var r runProgress
		for ticks := time.Tick(lookInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				r.look(stats().Jobs, progress(), loop, time.Now())
				r.show(c)
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}

// runProgress is what has been seen of the latest job and, if there is a script, of its outermost loop.
type runProgress struct {
	job, loop course
	// whole is the script, or else the job again.
	whole    course
	nextLine time.Duration
}

func (r *runProgress) look(jobs int64, p actors.Progress, loop func() python.LoopProgress, at time.Time) {
	r.job.look(jobs, p.Done, p.Total, at, p.Total == 0)
	r.job.name, r.job.unit = fmt.Sprintf("job %d", jobs), "task"
	if loop == nil {
		r.whole = r.job
	} else {
		l := loop()
		r.loop.look(l.Number, l.Done, l.Total, at, l.Number == 0)
		r.loop.name, r.loop.unit = l.Place, "turn"
		r.whole.look(1, jobs, 0, at, false)
		r.whole.name, r.whole.unit = "the script", "job"
	}
	if r.whole.lasted() == 0 {
		r.nextLine = lineDelay
	}
}

// subject is what says most about the time left.
func (r *runProgress) subject() *course {
	loopMoves := r.loop.latest.done > r.loop.first.done && r.loop.lasted() >= barDelay
	switch {
	case loopMoves && r.job.lasted() < lineDelay:
		return &r.loop
	case r.job.lasted() >= barDelay:
		return &r.job
	}
	return &r.whole
}

func (r *runProgress) show(c *console) {
	switch lasted, subject := r.whole.lasted(), r.subject(); {
	case c.columns != nil && lasted >= barDelay:
		c.status(subject.bar(c.columns()-1, c.colour))
	case c.columns != nil:
		c.status("", 0)
	case lasted >= r.nextLine:
		r.nextLine = lasted + min(lasted, longestSilence)
		c.note("troupe: " + subject.text())
	}
}

// A course is what has been seen of something that is done in units. Its total is 0 if that is not known.
type course struct {
	name, unit    string
	number, total int64
	first, latest sighting
	// The pace is measured from older, which newer will replace.
	older, newer sighting
}

type sighting struct {
	at   time.Time
	done int64
}

func (c *course) look(number, done, total int64, at time.Time, idle bool) {
	now := sighting{at, done}
	if number != c.number || idle || c.first.at.IsZero() || c.total == 0 && total > 0 {
		*c = course{number: number, first: now, older: now, newer: now}
	}
	if c.latest, c.total = now, total; at.Sub(c.newer.at) >= paceWindow && now.done > c.newer.done {
		c.older, c.newer = c.newer, now
	}
}

func (c *course) lasted() time.Duration { return c.latest.at.Sub(c.first.at) }

func (c *course) count(n int64) string {
	if n == 1 {
		return "one " + c.unit
	}
	return humanize.Comma(n) + " " + c.unit + "s"
}

func (c *course) text() string {
	done, soFar := c.latest.done, roughly(c.lasted().Seconds())+" so far"
	switch {
	case c.total == 0 && done == 0:
		return fmt.Sprintf("%s: %s", c.name, soFar)
	case c.total <= 1:
		return fmt.Sprintf("%s: %s, %s", c.name, c.count(max(done, 1)), soFar)
	}
	text := fmt.Sprintf("%s: %d%% of %s", c.name, int(100*float64(done)/float64(c.total)), c.count(c.total))
	recent := done - c.older.done
	if recent <= 0 || done > c.total {
		return text + ", " + soFar
	}
	return text + ", " + roughly(c.latest.at.Sub(c.older.at).Seconds()*float64(c.total-done)/float64(recent)) + " left"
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

// bar is the line on a terminal, which must not wrap. It uses mpb's drawing
// and not its container, which would hold back the script's output until the next frame.
func (c *course) bar(columns int, colour bool) (line string, width int) {
	const widest, narrowest, roomForText = 40, 10, 48
	text := c.text()
	cells := min(widest, columns-max(len(text)+1, roomForText))
	if cells < narrowest || c.total == 0 {
		text = strings.ToValidUTF8(text[:min(len(text), columns)], "")
		return text, len(text)
	}
	style := mpb.BarStyle().Padding(" ")
	if colour {
		cyan := func(s string) string { return "\x1b[36m" + s + "\x1b[0m" }
		style = style.FillerMeta(cyan).TipMeta(cyan)
	}
	var bar strings.Builder
	_ = style.Build().Fill(&bar, decor.Statistics{AvailableWidth: cells, Total: c.total, Current: min(c.latest.done, c.total)}) // a builder cannot fail
	return bar.String() + " " + text, cells + 1 + len(text)
}
