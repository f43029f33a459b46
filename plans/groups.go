package plans

import (
	"slices"
	"sync"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// A loop over x[labels == k] would pass over x and the labels for each k, unless the rows are long enough to read one by one.
// Once an interpreter has made a few such picks, one pass takes the groups that come next too.
const (
	lonePicks = 2
	// A pass takes firstAhead groups, and if those were all wanted, the next takes mostAhead.
	firstAhead, mostAhead = 16, 64
	// mostGroupings allows a loop to pick from several arrays.
	mostGroupings = 4
	// A group that has less than a thinShare of x is kept in fewer tiles than x has.
	thinShare = 128
)

type groupings struct {
	sync.Mutex
	recent []*grouping
}

// A grouping is what is known of one array's groups by one array of labels.
type grouping struct {
	of, by graph.Hash
	// sources are those behind the hashes, which know one in memory by its address.
	sources []*format.Source
	picks   int
	// labels has the distinct ones in order, or none if they are too many, and places the index there of each element's.
	labels *tiles.Dense
	places *graph.Node
	// taken has the groups that the last pass took and that have not been picked, by their index.
	taken map[int]*graph.Node
}

func (all *groupings) find(picked, labels *graph.Node) *grouping {
	of, by := graph.HashOf(picked), graph.HashOf(labels)
	all.Lock()
	defer all.Unlock()
	if i := slices.IndexFunc(all.recent, func(g *grouping) bool { return g.of == of && g.by == by }); i >= 0 {
		return all.recent[i]
	}
	g := &grouping{of: of, by: by}
	for _, n := range graph.Sorted(picked, labels) {
		if n.Source != nil {
			g.sources = append(g.sources, n.Source)
		}
	}
	all.recent = slices.Insert(all.recent[:min(len(all.recent), mostGroupings-1)], 0, g)
	return g
}

// takeGroup has a pick by a label stand for rows that are kept, if it is one of a series.
func (s *session) takeGroup(pick *graph.Node) {
	x, labels, label := ops.GroupPicked(pick, s.limits.Tile)
	if x == nil {
		return
	}
	g := s.groupings.find(pick.WithArgs([]*graph.Node{x, x}), labels)
	if g.picks++; g.picks <= lonePicks {
		return
	}
	if g.labels == nil {
		g.survey(s, labels)
	}
	index := g.indexOf(label)
	if index < 0 {
		return
	}
	if g.taken[index] == nil {
		g.takeFrom(s, pick, index)
	}
	*pick = *outcome{node: g.taken[index]}.shaped(g.taken[index].Shape, pick).node
	delete(g.taken, index)
}

func (g *grouping) survey(s *session, labels *graph.Node) {
	distinct := s.Values([]*graph.Node{sorting.FewDistinct(labels, 1<<16)})[0]
	if distinct.Size() > 0 {
		narrow := tiles.Uint16
		if distinct.Size() <= 1<<8 {
			narrow = tiles.Uint8
		}
		g.places = s.Keep([]*graph.Node{ops.Cast(sorting.SearchSorted(graph.FromDense(distinct), labels, false), narrow)})[0]
	}
	g.labels = distinct
}

func (g *grouping) indexOf(label *tiles.Dense) int {
	for i := range g.labels.Size() {
		if g.labels.Float64(i) == label.Float64(0) && (label.DType().Kind() == 'f' || g.labels.Int64(i) == label.Int64(0)) {
			return i
		}
	}
	return -1
}

// takeFrom keeps the groups from an index on. A loop that goes in another order gets one at a time.
func (g *grouping) takeFrom(s *session, pick *graph.Node, first int) {
	count := mostAhead
	if g.taken == nil {
		count = firstAhead
	} else if len(g.taken) > firstAhead/2 {
		count = 1
	}
	x, groups := pick.Args[1], make([]*graph.Node, min(count, g.labels.Size()-first))
	for i := range groups {
		mask := ops.Apply("equal", g.places, ops.Int(first+i))
		if groups[i] = s.resolve(pick.WithArgs([]*graph.Node{mask, x})); groups[i].Size() < x.Size()/thinShare {
			groups[i] = graph.Hinted("group", groups[i], graph.Hints{Stored: true})
		}
	}
	if count > 1 {
		g.taken = map[int]*graph.Node{}
	}
	for i, kept := range s.Keep(groups) {
		g.taken[first+i] = kept
	}
}
