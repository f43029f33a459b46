package function

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/neural"
)

// A cache is [batch, heads, pages, length]. Places are int64 [batch, tokens, 3], and turns
// are [batch, tokens, 2*pairs]; where nothing turns, the places stand in for them.

// usualDim is as long as most heads are.
const usualDim = 256

// A spot is a token's position in its text, which is negative for padding, its slot in the cache,
// and the slot with which the open pages begin.
type spot struct{ position, slot, settled int }

// tokens are a block's places and turns.
type tokens struct {
	places  []int64
	turns   []float32
	turning int
}

func tokensOf(places, turns []byte, turnsType nd.DType) tokens {
	t := tokens{places: nd.As[int64](places)}
	if turnsType == nd.Float32 {
		t.turns = nd.As[float32](turns)
		t.turning = len(t.turns) / t.count()
	}
	return t
}

func (t tokens) count() int { return len(t.places) / 3 }

func (t tokens) place(i int) spot {
	return spot{int(t.places[3*i]), int(t.places[3*i+1]), int(t.places[3*i+2])}
}

func (t tokens) turn(i int) []float32 { return t.turns[i*t.turning:][:t.turning] }

// check refuses places outside so many full and open pages. A helping thread must not panic.
func (t tokens) check(full, open int) error {
	for i := range t.count() {
		p := t.place(i)
		if p.settled < 0 || p.settled%neural.PageSlots != 0 || p.settled/neural.PageSlots > full ||
			p.slot < p.settled || p.slot >= p.settled+open*neural.PageSlots {
			return fmt.Errorf("%w: slot %d is not in the %d open pages from slot %d", nd.ErrIndex, p.slot, open, p.settled)
		}
	}
	return nil
}

// tokenRows has a row for each token of [batch, tokens, length], which it copies only if they are not evenly
// spaced, as the columns of a wider product are. It returns the scratch memory that is left.
func tokenRows(v nd.View, scratch []byte) (rows neural.Rows, rest []byte) {
	batch, count := v.Shape[0], v.Shape[1]
	stride := v.Strides[min(count-1, 1)]
	if v.Strides[2] != 1 || stride < 0 || batch > 1 && v.Strides[0] != count*stride {
		args, rest := packArgs([]nd.View{v}, scratch)
		return rowsIn(args[0], v.Shape[2]), rest
	}
	return neural.Rows{Data: nd.As[float32](v.Data)[v.Offset:], Count: batch * count, Stride: stride}, scratch
}

// bindCache makes open pages from keys and values of [batch, tokens, heads*dim], their places and turns,
// and perhaps the page that was open before. Its integer is dim.
func bindCache(spec Spec) (Func, error) {
	if err := spec.check(4, 1); err != nil {
		return Func{}, err
	}
	dim := spec.param(0)
	length := neural.PageLength(dim)
	return Func{
		Scratch: func(b *Block) int { return roomForArgs(b.Args) },
		Run: func(b *Block) error {
			keys, room := tokenRows(b.Args[0], b.Scratch)
			values, room := tokenRows(b.Args[1], room)
			args, _ := packArgs(b.Args[2:], room)
			old, out := nd.As[float32](args[2]), nd.As[float32](b.Out.Bytes())
			t, count, heads, pages := tokensOf(args[0], args[1], b.Args[3].DType), b.Args[0].Shape[1], b.Out.Shape[1], b.Out.Shape[2]
			if err := t.check(math.MaxInt, pages); err != nil {
				return err
			}
			b.divide(b.Out.Shape[0]*heads, max(worthSharing/(pages*length+8*count*dim), 1), func(lo, hi int) {
				room := slices.Grow(make([]float32, 0, usualDim), dim)[:dim]
				for item := lo; item < hi; item++ {
					own, kept := out[item*pages*length:][:pages*length], 0
					if old != nil {
						kept = copy(own, old[item*length:][:length])
					}
					clear(own[kept:])
					for i := item / heads * count; i < (item/heads+1)*count; i++ {
						slot, at := t.place(i).slot-t.place(i).settled, item%heads*dim
						key, value := keys.From(i, at).Data[:dim], values.From(i, at).Data[:dim]
						neural.Store(own[slot/neural.PageSlots*length:], slot%neural.PageSlots, key, value, t.turn(i), room)
					}
				}
			})
			return nil
		},
	}, nil
}

// bindSettle makes a cache's full pages from the old ones and the open ones. Its
// integers are how many pages it takes of each, and the rest are zeros.
func bindSettle(spec Spec) (Func, error) {
	if err := spec.check(2, 2); err != nil {
		return Func{}, err
	}
	settled, filled := spec.param(0), spec.param(1)
	if len(spec.Args[0].Shape) != 4 || len(spec.Args[1].Shape) != 4 || settled < 0 || settled > spec.Args[0].Shape[2] || filled > spec.Args[1].Shape[2] {
		return Func{}, fmt.Errorf("%w: the cache has not %d full and %d open pages", nd.ErrIndex, settled, filled)
	}
	return Func{
		Piecewise: true,
		Scratch:   func(b *Block) int { return roomForArgs(b.Args[1:]) },
		Run: func(b *Block) error {
			heads, pages, length := b.Out.Shape[1], b.Out.Shape[2], b.Out.Shape[3]
			if !b.wholeRows() || length != lastOf(b.Args[0].Shape) || length != lastOf(b.Args[1].Shape) {
				return errCutRows
			}
			args, _ := packArgs(b.Args[1:], b.Scratch)
			open, out := nd.As[float32](args[0]), nd.As[float32](b.Out.Bytes())
			b.divide(len(out)/length, max(worthSharing/length, 1), func(lo, hi int) {
				for item := lo; item < hi; item++ {
					switch own, head, number := out[item*length:][:length], item/pages, b.At[2]+item%pages; {
					case number < settled:
						copy(own, b.page([3]int{b.At[0] + head/heads, b.At[1] + head%heads, number}))
					case number < settled+filled:
						copy(own, open[(head*b.Args[1].Shape[2]+number-settled)*length:])
					default:
						clear(own)
					}
				}
			})
			return nil
		},
	}, nil
}

// bindAttend takes the full pages, the open ones, queries of [batch, tokens, heads*group*dim], and their
// places and turns. Its integers are dim, group, the most slots that a token sees, and the bits of the scale.
func bindAttend(spec Spec) (Func, error) {
	if err := spec.check(5, 4); err != nil {
		return Func{}, err
	}
	dim, group, window, scale := spec.param(0), spec.param(1), spec.param(2), math.Float32frombits(uint32(spec.param(3)))
	length, together := neural.PageLength(dim), max(neural.QueryBlock/group, 1)
	return Func{
		Piecewise: true,
		Scratch:   func(b *Block) int { return roomForArgs(b.Args[1:]) },
		Run: func(b *Block) error {
			if !b.wholeRows() {
				return errCutRows
			}
			queries, room := tokenRows(b.Args[2], b.Scratch)
			args, _ := packArgs([]nd.View{b.Args[1], b.Args[3], b.Args[4]}, room)
			open, out := nd.As[float32](args[0]), rowsIn(b.Out.Bytes(), lastOf(b.Out.Shape))
			t, count, heads, pages := tokensOf(args[1], args[2], b.Args[4].DType), b.Out.Shape[1], b.Args[1].Shape[1], b.Args[1].Shape[2]
			if err := t.check(b.Args[0].Shape[2], pages); err != nil {
				return err
			}
			blocks := (count + together - 1) / together
			work := min(t.place(count-1).slot+1, window) * min(count, together) * group * dim
			b.divide(b.Out.Shape[0]*heads*blocks, max(worthSharing/work, 1), func(lo, hi int) {
				for item := lo; item < hi; item++ {
					row, head, from := item/blocks/heads, item/blocks%heads, item%blocks*together
					a := neural.NewAttention()
					for i := row*count + from; i < row*count+min(from+together, count); i++ {
						p := t.place(i)
						first := max(p.slot-min(max(p.position, 0), window-1), 0)
						for at := head * group * dim; at < (head+1)*group*dim; at += dim {
							a.Queries = append(a.Queries, neural.Query{
								Vector: queries.From(i, at).Data[:dim], Turn: t.turn(i), Out: out.From(i, at).Data[:dim], First: first, End: p.slot + 1,
							})
						}
					}
					settled := t.place(row*count).settled / neural.PageSlots
					a.Attend(func(number int) []float32 {
						if number >= settled {
							return open[((row*heads+head)*pages+number-settled)*length:][:length]
						}
						return b.page([3]int{b.ArgsAt[0][0] + row, b.ArgsAt[0][1] + head, number})[:length]
					}, scale)
					a.Release()
				}
			})
			return nil
		},
	}, nil
}

// page finds one of a cache in the pieces.
func (b *Block) page(at [3]int) []float32 {
pieces:
	for i := range b.Pieces {
		v := &b.Pieces[i].View
		offset := v.Offset
		for axis, index := range at {
			if index -= b.Pieces[i].At[axis]; index < 0 || index >= v.Shape[axis] {
				continue pieces
			}
			offset += index * v.Strides[axis]
		}
		return nd.As[float32](v.Data)[offset:]
	}
	return nil
}
