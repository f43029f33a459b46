package plans

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// estimate is what the cost model expects of one node, in bytes.
type estimate struct {
	task, traffic, files float64
	// waits is set if the node's tiles are all made before their readers can start.
	waits bool
}

func estimateOf(s *stage.Stage) estimate {
	needs, tasks := s.Needs(), 1.0
	for axis, length := range s.Domain {
		tasks *= max(float64(length)/float64(s.Tile[axis]), 1)
	}
	return estimate{
		task: needs.Total(), traffic: needs.Inputs * tasks, files: needs.Files * tasks, waits: s.Sweep && !s.Outputs[0].State,
	}
}

// summary is a plan as people and their tools read it.
type summary struct {
	Nodes []nodeSummary `json:"nodes"`
	Tasks int           `json:"tasks"`
	// TrafficBytes counts every tile that a task reads, as if each were on another worker.
	TrafficBytes int64 `json:"traffic_bytes"`
	FileBytes    int64 `json:"file_bytes"`
	// PeakBytes is what one thread would hold with no budget.
	PeakBytes int64 `json:"peak_bytes"`
}

type nodeSummary struct {
	ID           int             `json:"id"`
	Label        string          `json:"label"`
	Kept         bool            `json:"kept"`
	Places       []string        `json:"places"`
	Inputs       []int           `json:"inputs"`
	Files        []string        `json:"files"`
	Domain       []int           `json:"domain"`
	Tile         []int           `json:"tile"`
	Block        []int           `json:"block"`
	Tasks        int             `json:"tasks"`
	Outputs      []outputSummary `json:"outputs"`
	TaskBytes    int64           `json:"task_bytes"`
	TrafficBytes int64           `json:"traffic_bytes"`
	FileBytes    int64           `json:"file_bytes"`
}

type outputSummary struct {
	DType  string `json:"dtype"`
	Shape  []int  `json:"shape"`
	Tile   []int  `json:"tile"`
	Bytes  int64  `json:"bytes"`
	Result bool   `json:"result"`
	Saved  bool   `json:"saved"`
}

func (p *Plan) summary() *summary {
	s := &summary{}
	for id, node := range p.Program.GetNodes() {
		n := p.describe(id, node)
		s.Nodes = append(s.Nodes, n)
		if !n.Kept {
			s.Tasks += n.Tasks
		}
		s.TrafficBytes, s.FileBytes = s.TrafficBytes+n.TrafficBytes, s.FileBytes+n.FileBytes
	}
	for i, ref := range p.Program.GetResults() {
		out := &s.Nodes[ref.GetNode()].Outputs[ref.GetOutput()]
		out.Result, out.Saved = true, p.Deliveries[i] == Finish
	}
	s.PeakBytes = p.peak(s.Nodes)
	return s
}

func (p *Plan) describe(id int, node *messages.Node) nodeSummary {
	n := nodeSummary{ID: id, Label: node.GetLabel(), Kept: node.Kept != nil, Places: []string{}, Inputs: []int{}, Files: []string{}, Block: []int{}}
	n.Domain, n.Tile, n.Tasks = describeGrid(node.GetDomain())
	for _, length := range node.GetBlock() {
		n.Block = append(n.Block, int(length))
	}
	for _, step := range node.GetSteps() {
		if in := step.GetOp().GetInput(); in != nil {
			n.Inputs = appendNew(n.Inputs, int(in.GetFrom().GetNode()))
		} else if step.GetPlace() != "" {
			n.Places = appendNew(n.Places, step.GetPlace())
		}
		if file := step.GetOp().GetFileRead(); file != nil {
			name := cmp.Or(p.Sources[file.GetSource()].Path(), "an array in memory")
			n.Files = appendNew(n.Files, filepath.Base(name))
		}
	}
	for _, out := range node.GetOutputs() {
		dtype := tiles.DType(out.GetDtype())
		o := outputSummary{DType: dtype.String(), Bytes: int64(dtype.Size())}
		o.Shape, o.Tile, _ = describeGrid(out.GetGrid())
		for _, length := range o.Shape {
			o.Bytes *= int64(length)
		}
		n.Outputs = append(n.Outputs, o)
	}
	if id < len(p.estimates) {
		e := p.estimates[id]
		n.TaskBytes, n.TrafficBytes, n.FileBytes = int64(e.task), int64(e.traffic), int64(e.files)
	}
	return n
}

func describeGrid(m *messages.Grid) (shape, tile []int, count int) {
	grid, _ := tiles.GridOf(m) // The planner made it.
	return grid.Shape(), grid.Extent(0).Shape(), grid.Len()
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// peak walks the nodes in order. An array is held whole if it is kept, swept, a result, or read by
// several nodes or several times over. Any other streams to its one reader, a task at a time.
func (p *Plan) peak(nodes []nodeSummary) int64 {
	readers, last := make([]int, len(nodes)), make([]int, len(nodes))
	for _, n := range nodes {
		for _, from := range n.Inputs {
			readers[from], last[from] = readers[from]+1, n.ID
		}
	}
	var held, peak int64
	freed := make([]int64, len(nodes))
	for id, n := range nodes {
		for _, out := range n.Outputs {
			again := readers[id] > 1 || readers[id] == 1 && nodes[last[id]].TrafficBytes > 2*out.Bytes*int64(len(nodes[last[id]].Inputs))
			switch {
			case out.Result || n.Kept:
				held += out.Bytes
			case again || id < len(p.estimates) && p.estimates[id].waits:
				held, freed[last[id]] = held+out.Bytes, freed[last[id]]+out.Bytes
			}
		}
		peak = max(peak, held+n.TaskBytes)
		held -= freed[id]
	}
	return peak
}
