package plans

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/tiles"
)

// Explain describes a plan from [Planner.Plan] or [Options.Observe]: its fused nodes, their grids,
// and the traffic and memory to expect. The format is "text", "dot" or "json".
func (p *Plan) Explain(w io.Writer, format string) error {
	var text strings.Builder
	switch s := p.summary(); format {
	case "text":
		s.writeText(&text)
	case "dot":
		s.writeDOT(&text)
	case "json":
		return json.NewEncoder(w).Encode(s)
	default:
		return fmt.Errorf("%w: a plan is explained as text, dot or json, not %q", tiles.ErrValue, format)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s *summary) writeText(w *strings.Builder) {
	for _, n := range s.Nodes {
		fmt.Fprintf(w, "node %d: %s\n", n.ID, n.Label)
		field := func(name, value string) {
			if value != "" {
				fmt.Fprintf(w, "  %-8s %s\n", name, value)
			}
		}
		field("from", strings.Join(n.Places, ", "))
		field("reads", n.reads())
		if !n.Kept {
			field("tasks", n.tasks())
		}
		for _, out := range n.Outputs {
			field("gives", out.String())
		}
		if !n.Kept {
			field("memory", size(n.TaskBytes)+" a task")
		}
	}
	fmt.Fprintf(w, "nodes: %d, tasks: %d; reads %s from files; traffic at most %s; peak memory about %s\n",
		len(s.Nodes), s.Tasks, size(s.FileBytes), size(s.TrafficBytes), size(s.PeakBytes))
}

func (s *summary) writeDOT(w *strings.Builder) {
	w.WriteString("digraph plan {\n  node [shape=box];\n")
	fmt.Fprintf(w, "  label=%s;\n", dotString("traffic at most "+size(s.TrafficBytes), "peak memory about "+size(s.PeakBytes)))
	for _, n := range s.Nodes {
		lines := []string{n.Label, n.tasks()}
		for _, out := range n.Outputs {
			lines = append(lines, out.String())
		}
		fmt.Fprintf(w, "  n%d [label=%s];\n", n.ID, dotString(lines...))
		for _, from := range n.Inputs {
			fmt.Fprintf(w, "  n%d -> n%d;\n", from, n.ID)
		}
	}
	w.WriteString("}\n")
}

var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func dotString(lines ...string) string {
	return `"` + dotEscaper.Replace(strings.Join(lines, "\n")) + `"`
}

func (n *nodeSummary) reads() string {
	var parts []string
	if len(n.Inputs) > 0 {
		parts = append(parts, fmt.Sprintf("%s of node %s", size(n.TrafficBytes), joined(n.Inputs, ", ")))
	}
	if n.FileBytes > 0 {
		parts = append(parts, fmt.Sprintf("%s of %s", size(n.FileBytes), strings.Join(n.Files, ", ")))
	}
	return strings.Join(parts, "; ")
}

func (n *nodeSummary) tasks() string {
	if n.Tasks == 1 && slices.Equal(n.Tile, n.Block) {
		return "1"
	}
	return fmt.Sprintf("%d of (%s) over (%s), in blocks of (%s)", n.Tasks, joined(n.Tile, ", "), joined(n.Domain, ", "), joined(n.Block, ", "))
}

func (o outputSummary) String() string {
	if o.Saved {
		return "a file"
	}
	text := fmt.Sprintf("%s (%s) in tiles of (%s)", o.DType, joined(o.Shape, ", "), joined(o.Tile, ", "))
	if o.Result {
		text += ", a result"
	}
	return text
}

func joined(values []int, separator string) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = strconv.Itoa(v)
	}
	return strings.Join(parts, separator)
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
