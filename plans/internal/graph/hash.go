package graph

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/proto"
)

// Hash identifies a node's structure within this process: equal hashes mean equal values.
type Hash = xxh3.Uint128

// Hasher hashes nodes whose arguments it has hashed already.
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
	h.buffer = h.buffer[:0]
	h.ints(int(n.DType), flag(n.Weak), flag(n.Stored), flag(n.Checkpoint), len(n.Args), len(n.Cuts))
	for _, list := range append([][]int{n.Space, n.Reduced, n.Align, n.Tile}, n.Cuts...) {
		h.ints(list...)
	}
	if n.Site != nil {
		h.ints(int(n.Site.GetRank()), int(n.Site.GetRanks()), int(n.Site.GetSerial()))
	}
	for _, arg := range n.Args {
		sum := h.hashes[arg].Bytes()
		h.buffer = append(h.buffer, sum[:]...)
	}
	for _, spans := range n.Reads {
		h.ints(len(spans))
		for _, s := range spans {
			h.ints(s.Lo, s.Hi, s.Divisor, s.Modulus, s.Chunk, s.Partner, len(s.Terms))
			h.ints(s.Cuts...)
			for _, term := range s.Terms {
				h.ints(term.Axis, term.Step)
			}
		}
	}
	h.operation(n)
	if h.hashes == nil {
		h.hashes = map[*Node]Hash{}
	}
	sum := xxh3.Hash128(h.buffer)
	h.hashes[n] = sum
	return sum
}

func (h *Hasher) operation(n *Node) {
	switch {
	case n.Op != nil:
		var err error
		h.buffer, err = proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(h.buffer, 'o'), n.Op)
		Check(err)
	case n.Kept != nil:
		h.buffer = append(h.buffer, 'k')
		h.ints(int(n.Kept.Owner), int(n.Kept.Handle))
	case n.Expansion != nil:
		h.buffer = fmt.Appendf(h.buffer, "c%q%s", n.Name, n.Expansion.Params)
	case n.Source.Path() != "":
		h.buffer = append(append(h.buffer, 'f'), n.Source.Identity()...)
	default:
		// Hashing the contents would read the whole array.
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
