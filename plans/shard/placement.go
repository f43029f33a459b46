package shard

import (
	"fmt"
	"strconv"
	"strings"
)

// Placement says how an array lies along one axis of a mesh. The zero value is [Replicate].
type Placement struct {
	sharded, partial bool
	dim              int
}

// Replicate gives every rank the whole array.
func Replicate() Placement { return Placement{} }

// Shard gives each rank a contiguous slice of one dimension. A negative one counts from the last.
func Shard(dim int) Placement { return Placement{sharded: true, dim: dim} }

// Partial gives each rank a summand of the array.
func Partial() Placement { return Placement{partial: true} }

// String is "replicate", "shard(N)" or "partial".
func (p Placement) String() string {
	switch {
	case p.sharded:
		return fmt.Sprintf("shard(%d)", p.dim)
	case p.partial:
		return "partial"
	}
	return "replicate"
}

// MarshalText writes the form of [Placement.String].
func (p Placement) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the form of [Placement.String].
func (p *Placement) UnmarshalText(text []byte) error {
	dim, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(string(text), "shard("), ")"))
	for _, candidate := range []Placement{Replicate(), Partial(), Shard(dim)} {
		if candidate.String() == string(text) {
			*p = candidate
			return nil
		}
	}
	return fmt.Errorf("%q is no placement; write replicate, shard(N) or partial", text)
}

// within counts a sharded dimension from the first of an array's, and reports whether the array has it.
func (p Placement) within(dims int) (Placement, bool) {
	if p.dim < 0 {
		p.dim += dims
	}
	return p, !p.sharded || 0 <= p.dim && p.dim < dims
}

// Layout gives a placement to axes of a mesh, by name. The others replicate. It may name "tp", and
// for a stack of experts "ep". Otherwise "dp" always splits the batch, and "cp" and "ep" the positions.
type Layout map[string]Placement

// TP is the layout with one placement, on the tp axis.
func TP(p Placement) Layout { return Layout{tpAxis: p} }

const identity = "identity"

// collectiveFor names the operation that turns one placement into another.
func collectiveFor(from, to Placement) string {
	switch {
	case from == to:
		return identity
	case from.sharded && to == Replicate():
		return "all_gather"
	case from.partial && to == Replicate():
		return "all_reduce"
	case from.partial && to.sharded:
		return "reduce_scatter"
	}
	return "redistribute"
}
