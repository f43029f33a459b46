package report

import (
	"bytes"
	_ "embed" // for the page's files
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/tiles/format"
)

const (
	listedLines = 15
	drawnGraphs = 6
	// colourCount is how many of the costliest lines have colours. The rest share the next.
	colourCount = 6
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	style string
)

// A Run is what a recorder cannot see for itself.
type Run struct {
	// Command is the page's title, and Version is troupe's.
	Command, Version string
	// Sources has the text of the Script and of its modules, if the run has any, by the names that places give them.
	Script  string
	Sources map[string]string
	Elapsed time.Duration
	Stats   actors.Stats
	// Failure is why the run ended early, if it did.
	Failure     string
	Interrupted bool
	// Simulated means that the times are the simulator's.
	Simulated bool
	Fallbacks []Fallback
}

// A Fallback counts the calls of one function, at one place, that the Python package left to NumPy or SciPy.
type Fallback struct {
	Function, Place string
	Calls           int
}

// A palette is the lines that have colours, in their order.
type palette []*line

func (p palette) of(l *line) int {
	if i := slices.Index(p, l); i >= 0 {
		return i
	}
	return colourCount
}

// A page is what the template shows.
type page struct {
	Run
	Style                 template.CSS
	Spent                 time.Duration
	Lines                 []lineRow
	MoreLines             int
	FallbackRows          []fallbackRow
	Ticks                 []tick
	Work, Memory, Traffic []chart
	Drawings              []drawing
	MoreDrawings          bool

	colours palette
}

type lineRow struct {
	Name, Source string
	Colour       int
	Spent        time.Duration
	Tasks        int64
}

type fallbackRow struct {
	Name, Source, Function string
	Calls                  int64
}

// Page makes the page for what has been recorded so far.
func (r *Recorder) Page(run Run) ([]byte, error) {
	p, err := r.page(run)
	if err != nil {
		return nil, err
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"size": sizeText, "count": countText, "duration": durationText,
		"timeShare": percent[time.Duration], "sizeShare": percent[int64],
		"short": func(x float64) string { return fmt.Sprintf("%.1f", x) },
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = t.Execute(&html, p)
	return html.Bytes(), err
}

func (r *Recorder) page(run Run) (*page, error) {
	run.Command, run.Failure = format.Redact(run.Command), format.Redact(run.Failure)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timeline.extend(run.Elapsed)
	p := &page{Run: run, Style: template.CSS(style)}
	p.Command, p.Failure, p.Elapsed = clip(p.Command, longestText), clip(p.Failure, 10*longestText), r.timeline.end
	p.list(r.lines.ranked())
	for _, f := range run.Fallbacks {
		l := &line{position: positionOf(f.Place)}
		p.FallbackRows = append(p.FallbackRows, fallbackRow{p.name(l), p.source(l), clip(f.Function, longestText), int64(f.Calls)})
	}
	p.Ticks, p.Work = r.timeline.ticks(), r.timeline.workCharts(p.colours)
	p.Memory, p.Traffic = r.timeline.memoryCharts(run.Stats), r.traffic.charts(&r.timeline)
	observed := slices.DeleteFunc(r.graphs.ranked(), func(g *graph) bool { return g.explained == nil })
	p.MoreDrawings = len(observed) > drawnGraphs
	for _, g := range observed[:min(len(observed), drawnGraphs)] {
		d, err := p.draw(g)
		if err != nil {
			return nil, err
		}
		p.Drawings = append(p.Drawings, d)
	}
	return p, nil
}

// list makes the table of lines, and gives out the colours.
func (p *page) list(ranked []*line) {
	p.colours, p.MoreLines = ranked[:min(len(ranked), colourCount)], max(len(ranked)-listedLines, 0)
	for i, l := range ranked {
		if p.Spent += l.spent; i >= listedLines {
			continue
		}
		p.Lines = append(p.Lines, lineRow{Name: p.name(l), Source: p.source(l), Colour: p.colours.of(l), Spent: l.spent, Tasks: l.tasks})
	}
}

func (p *page) source(l *line) string {
	if source := strings.Split(p.Sources[l.file], "\n"); l.number >= 1 && l.number <= len(source) {
		return clip(format.Redact(strings.TrimSpace(source[l.number-1])), longestText)
	}
	return ""
}

func (p *page) name(l *line) string {
	switch {
	case l.file == "":
		return "troupe"
	case l.number == 0:
		return clip(l.file, longestText)
	case l.file == p.Script:
		return fmt.Sprint("line ", l.number)
	}
	return fmt.Sprintf("%s:%d", clip(l.file, longestText), l.number)
}
