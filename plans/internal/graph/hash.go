package graph

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/proto"
)

// Hash identifies a node's structure within this process: equal hashes mean equal values.
type Hash = xxh3.Uint128

// Hasher hashes nodes, and remembers their hashes.
type Hasher struct {
	hashes map[*Node]Hash
	buffer []byte
}

// HashOf hashes a whole graph.
func HashOf(root *Node) Hash {
	var h Hasher
	var last Hash
	for _, n := range Sorted(root) {
		last = h.Add(n)
	}
	return last
}

// Add hashes n. Places and the names of primitives do not count.
func (h *Hasher) Add(n *Node) Hash {
	for _, arg := range n.Args {
		if _, known := h.hashes[arg]; !known {
			h.Add(arg)
		}
	}
	h.buffer = h.buffer[:0]
	for _, arg := range n.Args {
		sum := h.hashes[arg].Bytes()
		h.buffer = append(h.buffer, sum[:]...)
	}
	h.describe(n)
	if h.hashes == nil {
		h.hashes = map[*Node]Hash{}
	}
	sum := xxh3.Hash128(h.buffer)
	h.hashes[n] = sum
	return sum
}

// describe adds all of n but its arguments.
func (h *Hasher) describe(n *Node) {
	h.ints(int(n.DType), flag(n.Weak), flag(n.Stored), flag(n.Checkpoint), flag(n.Site != nil), len(n.Args), len(n.Cuts))
	for _, list := range [...][]int{n.Space, n.Reduced, n.Align, n.Tile} {
		h.ints(list...)
	}
	for _, cuts := range n.Cuts {
		h.ints(cuts...)
	}
	if n.Site != nil {
		h.ints(int(n.Site.GetRank()), int(n.Site.GetRanks()), int(n.Site.GetSerial()))
	}
	for _, spans := range n.Reads {
		h.ints(len(spans))
		for _, s := range spans {
			h.ints(s.Lo, s.Hi, s.Divisor, s.Modulus, s.Chunk, s.Partner, len(s.Terms))
			h.ints(s.Cuts...)
			h.ints(s.Starts...)
			for _, term := range s.Terms {
				h.ints(term.Axis, term.Step)
			}
		}
	}
	h.operation(n)
}

func (h *Hasher) operation(n *Node) {
	switch {
	case n.Op.GetMap() != nil:
		// Most nodes are maps, and this is several times quicker than marshalling them.
		h.buffer = append(h.buffer, 'e')
		h.ints(len(n.Op.GetMap().GetCode()))
		for _, in := range n.Op.GetMap().GetCode() {
			h.ints(len(in.GetOp()), int(in.GetDtype()), int(in.GetBits()), len(in.GetArgs()))
			h.buffer = append(h.buffer, in.GetOp()...)
			for _, arg := range in.GetArgs() {
				h.ints(int(arg))
			}
		}
	case n.Op != nil:
		var err error
		h.buffer, err = proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(h.buffer, 'o'), n.Op)
		Check(err)
	case n.Kept != nil:
		h.buffer = append(h.buffer, 'k')
		h.ints(int(n.Kept.Owner), int(n.Kept.Handle))
	case n.Expansion != nil:
		h.buffer = fmt.Appendf(h.buffer, "c%q%s", n.Name, n.Expansion.Params)
	case n.Source.Path() != "" && !n.Source.IsRemote():
		h.buffer = append(append(h.buffer, 'f'), n.Source.Identity()...)
	default:
		// Hashing the contents would read the whole array, and its versions would list a store.
		h.buffer = fmt.Appendf(h.buffer, "m%p", n.Source)
	}
}

func (h *Hasher) ints(values ...int) {
	h.buffer = binary.AppendUvarint(h.buffer, uint64(len(values)))
	for _, v := range values {
		h.buffer = binary.AppendVarint(h.buffer, int64(v))
	}
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
