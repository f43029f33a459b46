package numpy

import (
	"cmp"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// addRandomShortcuts is for the rows that draw one number, from parameters that are Python's numbers.
func addRandomShortcuts() {
	kin := map[string]string{"rand": "random", "randn": "standard_normal", "randint": "integers"}
	for _, t := range []*table{random, generatorMethods, randomStateMethods} {
		for _, r := range t.rows {
			sampler, err := variates.Find(cmp.Or(kin[r.name()], r.name()), false, 0)
			if err != nil || sampler.HasRows() {
				continue
			}
			params := "self"
			for _, param := range sampler.Parameters() {
				params += " " + param.Name
			}
			if len(sampler.Parameters()) == 0 {
				params += " size"
			}
			r.cut(params, shortcut{runAny: func(s *Session, a *arguments) python.Value { return s.drawDirectly(sampler, a) }})
		}
	}
}

func (s *Session) drawDirectly(sampler variates.Sampler, a *arguments) python.Value {
	g, params, given := s.global, sampler.Parameters(), a.v[1:]
	if a.v[0] != nil || a.isNone[0] {
		g, _ = a.v[0].(*generator)
	}
	// rand() and randn() have an empty tuple of lengths.
	lengths, isStarred := given[0].(python.Tuple)
	isStarred = isStarred && len(lengths) == 0 && a.row.name() != sampler.Name
	if g == nil || g.bits.stream.Source() == nil || len(params) == 0 && given[0] != nil && !isStarred {
		return nil
	}
	isRange := sampler.Name == halfOpenIntegers.Name
	if isRange && given[1] == nil {
		given[0], given[1] = python.Int(0), given[0]
	}
	var args [variates.MaxParameters]variates.Arg
	for i := range params {
		switch v := given[i].(type) {
		case python.Int:
			if args[i] = variates.Int(int64(v)); !params[i].Integer {
				args[i] = variates.Real(float64(v))
			}
		case python.Float:
			if args[i] = variates.Real(float64(v)); params[i].Integer {
				return nil
			}
		default:
			if args[i] = variates.Real(params[i].Default); v != nil || a.isNone[i+1] || !params[i].Optional {
				return nil
			}
		}
	}
	sampler.Legacy = g.legacy
	number, err := s.next(g.bits, g.bits.stream.Source(), &sampler, args[:len(params)])
	if err == nil && isRange && !g.legacy {
		return s.scalarOf(tiles.Int64, number)
	}
	return number
}
