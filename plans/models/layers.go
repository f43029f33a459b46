package models

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
)

const headName = "lm_head"

var (
	lastAxis = expr.ReduceOptions{Axes: []int{-1}, KeepDims: true}
	one      = expr.Float(1)
)

// builder makes modules from the tensors under one name.
type builder struct {
	*weights
	prefix string
	// transposed says that linear layers store their weights as [in, out].
	transposed bool
}

func (b builder) below(name string) builder {
	b.prefix += name + "."
	return b
}

// module has a weight, and perhaps a bias as long as the weight's first axis.
func (b builder) module(name string, body shard.Body, bias bool, shape ...int) *shard.Module {
	m := &shard.Module{Name: name, Forward: body, Params: map[string]expr.Array{}}
	weight := b.prefix + name + ".weight"
	if b.transposed && len(shape) == 2 {
		m.Params["weight"] = b.take(weight, shape[1], shape[0]).T()
	} else {
		m.Params["weight"] = b.take(weight, shape...)
	}
	if len(shape) == 2 {
		m.Panels = b.panels(weight)
	}
	if bias {
		m.Params["bias"] = b.take(b.prefix+name+".bias", shape[0])
	}
	return m
}

func (b builder) linear(name string, out, in int, bias bool) *shard.Module {
	return b.module(name, shard.Linear, bias, out, in)
}

func (b builder) norm(name string, n norm, length int) *shard.Module {
	return b.module(name, n.body, n.centres, length)
}

func (b builder) embedding(name, input string, rows, hidden int) *shard.Module {
	m := b.module(name, embed, false, rows, hidden)
	m.Inputs = []string{input}
	return m
}

// layers makes a module for each of a count, unless a tensor is missing.
func (b builder) layers(name string, count int, layer func(b builder, index int) *shard.Module) *shard.Module {
	list := &shard.Module{Name: name}
	for i := 0; i < count && b.err == nil; i++ {
		m := layer(b.below(name).below(fmt.Sprint(i)), i)
		m.Name = fmt.Sprint(i)
		list.Children = append(list.Children, m)
	}
	list.Forward = func(s *shard.Scope, in ...expr.Array) []expr.Array {
		in = slices.Clone(in)
		for _, m := range list.Children {
			in[0] = s.Call(m.Name, in...)[0]
		}
		return in[:1]
	}
	return list
}

// ends makes a network's token embedding and its head. Tied weights are stored under
// either name, or under both, and then are tied only if they are equal, as in transformers.
func (n *network) ends(b builder, name string, hidden int, tie bool) (embedding, head *shard.Module) {
	pair := [2]string{b.prefix + name + ".weight", headName + ".weight"}
	hasFirst, hasSecond := b.stored(pair[0]) != "", b.stored(pair[1]) != ""
	var tables [2]expr.Array
	switch {
	case !tie || hasFirst && hasSecond:
		tables = [2]expr.Array{b.take(pair[0], n.vocabulary, hidden), b.take(pair[1], n.vocabulary, hidden)}
		tie = tie && b.equal(pair[0], pair[1])
	case hasSecond:
		tables[1] = b.take(pair[1], n.vocabulary, hidden)
		tables[0] = tables[1]
	default:
		tables[0] = b.take(pair[0], n.vocabulary, hidden)
		tables[1] = tables[0]
	}
	if tie {
		n.tied = append(n.tied, pair)
	}
	embedding = &shard.Module{Name: name, Params: map[string]expr.Array{"weight": tables[0]}, Inputs: []string{"input_ids"}, Forward: embed}
	head = &shard.Module{Name: headName, Params: map[string]expr.Array{"weight": tables[1]}, Inputs: []string{"hidden_states", "wanted"}, Forward: predict}
	embedding.Panels, head.Panels = b.panels(pair[0], pair[1]), b.panels(pair[1], pair[0])
	return embedding, head
}

// embed looks up the rows that the rank holds, and gives zeros for the others.
func embed(s *shard.Scope, in ...expr.Array) []expr.Array {
	return []expr.Array{neural.Lookup(s.Param("weight"), in[0], s.Offset("weight"))}
}

// predict gives the logits.
func predict(s *shard.Scope, in ...expr.Array) []expr.Array {
	return shard.Linear(s, onlyWanted(in[0], in[1]))
}

// onlyWanted leaves out all but the last position, if only its logits are wanted and the rank has them all.
func onlyWanted(hidden, wanted expr.Array) expr.Array {
	if shape := shapeOf(wanted, 3); shape[2] == 0 && shapeOf(hidden, 3)[1] == shape[1] {
		return hidden.Index(expr.Whole(), expr.Range(-1, expr.Omitted))
	}
	return hidden
}

// branch adds to x what a chain of modules makes of it. The second module also takes the extra inputs.
func branch(s *shard.Scope, chain []*shard.Module, x expr.Array, extra ...expr.Array) expr.Array {
	y := s.Call(chain[1].Name, append(s.Call(chain[0].Name, x)[:1:1], extra...)...)
	for _, m := range chain[2:] {
		y = s.Call(m.Name, y...)
	}
	return x.Add(y[0])
}

// sections cuts the last axis of [batch, tokens, length] in some proportions.
func sections(x expr.Array, proportions ...int) (parts []expr.Array) {
	total, start := 0, 0
	for _, proportion := range proportions {
		total += proportion
	}
	for _, proportion := range proportions {
		end := start + shapeOf(x, 3)[2]/total*proportion
		parts, start = append(parts, x.Index(expr.Ellipsis(), expr.Range(start, end))), end
	}
	return parts
}

// norm is a root-mean-square norm or, if it centres, a layer norm with a bias.
type norm struct {
	epsilon float64
	centres bool
	// plusOne says that the weights are stored less 1.
	plusOne bool
}

func (n norm) body(s *shard.Scope, in ...expr.Array) []expr.Array {
	x, weight := in[0], s.Param("weight")
	if n.centres {
		x = x.Sub(x.Reduce("mean", lastAxis))
	}
	if n.plusOne {
		weight = weight.Add(one)
	}
	y := neural.Normalize(x, weight, n.epsilon)
	if bias := s.Param("bias"); bias != (expr.Array{}) {
		y = y.Add(bias)
	}
	return []expr.Array{y}
}

var activations = map[string]func(expr.Array) expr.Array{
	"silu": silu, "swish": silu,
	"gelu_new": tanhGELU, "gelu_pytorch_tanh": tanhGELU, "gelu_fast": tanhGELU,
	"gelu": func(x expr.Array) expr.Array {
		return x.Mul(expr.Float(0.5)).Mul(expr.Apply("erf", x.Mul(expr.Float(1/math.Sqrt2))).Add(one))
	},
	"relu": func(x expr.Array) expr.Array { return x.Maximum(expr.Float(0)) },
}

func silu(x expr.Array) expr.Array { return x.Div(x.Neg().Exp().Add(one)) }

func tanhGELU(x expr.Array) expr.Array {
	inner := x.Add(x.Mul(x).Mul(x).Mul(expr.Float(0.044715))).Mul(expr.Float(math.Sqrt(2 / math.Pi)))
	return x.Mul(expr.Float(0.5)).Mul(expr.Apply("tanh", inner).Add(one))
}

func activation(c config, key, otherwise string) func(expr.Array) expr.Array {
	f := activations[setting(c, key, otherwise)]
	if f == nil {
		c.unsupported(key, fmt.Sprintf("troupe has %v", slices.Sorted(maps.Keys(activations))))
	}
	return f
}

// shapeOf is zeros for an array with an error, which goes on to whatever is built from it.
func shapeOf(x expr.Array, axes int) []int {
	if shape, _ := x.Shape(); len(shape) == axes {
		return shape
	}
	return make([]int, axes)
}
