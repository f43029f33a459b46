package shard

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
)

// A bundle is the matrices that read one input, such as those of a block's queries, keys and values. A rank holds its
// shards of them end to end, under the first one's name, so that one product serves all. No bit depends on that.
type bundle []*parameter

// bundleColumns bundles the layers that open a module. Only package models sets Panels, and it calls such layers with one input.
func (p *Plan) bundleColumns(m *member) {
	var b bundle
	for _, child := range m.Children {
		layer := p.module[join(m.name, child.Name)]
		weight := p.parameter[join(layer.name, "weight")]
		if child.Panels != 0 && p.roleOf(layer) == Column && layer.boundary == nil && b.admits(weight) {
			b = append(b, weight)
		}
	}
	for i := 0; len(b) > 1 && i < len(b); i++ {
		b[i].bundle = b
	}
}

func (b bundle) admits(weight *parameter) bool {
	if weight == nil || weight.tiedTo != nil || slices.ContainsFunc(weight.shards, func(x expr.Array) bool { return len(shapeOf(x)) != 2 }) {
		return false
	}
	return b == nil || weight.panels == b[0].panels &&
		slices.EqualFunc(weight.shards, b[0].shards, func(x, y expr.Array) bool { return shapeOf(x)[1] == shapeOf(y)[1] })
}

// bundled is the matrix of a parameter's whole bundle on the rank, and the parameter's rows of it.
func (r *rank) bundled(param *parameter) (matrix expr.Array, rows expr.Index) {
	whole := make([]int, 2)
	for _, other := range param.bundle {
		shape := shapeOf(r.plan.partOf(other, r.number))
		if other == param {
			rows = expr.Range(whole[0], whole[0]+shape[0])
		}
		whole[0], whole[1] = whole[0]+shape[0], shape[1]
	}
	return neural.Unpack(r.shard(param.bundle[0]), whole), rows
}
