package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// drawnNodes bounds the nodes of one drawing, and drawnInputs the arrows into each.
	drawnNodes, drawnInputs = 40, 8

	columns             = 4
	boxWidth, boxHeight = 236, 76
	gapX, gapY          = 24, 36
	// boxLetters is how many of a monospaced font fit across a box.
	boxLetters = 29
)

// A planNode is what [plans.Plan.Explain] says of a node.
type planNode struct {
	Label   string
	Kept    bool
	Inputs  []int
	Files   []string
	Tile    []int
	Tasks   int64
	Outputs []struct {
		DType string
		Shape []int
		Saved bool
	}
	TaskBytes int64 `json:"task_bytes"`
}

// A drawing is a graph laid out from top to bottom.
type drawing struct {
	Title, Detail string
	// Omitted counts the nodes that are not drawn.
	Omitted       int
	Width, Height int
	Boxes         []box
	Arrows        []string
}

type box struct {
	X, Y                 int
	Label, Output, Tasks string
	Tooltip              string
	Kept                 bool
	// Bars share the box's width as the node's lines share the graph's time.
	Bars []bar
}

type bar struct {
	X, Width float64
	Colour   int
}

type cell struct{ row, column int }

func (c cell) corner() (x, y int) { return gapX + c.column*(boxWidth+gapX), 1 + c.row*(boxHeight+gapY) }

func (p *page) draw(g *graph) (drawing, error) {
	var plan struct{ Nodes []planNode }
	if err := json.Unmarshal(g.explained, &plan); err != nil {
		return drawing{}, err
	}
	shown := g.costliest(plan.Nodes)
	costliest := shown[0]
	slices.Sort(shown)
	d := drawing{
		Title: plan.Nodes[costliest].Label, Omitted: len(plan.Nodes) - len(shown),
		Detail: p.where(g.nodes[costliest].shares) + " · " + counted(int64(len(plan.Nodes)), "node"),
	}
	if g.jobs > 0 {
		d.Detail += " · " + counted(int64(g.jobs), "job") + " · " + durationText(g.spent)
	}
	cells := arrange(plan.Nodes, shown)
	for _, id := range shown {
		b := p.box(plan.Nodes[id], g.nodes[id], g)
		b.X, b.Y = cells[id].corner()
		d.Boxes = append(d.Boxes, b)
		d.Width, d.Height = max(d.Width, b.X+boxWidth+gapX), max(d.Height, b.Y+boxHeight+1)
		inputs := placed(cells, plan.Nodes[id].Inputs)
		for _, from := range inputs[:min(len(inputs), drawnInputs)] {
			d.Arrows = append(d.Arrows, arrow(from, cells[id]))
		}
	}
	return d, nil
}

// costliest lists the nodes that deserve drawing, from the costliest down. Among equals the later come first.
func (g *graph) costliest(nodes []planNode) []int {
	var ids []int
	for id, n := range nodes {
		// A model's weights would crowd out its work. The last node ensures that one is left.
		if !n.Kept || len(nodes) <= drawnNodes || id == len(nodes)-1 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b int) int { return cmp.Or(cmp.Compare(g.nodes[b].spent, g.nodes[a].spent), b-a) })
	return ids[:min(len(ids), drawnNodes)]
}

func placed(cells map[int]cell, ids []int) []cell {
	var found []cell
	for _, id := range ids {
		if c, ok := cells[id]; ok {
			found = append(found, c)
		}
	}
	return found
}

// arrange puts each node in the first row below its inputs that has room, as near to the lowest of them as it can.
func arrange(nodes []planNode, ids []int) map[int]cell {
	cells, taken := map[int]cell{}, map[cell]bool{}
	for _, id := range ids {
		var best cell
		for _, from := range placed(cells, nodes[id].Inputs) {
			if from.row >= best.row {
				best = cell{from.row + 1, from.column}
			}
		}
		for try := 0; ; try++ {
			// The offsets go 0, 1, -1, 2, -2 and so on, in each row.
			n := try % (2 * columns)
			c := cell{best.row + try/(2*columns), best.column + (n+1)/2*(n%2*2-1)}
			if c.column >= 0 && c.column < columns && !taken[c] {
				cells[id], taken[c] = c, true
				break
			}
		}
	}
	return cells
}

// arrow is the path between two boxes. It passes the rows between them in the gap beside a column.
func arrow(from, to cell) string {
	const head = 5
	left, top := from.corner()
	x, y := left+boxWidth/2, top+boxHeight
	endX, endY := to.corner()
	path := fmt.Sprintf("M%d %d", x, y)
	bend := func(toX, toY int) {
		path += fmt.Sprintf("C%d %d %d %d %d %d", x, y+gapY*2/3, toX, toY-gapY*2/3, toX, toY)
	}
	if to.row > from.row+1 {
		gap := left - gapX/2
		if to.column > from.column {
			gap += boxWidth + gapX
		}
		bend(gap, y+gapY)
		x, y = gap, endY-gapY
		path += fmt.Sprint("V", y)
	}
	bend(endX+boxWidth/2, endY-head)
	return path
}

func (p *page) box(n planNode, cost nodeCost, g *graph) box {
	outputs := make([]string, len(n.Outputs))
	for i, out := range n.Outputs {
		if outputs[i] = out.DType + " " + shapeText(out.Shape); out.Saved {
			outputs[i] = "a file"
		}
	}
	output := strings.Join(outputs, ", ")
	b := box{Label: clipLabel(n.Label), Output: clip("→ "+output, boxLetters), Kept: n.Kept}
	if n.Kept {
		b.Tasks, b.Tooltip = "from an earlier job", output
		return b
	}
	if b.Tasks = counted(n.Tasks, "task"); cost.spent > 0 {
		b.Tasks = clip(b.Tasks+" · "+durationText(cost.spent), boxLetters)
	}
	tooltip := []string{
		n.Label, p.where(cost.shares), "gives " + output,
		fmt.Sprintf("tiles of %s, %s a task", shapeText(n.Tile), sizeText(n.TaskBytes)),
	}
	if len(n.Files) > 0 {
		tooltip = append(tooltip, "reads "+strings.Join(n.Files, ", "))
	}
	b.Tooltip = clip(strings.Join(tooltip, "\n"), longestText)
	var widths [colourCount + 1]float64
	for _, s := range cost.shares {
		widths[p.colours.of(s.line)] += percent(s.of(cost.spent), g.spent) / 100 * (boxWidth - 20)
	}
	x := 10.0
	for colour, width := range widths {
		if width > 0 {
			b.Bars, x = append(b.Bars, bar{x, width, colour}), x+width
		}
	}
	return b
}

// clipLabel drops a label's first operations, since its last say what it gives.
func clipLabel(label string) string {
	words := strings.Fields(label)
	for len(words) > 1 && utf8.RuneCountInString(label) > boxLetters {
		words = words[1:]
		label = "… " + strings.TrimPrefix(strings.Join(words, " "), "… ")
	}
	return clip(label, boxLetters)
}

// where names the lines that a node fuses.
func (p *page) where(shares []share) string {
	var numbers, others []string
	for _, s := range slices.SortedFunc(slices.Values(shares), func(a, b share) int { return a.line.number - b.line.number }) {
		if s.line.file == p.Script && s.line.number > 0 {
			numbers = append(numbers, strconv.Itoa(s.line.number))
		} else {
			others = append(others, p.name(s.line))
		}
	}
	if len(numbers) > 0 {
		others = slices.Insert(others, 0, plural(int64(len(numbers)), "line")+" "+strings.Join(numbers, ", "))
	}
	return clip(strings.Join(others, ", "), 60)
}
