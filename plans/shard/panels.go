package shard

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/tiles"
)

const int8Blocks = "int8"

// panelsFor is the dtype of the panels as which the ranks hold a parameter, or 0 if they hold it as it is.
func (p *Plan) panelsFor(param *parameter) tiles.DType {
	if lastPart(param.name) != "weight" || len(param.shape) != 2 && len(param.shape) != 3 {
		return 0
	}
	if p.options.Quantize != "" && slices.Contains([]Role{Column, Row, FusedQKV, FusedGateUp, Embedding, Head}, p.roleOf(param.owner)) {
		if dtype, _ := param.whole.DType(); dtype != tiles.Float32 {
			refuse(param.owner.name, "params", "only float32 can be quantized, and weight is %v", dtype)
		}
		return tiles.Int8
	}
	if b := param.claimedBy; b != nil && param.owner.Panels != 0 && p.options.Handlers[b.spec.SpecialHandlers[b.relative(param.name)]] != nil {
		return tiles.Float32 // A user's handler may give other values than the files have.
	}
	return param.owner.Panels
}

func (param *parameter) packed(values expr.Array) expr.Array {
	if param.panels == 0 {
		return values
	}
	return neural.Pack(values, param.panels)
}

// unpacked is what a rank holds, in the shape of the values that were packed.
func (param *parameter) unpacked(held, values expr.Array) expr.Array {
	if param.panels == 0 {
		return held
	}
	return neural.Unpack(held, shapeOf(values))
}
