package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// columns is the sorting network of AVX2, whose shuffles are slow and whose registers are few.
// The keys ascend down one lane of all the vectors and then down the next, so that most exchanges
// are between whole vectors. A transpose ends it. Vectors that find no register wait on the stack.
type columns struct {
	*emit.Emitter
	count int
	// held has the vectors that are in registers, the least recently used first.
	held      []int
	registers map[int]reg.Register
	free      []reg.Register
}

var waiting = reg.RBX

// columnsKernel writes whole vectors: as many as its network has.
func columnsKernel(e *emit.Emitter) {
	lanes := laneTable(e, "lanes", 0)
	e.Kernel("network"+e.Suffix(), "networkRun")
	e.LEAQ(e.AllocLocal((mostVectors+1)*e.Width).Offset(e.Width-1), waiting)
	e.ANDQ(operand.I32(-e.Width), waiting)
	for count := e.Lanes(); count <= mostVectors; count *= 2 {
		larger := e.NewLabel("larger")
		e.CMPQ(e.Arg("count"), emit.Int(e.Lanes()*count))
		e.JG(larger)
		c := &columns{Emitter: e, count: count, registers: map[int]reg.Register{}}
		for i := range 16 {
			c.free = append(c.free, e.V(i))
		}
		c.read(lanes)
		c.sortDown(0, count)
		for group := 2; group <= e.Lanes(); group *= 2 {
			c.mergeLanes(group)
		}
		c.write()
		e.Return()
		e.Mark(larger)
	}
	e.Return()
}

func (c *columns) take() (r reg.Register) {
	if len(c.free) == 0 {
		v := c.held[0]
		c.VMOVAPS(c.registers[v], emit.At(waiting, v*c.Width))
		c.release(c.claim(v))
	}
	r, c.free = c.free[0], c.free[1:]
	return r
}

func (c *columns) release(registers ...reg.Register) { c.free = append(c.free, registers...) }

// claim gives the caller a register that has vector v, until it is put back.
func (c *columns) claim(v int) reg.Register {
	if i := slices.Index(c.held, v); i >= 0 {
		c.held = slices.Delete(c.held, i, i+1)
		return c.registers[v]
	}
	r := c.take()
	c.VMOVAPS(emit.At(waiting, v*c.Width), r)
	return r
}

func (c *columns) put(v int, r reg.Register) { c.held, c.registers[v] = append(c.held, v), r }

// read fills the lanes past the last key with the largest.
func (c *columns) read(lanes operand.Mem) {
	largest, stride, left := c.take(), c.take(), c.take()
	splat := func(to reg.Register) {
		c.VMOVQ(reg.RAX, to.(reg.Vec).AsX())
		broadcast(c.Emitter, to.(reg.Vec).AsX(), to)
	}
	c.MOVQ(c.Arg("from"), reg.RSI)
	c.MOVQ(emit.ByType[operand.U64](c.Emitter, math.MaxInt32, math.MaxInt64), reg.RAX)
	splat(largest)
	c.MOVQ(operand.U32(c.Lanes()), reg.RAX)
	splat(stride)
	// A lane holds a key while left is negative there.
	subtract, add := emit.ByType(c.Emitter, c.VPSUBD, c.VPSUBQ), emit.ByType(c.Emitter, c.VPADDD, c.VPADDQ)
	count := c.take()
	broadcast(c.Emitter, c.Arg("count"), count)
	emit.ByType(c.Emitter, c.VPMOVZXBD, c.VPMOVZXBQ)(lanes, left)
	subtract(count, left, left)
	c.release(count)
	for v := c.count - 1; v >= 0; v-- { // the first to be sorted are the last to be read
		r, from := c.take(), emit.At(reg.RSI, (c.count-1-v)*c.Width)
		if c.count > c.Lanes() && v >= c.count/2 {
			c.VMOVUPS(from, r)
		} else {
			c.Read(from, left, r)
			emit.ByType(c.Emitter, c.VBLENDVPS, c.VBLENDVPD)(left, r, largest, r)
		}
		add(stride, left, left)
		c.put(v, r)
	}
	c.release(largest, stride, left)
}

// ordered takes two registers, and gives two with the lesser and the greater of each lane.
func (c *columns) ordered(x, y reg.Register) (low, high reg.Register) {
	if low = c.take(); c.Size == 4 {
		c.VPMINSD(y, x, low)
		c.VPMAXSD(y, x, y)
	} else {
		swapped := c.take()
		greater(c.Emitter, x, y, swapped)
		c.VBLENDVPD(swapped, y, x, low)
		c.VBLENDVPD(swapped, x, y, y)
		c.release(swapped)
	}
	c.release(x)
	return low, y
}

func (c *columns) exchange(v, w int) {
	low, high := c.ordered(c.claim(v), c.claim(w))
	c.put(v, low)
	c.put(w, high)
}

// sortDown is Batcher's odd-even merge sort of each lane of some vectors.
func (c *columns) sortDown(first, count int) {
	if count > 1 {
		c.sortDown(first, count/2)
		c.sortDown(first+count/2, count/2)
		c.mergeDown(first, count, 1)
	}
}

func (c *columns) mergeDown(first, count, step int) {
	if count == 2 {
		c.exchange(first, first+step)
		return
	}
	c.mergeDown(first, count/2, 2*step)
	c.mergeDown(first+step, count/2, 2*step)
	for i := 1; i < count-1; i += 2 {
		c.exchange(first+i*step, first+(i+1)*step)
	}
}

// mergeLanes is a bitonic merge of the two sorted halves of each group of lanes.
func (c *columns) mergeLanes(group int) {
	for v := range c.count / 2 {
		w := c.count - 1 - v
		low, high := c.ordered(c.claim(v), c.shuffled(c.claim(w), group-1))
		first := c.take()
		c.VPBLENDD(c.upper(group/2), high, low, first)
		c.VPBLENDD(c.upper(group/2), low, high, high)
		c.release(low)
		c.put(v, c.sortedAcross(first, group/2))
		c.put(w, c.sortedAcross(c.shuffled(high, group-1), group/2))
	}
	c.cleanDown(0, c.count)
}

// sortedAcross makes a bitonic merge's exchanges within groups of lanes.
func (c *columns) sortedAcross(x reg.Register, group int) reg.Register {
	for distance := group / 2; distance > 0; distance /= 2 {
		other := c.take()
		c.shuffle(x, distance, other)
		low, high := c.ordered(x, other)
		c.VPBLENDD(c.upper(distance), high, low, low)
		c.release(high)
		x = low
	}
	return x
}

// cleanDown makes its exchanges between vectors.
func (c *columns) cleanDown(first, count int) {
	if half := count / 2; half > 0 {
		for v := first; v < first+half; v++ {
			c.exchange(v, v+half)
		}
		c.cleanDown(first+half, half)
		c.cleanDown(first, half)
	}
}

// upper selects, in 32-bit parts, the lanes whose number has a bit set.
func (c *columns) upper(bit int) operand.U8 {
	return map[int]operand.U8{4: 0xaa, 8: 0xcc, 16: 0xf0}[bit*c.Size]
}

// shuffle sends lane i to lane i^distance.
func (c *columns) shuffle(from reg.Register, distance int, to reg.Register) {
	parts := distance * c.Size / 4
	if within := parts % 4; within != 0 {
		c.VPSHUFD(operand.U8(0xe4^0x55*within), from, to)
		from = to
	}
	if parts >= 4 {
		c.VPERM2I128(operand.U8(1), from, from, to)
	}
}

func (c *columns) shuffled(x reg.Register, distance int) reg.Register {
	c.shuffle(x, distance, x)
	return x
}

// write transposes each square of vectors, and stores its rows.
func (c *columns) write() {
	c.MOVQ(c.Arg("to"), reg.RSI)
	for first := 0; first < c.count; first += c.Lanes() {
		for distance := 1; distance < c.Lanes(); distance *= 2 {
			for v := first; v < first+c.Lanes(); v++ {
				if v&distance == 0 {
					c.transposeBlocks(v, distance)
				}
			}
		}
		for lane := range c.Lanes() {
			row := c.claim(first + lane)
			c.VMOVUPS(row, emit.At(reg.RSI, (lane*c.count+first)*c.Size))
			c.release(row)
		}
	}
}

// transposeBlocks swaps the upper lanes of vector v with the lower ones of the vector at a distance.
func (c *columns) transposeBlocks(v, distance int) {
	x, y, low := c.claim(v), c.claim(v+distance), c.take()
	switch distance * c.Size {
	case 4:
		c.VMOVSLDUP(y, low)
		c.VPBLENDD(c.upper(distance), low, x, low)
		c.VMOVSHDUP(x, x)
		c.VPBLENDD(c.upper(distance), y, x, y)
	case 8:
		c.VPUNPCKLQDQ(y, x, low)
		c.VPUNPCKHQDQ(y, x, y)
	default:
		c.VPERM2I128(operand.U8(0x20), y, x, low)
		c.VPERM2I128(operand.U8(0x31), y, x, y)
	}
	c.release(x)
	c.put(v, low)
	c.put(v+distance, y)
}
