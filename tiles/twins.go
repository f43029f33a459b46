package tiles

import (
	"encoding/binary"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/block"
)

// twins lets nodes that differ only in which arrays they read share their compiled steps, as a
// model's layers do. The steps then stay in the cache, while the weights stream through it.
type twins map[string]*block.Program

func (t twins) compile(node *messages.Node, domain Grid) (steps *block.Program, err error) {
	if node.GetSite() == nil {
		return block.Compile(node, domain.samples())
	}
	parts := []proto.Message{&messages.Node{Domain: node.GetDomain(), Block: node.GetBlock(), Outputs: node.GetOutputs()}}
	for _, step := range node.GetSteps() {
		if in := step.GetOp().GetInput(); in != nil {
			anonymous := &messages.Op{Kind: &messages.Op_Input{Input: &messages.Input{Origin: in.GetOrigin()}}}
			step = &messages.Step{Op: anonymous, Dtype: step.GetDtype(), Space: step.GetSpace()}
		}
		parts = append(parts, step)
	}
	var key []byte
	for _, part := range parts {
		if key, err = (proto.MarshalOptions{}).MarshalAppend(key, part); err != nil {
			return nil, err
		}
		key = binary.BigEndian.AppendUint32(key, uint32(len(key)))
	}
	if steps = t[string(key)]; steps == nil {
		steps, err = block.Compile(node, domain.samples())
		t[string(key)] = steps
	}
	return steps, err
}
