package shard

import (
	"slices"
	"strings"
)

// Role is what a module with parameters does in a transformer. It selects a template.
type Role int

const (
	// Column is a linear layer that opens a block, and is split by its outputs.
	Column Role = iota + 1
	// Row is a linear layer that closes a block, and is split by its inputs.
	Row
	// FusedQKV is a Column whose outputs are the queries, keys and values, end to end.
	FusedQKV
	// FusedGateUp is a Column whose outputs are two halves that are multiplied.
	FusedGateUp
	// Embedding is a table split by rows. Its body gives zeros for the rows that a rank lacks.
	Embedding
	// Positions is a table that every rank holds whole.
	Positions
	// Norm works on each position alone, with replicated parameters.
	Norm
	// Head is the linear layer that gives the logits, split by vocabulary.
	Head
	// Router is a linear layer that chooses among experts, which every rank holds whole.
	Router
)

var usualRoles = map[Role][]string{
	Column:      {"q_proj", "k_proj", "v_proj", "wq", "wk", "wv", "gate_proj", "up_proj", "w1", "w3", "fc1"},
	Row:         {"o_proj", "out_proj", "wo", "down_proj", "w2", "fc2"},
	FusedQKV:    {"qkv_proj", "qkv"},
	FusedGateUp: {"gate_up_proj"},
	Embedding:   {"embed_tokens", "tok_embeddings", "word_embeddings"},
	Positions:   {"position_embeddings"},
	Head:        {"lm_head"},
	Router:      {"gate", "router"},
}

var (
	blockNames      = []string{"self_attn", "attn", "attention", "linear_attn", "mlp", "ffn", "feed_forward", "block_sparse_moe"}
	gatedDeltaNames = []string{"gated_delta", "a_log", "dt_bias"}
)

func (p *Plan) roleOf(m *member) Role {
	name := lastPart(m.name)
	if role, ok := p.options.Roles[name]; ok {
		return role
	}
	for role, names := range usualRoles {
		if slices.Contains(names, name) {
			return role
		}
	}
	if strings.HasSuffix(name, "norm") {
		return Norm
	}
	return 0
}

// blockOf is the nearest attention block or MLP that is m or holds it. It is one by its name, or by its layers.
func (p *Plan) blockOf(m *member) *member {
	for above := m; above.Module != nil; above = above.parent {
		if slices.Contains(blockNames, lastPart(above.name)) {
			return above
		}
	}
	if role := p.roleOf(m); Column <= role && role <= FusedGateUp && m.parent.Module != nil {
		return m.parent
	}
	return nil
}

func (p *Plan) applyTemplates() {
	between := Shard(1)
	if p.options.NoSequenceParallel {
		between = Replicate()
	}
	logits := Replicate()
	if p.options.LossParallel {
		logits = Shard(-1)
	}
	// The first input's source and destination, and then the output's.
	block := [4]Placement{between, Replicate(), Partial(), between}
	alone := map[Role][4]Placement{
		Embedding: {Replicate(), Replicate(), Partial(), between},
		Positions: {Replicate(), Replicate(), Replicate(), between},
		Norm:      {between, between, between, between},
		Head:      {between, Replicate(), Shard(-1), logits},
	}
	for _, param := range p.parameters {
		role := p.roleOf(param.owner)
		placement, handler, known := placementFor(role, param)
		m, template := p.blockOf(param.owner), block
		if own, standsAlone := alone[role]; m == nil && standsAlone {
			m, template = param.owner, own
		}
		if !known || m == nil {
			continue
		}
		spec, name := m.specFrom(template), m.relative(param.name)
		if spec.Params[name] = TP(placement); handler != "" {
			spec.SpecialHandlers[name] = handler
		}
		if isStack(role, param) {
			spec.Params[name][epAxis] = Shard(0)
		}
	}
}

// isStack reports whether a linear layer has a matrix for each of several experts.
func isStack(role Role, param *parameter) bool {
	return (role == Column || role == Row) && len(param.shape) == 3
}

func placementFor(role Role, param *parameter) (placement Placement, handler string, known bool) {
	has := func(part string) bool { return strings.Contains(strings.ToLower(param.name), part) }
	switch {
	case isStack(role, param) && role == Column:
		return Shard(1), "", true
	case isStack(role, param):
		return Shard(2), "", true
	case role == FusedQKV:
		return Shard(0), fusedQKV, true
	case role == FusedGateUp:
		return Shard(0), fusedGateUp, true
	case role == Column || role == Embedding || role == Head:
		return Shard(0), "", true
	case role == Row && len(param.shape) > 1:
		return Shard(1), "", true
	case role == 0 && slices.ContainsFunc(gatedDeltaNames, has):
		return Shard(0), gatedDelta, true
	}
	return Replicate(), "", role != 0
}

// specFrom is m's spec, which a template begins if it has none.
func (m *member) specFrom(template [4]Placement) *Spec {
	if m.boundary == nil {
		const output = "output"
		spec := Spec{
			Params: map[string]Layout{}, SpecialHandlers: map[string]string{},
			OutSrc: map[string]Layout{output: TP(template[2])}, OutDst: map[string]Layout{output: TP(template[3])},
		}
		if inputs := m.inputs(); len(inputs) > 0 {
			spec.InSrc, spec.InDst = map[string]Layout{inputs[0]: TP(template[0])}, map[string]Layout{inputs[0]: TP(template[1])}
		}
		m.boundary = &boundary{member: m, spec: spec}
	}
	return &m.boundary.spec
}
