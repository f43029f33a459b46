package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-array/troupe/messages"
)

// A position is a line of the user's code. The zero value stands for troupe's own work.
type position struct {
	file   string
	number int
}

var placePattern = regexp.MustCompile(`(?s)^(.*?):(\d+)(?::\d+)?$`)

// positionOf reads "file:line" or "file:line:column".
func positionOf(place string) position {
	parts := placePattern.FindStringSubmatch(place)
	if parts == nil {
		return position{file: place}
	}
	number, _ := strconv.Atoi(parts[2]) // too long a number is no line of the script either way
	return position{parts[1], number}
}

// FileOf is the file of a place.
func FileOf(place string) string { return positionOf(place).file }

// A line is a position, and what it has cost.
type line struct {
	position
	spent time.Duration
	tasks int64
}

type lines struct {
	byPlace    map[string]*line
	byPosition map[position]*line
}

func (ls *lines) at(place string) *line {
	if l := ls.byPlace[place]; l != nil {
		return l
	}
	if ls.byPlace == nil {
		ls.byPlace, ls.byPosition = map[string]*line{}, map[position]*line{}
	}
	p := positionOf(place)
	if ls.byPosition[p] == nil {
		ls.byPosition[p] = &line{position: p}
	}
	ls.byPlace[place] = ls.byPosition[p]
	return ls.byPlace[place]
}

// ranked lists the lines that had tasks, the costliest first.
func (ls *lines) ranked() []*line {
	all := slices.SortedFunc(maps.Values(ls.byPosition), func(a, b *line) int {
		return cmp.Or(cmp.Compare(b.spent, a.spent), strings.Compare(a.file, b.file), a.number-b.number)
	})
	return slices.DeleteFunc(all, func(l *line) bool { return l.tasks == 0 })
}

// A share is one line's part of a fused node's time.
type share struct {
	line     *line
	fraction float64
}

func (s share) of(d time.Duration) time.Duration { return time.Duration(s.fraction * float64(d)) }

// sharesOf divides a node among its lines. A task's steps interleave block by
// block and cannot be timed apart, so each counts for its operations.
func (ls *lines) sharesOf(node *messages.Node) []share {
	var shares []share
	total, last := 0.0, ""
	for _, step := range node.GetSteps() {
		last = cmp.Or(step.GetPlace(), last)
		work := operations(step)
		if work == 0 || step.GetPlace() == "" {
			continue
		}
		l := ls.at(step.GetPlace())
		i := slices.IndexFunc(shares, func(s share) bool { return s.line == l })
		if i < 0 {
			i, shares = len(shares), append(shares, share{line: l})
		}
		shares[i].fraction += work
		total += work
	}
	if shares == nil {
		return []share{{ls.at(last), 1}}
	}
	for i := range shares {
		shares[i].fraction /= total
	}
	return shares
}

func operations(step *messages.Step) float64 {
	work := 1.0
	switch op := step.GetOp().GetKind().(type) {
	case *messages.Op_Input, *messages.Op_Literal, *messages.Op_View, *messages.Op_Merge:
		return 0
	case *messages.Op_Map:
		work = float64(max(len(op.Map.GetCode())-len(step.GetReads()), 1))
	}
	for _, length := range step.GetSpace() {
		work *= float64(length)
	}
	return work
}
