package variates

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A Choice is a call of NumPy's choice.
type Choice struct {
	Population, Count int
	// Chances is the dtype of the argument p, or 0 if there is none.
	Chances uint8
	// Distinct is replace=False, and Unshuffled is shuffle=False.
	Distinct, Unshuffled bool
}

// A Recipe says which draw gives a choice's indices.
type Recipe struct {
	Sampler Sampler
	// Args follow p, if there is one.
	Args []Arg
	// The indices are Count of the Length that are drawn, starting at From.
	Length, From int
}

// Recipe is the way in which Generator makes the choice, or RandomState if legacy is set.
func (c Choice) Recipe(legacy bool) (r Recipe, err error) {
	switch {
	case c.Population <= 0 && c.Count > 0:
		return r, fmt.Errorf("%w: a cannot be empty, or a number below 1, unless no samples are taken", nd.ErrValue)
	case c.Distinct && c.Count > c.Population:
		return r, fmt.Errorf("%w: %s", nd.ErrValue, tooLargeSample)
	}
	// Past this share of a large population, Generator shuffles the end of all the indices.
	share := 50
	if c.Unshuffled {
		share = 20
	}
	var name string
	switch r.Length = c.Count; {
	case c.Chances != 0:
		if name, r.Args = "pick", []Arg{Real(tolerance(nd.DType(c.Chances)))}; c.Distinct {
			name = "pick_distinct"
		}
	case !c.Distinct:
		name, r.Args = "integers", []Arg{Int(0), Int(int64(c.Population))}
	case legacy:
		name, r.Args, r.Length = "order", []Arg{Int(1)}, c.Population
	case c.Population > 10000 && c.Count > c.Population/share:
		r.Length, r.From = c.Population, c.Population-c.Count
		name, r.Args = "order_of_end", []Arg{Int(int64(max(r.From, 1)))}
	case c.Unshuffled:
		name, r.Args = "subset", []Arg{Int(int64(c.Population))}
	default:
		name, r.Args = "shuffled_subset", []Arg{Int(int64(c.Population))}
	}
	r.Sampler, err = Find(name, legacy, 0)
	return r, err
}

// tolerance is how far from 1 chances may sum: the root of their dtype's epsilon.
func tolerance(dtype nd.DType) float64 {
	switch dtype {
	case nd.Float16:
		return 0x1p-5
	case nd.Float32:
		return math.Sqrt(0x1p-23)
	}
	return 0x1p-26
}
