package emit

import (
	"encoding/binary"

	"github.com/zeebo/blake3"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// KernelRevision changes whenever a kernel's bits do, so that tiles stored by an earlier release are not reused.
const KernelRevision = "10"

// digest collects what a fingerprint depends on.
type digest []byte

func (d *digest) bytes(data []byte) {
	*d = append(binary.AppendUvarint(*d, uint64(len(data))), data...)
}

func (d *digest) message(m proto.Message) {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	graph.Check(err)
	d.bytes(data)
}

func (d *digest) sum() []byte {
	sum := blake3.Sum256(*d)
	return sum[:]
}

// fingerprint names a node's tiles by all that decides their bits. Places, labels and
// indices into the program are left out, so that an edit elsewhere changes nothing.
func (e *emitter) fingerprint(node *messages.Node, kept *graph.Kept) []byte {
	if kept != nil {
		return kept.Fingerprint
	}
	var d digest
	d.bytes([]byte(KernelRevision + tiles.InstructionSet()))
	d.message(&messages.Node{Domain: node.GetDomain(), Block: node.GetBlock(), Outputs: node.GetOutputs()})
	for _, step := range node.GetSteps() {
		op := step.GetOp()
		if in := op.GetInput(); in != nil {
			d.bytes(OutputFingerprint(e.Program, in.GetFrom()))
			op = &messages.Op{Kind: &messages.Op_Input{Input: &messages.Input{Origin: in.GetOrigin()}}}
		} else if file := op.GetFileRead(); file != nil {
			d.bytes(e.Sources[file.GetSource()].Identity())
			op = nil
		}
		d.message(&messages.Step{
			Op: op, Dtype: step.GetDtype(), Space: step.GetSpace(), Reduced: step.GetReduced(), Align: step.GetAlign(), Reads: step.GetReads(),
		})
	}
	return d.sum()
}

// OutputFingerprint names the contents of one output.
func OutputFingerprint(p *messages.Program, ref *messages.Ref) []byte {
	node := p.GetNodes()[ref.GetNode()]
	if node.Kept != nil || node.GetFingerprint() == nil {
		return node.GetFingerprint()
	}
	d := digest(binary.AppendUvarint(nil, uint64(ref.GetOutput())))
	d.bytes(node.GetFingerprint())
	return d.sum()
}
