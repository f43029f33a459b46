package report

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// chain is a program whose nodes each read the two before, and have a step for each place.
func chain(nodes int, label string, places ...string) *messages.Program {
	program := &messages.Program{}
	for i := range nodes {
		node := &messages.Node{Label: label, Domain: &messages.Grid{}}
		for from := max(i-2, 0); from < i; from++ {
			input := &messages.Input{From: &messages.Ref{Node: int32(from)}}
			node.Steps = append(node.Steps, &messages.Step{Op: &messages.Op{Kind: &messages.Op_Input{Input: input}}})
		}
		for j, place := range places {
			node.Steps = append(node.Steps, &messages.Step{Place: place, Space: []int64{int64(j + 1)}})
		}
		program.Nodes = append(program.Nodes, node)
	}
	return program
}

func pageOf(t testing.TB, r *Recorder, run Run) *page {
	t.Helper()
	p, err := r.page(run)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLinesShareAFusedNode(t *testing.T) {
	var r Recorder
	r.OnTask(actors.Task{Job: 1, Program: chain(1, "sum", `C:\a.py:1:5`, `C:\a.py:3:1`, `C:\a.py:3:9`, "model.go:3"), End: time.Second})
	got := pageOf(t, &r, Run{Script: `C:\a.py`, Sources: map[string]string{`C:\a.py`: "one\r\ntwo\r\n  three\r\n"}}).Lines
	want := []lineRow{
		{"line 3", "three", 0, 500 * time.Millisecond, 1},
		{"model.go:3", "", 1, 400 * time.Millisecond, 1},
		{"line 1", "one", 2, 100 * time.Millisecond, 1},
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTimelineKeepsItsSumsAsItStretches(t *testing.T) {
	var r Recorder
	program := chain(1, "sum", "job.py:1:1")
	for at := time.Duration(0); at < time.Hour; at += time.Second {
		r.OnTask(actors.Task{Job: 1, Program: program, Start: at, End: at + time.Second})
		if at < time.Hour/2 {
			r.OnTask(actors.Task{Job: 1, Program: program, Start: at, End: at + time.Second})
		}
	}
	threads := r.timeline.stack(0, nil)[colourCount]
	for slot, want := range map[int]float64{0: 2, len(threads)/2 - 1: 2, len(threads)/2 + 1: 1, len(threads) - 1: 1} {
		if math.Abs(threads[slot]-want) > 1e-6 {
			t.Errorf("slot %d of %d has %v busy threads, want %v", slot, len(threads), threads[slot], want)
		}
	}
}

// crowd records many jobs, each with a graph of its own and ten tasks. The last takes longest.
func crowd(r *Recorder, jobs int) {
	var at time.Duration
	for job := 1; job <= jobs; job++ {
		program := chain(3, fmt.Sprint("graph ", job), fmt.Sprintf("job.py:%d:1", job%50+1))
		r.Observe(&plans.Plan{Program: program})
		for task := range 10 {
			length := time.Duration(1+(job*task)%97) * time.Microsecond
			if job == jobs {
				length = time.Millisecond
			}
			r.OnTask(actors.Task{Worker: job * task % 100, Job: job, Node: task % 3, Program: program, Start: at, End: at + length, HeldBytes: int64(length)})
			at += length
			r.traffic.add(at, actors.Stats{BytesSent: int64(at)})
		}
	}
}

func TestLongRunsStaySmall(t *testing.T) {
	const jobs = 3000
	var r Recorder
	crowd(&r, jobs)
	html, err := r.Page(Run{})
	if err != nil || len(html) > 400<<10 {
		t.Errorf("the page has %d bytes (%v)", len(html), err)
	}
	if graphs, samples := len(r.graphs.byKey), len(r.traffic.samples); graphs > keptGraphs || samples > slotCount {
		t.Errorf("%d graphs and %d samples are held", graphs, samples)
	}
	p := pageOf(t, &r, Run{})
	if got, want := p.Drawings[0].Title, fmt.Sprint("graph ", jobs); got != want {
		t.Errorf("the costliest graph is %q, want %q", got, want)
	}
	if got := p.Work[len(p.Work)-1].Title; got != "workers 16–99" {
		t.Errorf("the last lane is %q", got)
	}
}

func BenchmarkMillionTasks(b *testing.B) {
	for b.Loop() {
		var r Recorder
		crowd(&r, 100_000)
		html, err := r.Page(Run{})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(html)), "page-bytes")
	}
}

// recorded runs a loop of three turns on two workers, as line 2 of a script.
func recorded(t *testing.T, script string) (*Recorder, actors.Stats) {
	t.Helper()
	r := &Recorder{}
	rt, err := actors.Start(actors.Config{Workers: 2, Tile: 4096, Memory: 256 << 10, Observe: r.Observe, OnTask: r.OnTask})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	defer r.Watch(rt.Stats)()
	for turn := range 3 {
		x := expr.Arange(tiles.Float64, 0, 10_000, 1).Add(expr.Int(turn + 2))
		if _, err := rt.Glom(t.Context(), x.Sub(x.Mean()).Max().WithPlace(script+":2:1")); err != nil {
			t.Fatal(err)
		}
	}
	return r, rt.Stats()
}

func TestALoopIsOneGraph(t *testing.T) {
	r, stats := recorded(t, "job.py")
	p := pageOf(t, r, Run{Script: "job.py", Stats: stats})
	if len(p.Drawings) != 1 || !strings.Contains(p.Drawings[0].Detail, "3 jobs") || len(p.Drawings[0].Arrows) == 0 {
		t.Errorf("the drawings are %+v", p.Drawings)
	}
	if len(p.Work) != 2 || len(p.Memory) != 2 {
		t.Errorf("%d timelines and %d memory charts, want 2 of each", len(p.Work), len(p.Memory))
	}
}

func TestARunWithoutJobs(t *testing.T) {
	html, err := new(Recorder).Page(Run{Failure: "job.py:1:1: SyntaxError"})
	if err != nil || !strings.Contains(string(html), "SyntaxError") || strings.Contains(string(html), "NaN") {
		t.Errorf("got %v and\n%s", err, html)
	}
}

func TestNoTwoNodesShareACell(t *testing.T) {
	nodes, ids := make([]planNode, drawnNodes), make([]int, drawnNodes)
	for i := range nodes {
		if ids[i] = i; i >= 9 {
			nodes[i].Inputs = []int{i / 9, i / 2}
		}
	}
	cells, seen := arrange(nodes, ids), map[cell]bool{}
	for id, c := range cells {
		for _, from := range nodes[id].Inputs {
			if cells[from].row >= c.row {
				t.Errorf("node %d is not below its input %d", id, from)
			}
		}
		if seen[c] || c.column < 0 || c.column >= columns {
			t.Errorf("node %d is at %v, which is taken or outside", id, c)
		}
		seen[c] = true
	}
}
