package tiling

import (
	"math"
	"slices"
)

// maxTable bounds the work of eliminating one variable.
const maxTable = 1 << 12

// network is a sum of costs, each of which depends on a few choices.
type network struct {
	// sizes has the number of each variable's options.
	sizes   []int
	factors []*factor
}

// factor has a cost for each combination of its variables' options, in row-major order.
type factor struct {
	variables []int
	costs     []float64
	used      bool
}

func (n *network) at(f *factor, choices []int) float64 {
	index := 0
	for _, v := range f.variables {
		index = index*n.sizes[v] + choices[v]
	}
	return f.costs[index]
}

// solver eliminates variables one by one, replacing each one's factors by their minimum over it.
// That is exact. Where the table would be too large, it settles a variable by looking one step ahead.
type solver struct {
	*network
	touching [][]*factor
	open     []bool
	choices  []int
}

// solve is the cheapest choice for each variable.
func (n *network) solve() []int {
	count := len(n.sizes)
	s := &solver{n, make([][]*factor, count), make([]bool, count), make([]int, count)}
	var waiting, eliminated []int
	for v, size := range n.sizes {
		if s.open[v] = size > 1; s.open[v] {
			waiting = append(waiting, v)
		}
	}
	for _, f := range n.factors {
		s.link(f)
	}
	// Small tables first keeps later ones small.
	for limit := maxOptions * maxOptions; len(waiting) > 0; {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(v int) bool {
			others := s.neighbours(v)
			if s.combinations(others)*n.sizes[v] > limit {
				return false
			}
			s.eliminate(v, others)
			eliminated = append(eliminated, v)
			return true
		})
		switch {
		case len(waiting) < before:
		case limit < maxTable:
			limit *= maxOptions
		default:
			busiest := slices.MaxFunc(waiting, func(a, b int) int { return len(s.touching[a]) - len(s.touching[b]) })
			s.settle(busiest)
			waiting = slices.DeleteFunc(waiting, func(v int) bool { return v == busiest })
		}
	}
	for _, v := range slices.Backward(eliminated) {
		s.choices[v], _ = s.best(v)
	}
	return s.choices
}

func (s *solver) link(f *factor) {
	for _, v := range f.variables {
		if s.open[v] {
			s.touching[v] = append(s.touching[v], f)
		}
	}
}

// neighbours lists the open variables that share a factor with v.
func (s *solver) neighbours(v int) []int {
	s.touching[v] = slices.DeleteFunc(s.touching[v], func(f *factor) bool { return f.used })
	var others []int
	for _, f := range s.touching[v] {
		for _, other := range f.variables {
			if other != v && s.open[other] {
				others = append(others, other)
			}
		}
	}
	slices.Sort(others)
	return slices.Compact(others)
}

func (s *solver) combinations(variables []int) int {
	count := 1
	for _, v := range variables {
		count = min(count*s.sizes[v], maxTable+1)
	}
	return count
}

// choose sets the variables to their index-th combination.
func (s *solver) choose(variables []int, index int) {
	for _, v := range slices.Backward(variables) {
		s.choices[v], index = index%s.sizes[v], index/s.sizes[v]
	}
}

// best is v's cheapest option, given every other choice.
func (s *solver) best(v int) (option int, least float64) {
	least = math.Inf(1)
	for s.choices[v] = range s.sizes[v] {
		cost := 0.0
		for _, f := range s.touching[v] {
			cost += s.at(f, s.choices)
		}
		if cost < least {
			option, least = s.choices[v], cost
		}
	}
	return option, least
}

func (s *solver) eliminate(v int, others []int) {
	joined := &factor{variables: others, costs: make([]float64, s.combinations(others))}
	for index := range joined.costs {
		s.choose(others, index)
		_, joined.costs[index] = s.best(v)
	}
	for _, f := range s.touching[v] {
		f.used = true
	}
	s.open[v] = false
	s.link(joined)
}

// settle fixes v at the option that would be best if each of its factors could have its own way.
func (s *solver) settle(v int) {
	s.open[v] = false
	totals := make([]float64, s.sizes[v])
	for _, f := range s.touching[v] {
		others := slices.DeleteFunc(slices.Clone(f.variables), func(other int) bool { return !s.open[other] })
		for s.choices[v] = range totals {
			least := math.Inf(1)
			for index := range s.combinations(others) {
				s.choose(others, index)
				least = min(least, s.at(f, s.choices))
			}
			totals[s.choices[v]] += least
		}
	}
	s.choices[v] = slices.Index(totals, slices.Min(totals))
}
