package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/troupe-array/troupe/actors"
)

// A chart's coordinates run from 0 to these, and the browser stretches them.
const chartWidth, chartHeight = 4000, 200

// A chart is curves over the run's time.
type chart struct {
	Title, Detail string
	// Top is the value at the upper edge.
	Top    string
	Curves []curve
	// Limit is how far down the budget lies, if it is drawn.
	Limit int
}

type curve struct {
	Colour int
	Path   string
}

type tick struct {
	Percent float64
	Label   string
}

// ticks marks round times on the axis.
func (t *timeline) ticks() []tick {
	const most = 8
	step := time.Microsecond
	for _, unit := range []time.Duration{time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour} {
		for _, n := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500} {
			if t.end/step >= most && (unit < time.Second || unit == time.Hour || n <= 20) {
				step = time.Duration(n) * unit
			}
		}
	}
	var ticks []tick
	for at := time.Duration(0); at < t.end-t.end/20; at += step {
		ticks = append(ticks, tick{percent(at, t.end), durationText(at)})
	}
	return ticks
}

func (t *timeline) x(at time.Duration) int {
	return int(math.Round(chartWidth * percent(min(at, t.end), t.end) / 100))
}

func y(value, top float64) int { return chartHeight - int(math.Round(chartHeight*min(value/top, 1))) }

// steps is the path of an area that has a value in each slot.
func (t *timeline) steps(values []float64, top float64) string {
	var path strings.Builder
	level := chartHeight
	fmt.Fprintf(&path, "M0 %d", level)
	for i, value := range values {
		if next := y(value, top); next != level {
			level = next
			fmt.Fprintf(&path, "H%dV%d", t.x(time.Duration(i)*t.slotLength()), level)
		}
	}
	fmt.Fprintf(&path, "H%dV%d", chartWidth, chartHeight)
	return path.String()
}

// workersIn is how many workers share a lane.
func (t *timeline) workersIn(lane int) int {
	if lane < laneCount-1 {
		return 1
	}
	return t.workers - lane
}

func (t *timeline) laneName(lane int) string {
	if t.workersIn(lane) > 1 {
		return fmt.Sprintf("workers %d–%d", lane, t.workers-1)
	}
	return fmt.Sprint("worker ", lane)
}

// stack gives, for each colour and slot, the mean number of a worker's threads
// that were busy with that colour or an earlier one.
func (t *timeline) stack(lane int, colours palette) (layers [colourCount + 1][]float64) {
	for c := range layers {
		layers[c] = make([]float64, t.used())
	}
	for i, s := range t.lanes[lane].slots[:t.used()] {
		length := max(min(t.slotLength(), t.end-time.Duration(i)*t.slotLength()), 1)
		for l, d := range s.busy {
			for c := colours.of(l); c < len(layers); c++ {
				layers[c][i] += float64(d) / float64(length) / float64(t.workersIn(lane))
			}
		}
	}
	return layers
}

// workCharts has a chart of each lane's busy threads, all to one scale.
func (t *timeline) workCharts(colours palette) []chart {
	const rounding = 0.01
	stacks, threads := make([][colourCount + 1][]float64, len(t.lanes)), 1.0
	for i := range stacks {
		stacks[i] = t.stack(i, colours)
		threads = max(threads, math.Ceil(slices.Max(stacks[i][colourCount])-rounding))
	}
	charts := make([]chart, len(t.lanes))
	for i, l := range t.lanes {
		c := &charts[i]
		c.Title, c.Top = t.laneName(i), counted(int64(threads), "thread")
		c.Detail = counted(l.tasks, "task") + ", " + durationText(l.spent)
		if l.restored > 0 {
			c.Detail += "; " + countText(l.restored) + " restored"
		}
		for colour, layer := range slices.Backward(stacks[i][:]) {
			if colour == 0 || !slices.Equal(layer, stacks[i][colour-1]) {
				c.Curves = append(c.Curves, curve{colour, t.steps(layer, threads)})
			}
		}
	}
	return charts
}

// memoryCharts has a chart of each lane's memory. They reach the budget, unless that would flatten them.
func (t *timeline) memoryCharts(stats actors.Stats) []chart {
	const headroom, flat = 1.15, 8
	top := max(stats.PeakBytes, 1)
	for _, l := range t.lanes {
		top = max(top, l.peak)
	}
	limit := 0
	if top > stats.Budget/flat {
		top = max(top, stats.Budget)
		limit = y(float64(stats.Budget), headroom*float64(top))
	}
	charts := make([]chart, len(t.lanes))
	for i, l := range t.lanes {
		values, held := make([]float64, t.used()), int64(0)
		for j, s := range l.slots[:t.used()] {
			if s.measured {
				held = s.held
			}
			values[j] = float64(held)
		}
		charts[i] = chart{
			Title: t.laneName(i), Detail: "up to " + sizeText(l.peak), Limit: limit,
			Curves: []curve{{Path: t.steps(values, headroom*float64(top))}},
		}
		if charts[i].Top = sizeText(int64(headroom * float64(top))); limit > 0 {
			charts[i].Top = "budget " + sizeText(stats.Budget)
		}
	}
	return charts
}

// charts has the running total of each counter that has moved.
func (tr *traffic) charts(t *timeline) []chart {
	if len(tr.samples) == 0 {
		return nil
	}
	var charts []chart
	for _, counter := range []struct {
		title string
		of    func(sample) int64
	}{
		{"read", func(s sample) int64 { return s.read }},
		{"sent", func(s sample) int64 { return s.sent }},
		{"spilled", func(s sample) int64 { return s.spilled }},
	} {
		total := counter.of(tr.samples[len(tr.samples)-1])
		if total == 0 {
			continue
		}
		var path strings.Builder
		fmt.Fprintf(&path, "M0 %d", chartHeight)
		for _, s := range tr.samples {
			fmt.Fprintf(&path, "L%d %d", t.x(s.at), y(float64(counter.of(s)), float64(total)))
		}
		fmt.Fprintf(&path, "H%dV%d", chartWidth, chartHeight)
		charts = append(charts, chart{Title: counter.title, Detail: "running total", Top: sizeText(total), Curves: []curve{{Path: path.String()}}})
	}
	return charts
}
