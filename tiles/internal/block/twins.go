package block

import (
	"encoding/binary"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
)

// Twins lets nodes, and sections of nodes, that differ only in which arrays they read share their compiled
// steps, as a model's layers do. The steps then stay in the cache, while the weights stream through it.
type Twins map[string]*Program

// Compile is the function of that name, for a node on a rank.
func (t Twins) Compile(node *messages.Node, samples []Box) (*Program, error) {
	key, err := twinKey(node)
	if err != nil || t[key] != nil {
		return t[key], err
	}
	p, err := Compile(node, samples)
	if err == nil && len(p.block) == 0 {
		p, err = p.cut(t)
	}
	if err != nil {
		return nil, err
	}
	t[key] = p
	return p, nil
}

func twinKey(node *messages.Node) (_ string, err error) {
	parts := []proto.Message{&messages.Node{Domain: node.GetDomain(), Block: node.GetBlock(), Outputs: node.GetOutputs()}}
	for _, step := range node.GetSteps() {
		if in := step.GetOp().GetInput(); in != nil {
			step = inputLike(step, in.GetOrigin())
		}
		parts = append(parts, step)
	}
	var key []byte
	for _, part := range parts {
		if key, err = (proto.MarshalOptions{}).MarshalAppend(key, part); err != nil {
			return "", err
		}
		key = binary.BigEndian.AppendUint32(key, uint32(len(key)))
	}
	return string(key), nil
}

// inputLike reads an array with a step's dtype and space, and does not say which.
func inputLike(step *messages.Step, origin []int64) *messages.Step {
	op := &messages.Op{Kind: &messages.Op_Input{Input: &messages.Input{Origin: origin}}}
	return &messages.Step{Op: op, Dtype: step.GetDtype(), Space: step.GetSpace()}
}
