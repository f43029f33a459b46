package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// columns is the sorting network of AVX2, whose shuffles are slow and whose registers are few.
// The keys ascend down one lane of all the vectors and then down the next, so that most exchanges
// are between whole vectors. A transpose ends it. Vectors that find no register wait on the stack.
type columns struct {
	simd.Typed
	count int
	// held has the vectors that are in registers, the least recently used first.
	held      []int
	registers map[int]op
	free      []op
}

var waiting = reg.RBX

// columnsKernel writes whole vectors: as many as its network has.
func columnsKernel(e simd.Typed) {
	e.SizedKernel("network", "networkRun")
	e.Locate(waiting, e.Local((mostVectors+1)*e.Bytes).Offset(e.Bytes-1))
	e.Keep(waiting, simd.Imm(-e.Bytes))
	for count := e.Width(); count <= mostVectors; count *= 2 {
		e.If(e.Arg("count"), simd.AtMost, e.Width()*count, func() {
			c := &columns{Typed: e, count: count, registers: map[int]op{}}
			for i := range e.Registers {
				c.free = append(c.free, e.Register(i))
			}
			c.read()
			c.sortDown(0, count)
			for group := 2; group <= e.Width(); group *= 2 {
				c.mergeLanes(group)
			}
			c.write()
			e.Return()
		})
	}
	e.Return()
}

func (c *columns) take() (r op) {
	if len(c.free) == 0 {
		v := c.held[0]
		c.Set("VMOVAPS", c.registers[v], simd.At(waiting, v*c.Bytes))
		c.release(c.claim(v))
	}
	r, c.free = c.free[0], c.free[1:]
	return r
}

func (c *columns) release(registers ...op) { c.free = append(c.free, registers...) }

// claim gives the caller a register that has vector v, until it is put back.
func (c *columns) claim(v int) op {
	if i := slices.Index(c.held, v); i >= 0 {
		c.held = slices.Delete(c.held, i, i+1)
		return c.registers[v]
	}
	r := c.take()
	c.Set("VMOVAPS", simd.At(waiting, v*c.Bytes), r)
	return r
}

func (c *columns) put(v int, r op) { c.held, c.registers[v] = append(c.held, v), r }

// read fills the lanes past the last key with the largest.
func (c *columns) read() {
	largest, stride, left := c.take(), c.take(), c.take()
	c.Fetch(reg.RSI, "from")
	c.SplatInto(largest, c.T, c.T.SignBit()-1)
	c.SplatInto(stride, c.T, uint64(c.Width()))
	// A lane holds a key while left is negative there.
	count := c.Fill(c.take(), c.T, c.Arg("count"))
	loadLanes(c.Typed, partners(c.Typed, 0), left)
	c.Update(left, simd.Sub, c.T, count)
	c.release(count)
	for v := c.count - 1; v >= 0; v-- { // the first to be sorted are the last to be read
		r, from := c.take(), simd.At(reg.RSI, (c.count-1-v)*c.Bytes)
		if c.count > c.Width() && v >= c.count/2 {
			c.Set("VMOVUPS", from, r)
		} else {
			c.Blend(r, c.T, left, c.ReadInto(r, c.T, from, left), largest)
		}
		c.Update(left, simd.Add, c.T, stride)
		c.put(v, r)
	}
	c.release(largest, stride, left)
}

// ordered takes two registers, and gives two with the lesser and the greater of each lane.
func (c *columns) ordered(x, y op) (low, high op) {
	if low = c.take(); c.T.Size == 4 {
		c.Set("VPMINSD", y, x, low)
		c.Set("VPMAXSD", y, x, y)
	} else {
		swapped := c.take()
		greater(c.Typed, x, y, swapped)
		c.Set("VBLENDVPD", swapped, y, x, low)
		c.Set("VBLENDVPD", swapped, x, y, y)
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
		c.Set("VPBLENDD", c.upper(group/2), high, low, first)
		c.Set("VPBLENDD", c.upper(group/2), low, high, high)
		c.release(low)
		c.put(v, c.sortedAcross(first, group/2))
		c.put(w, c.sortedAcross(c.shuffled(high, group-1), group/2))
	}
	c.cleanDown(0, c.count)
}

// sortedAcross makes a bitonic merge's exchanges within groups of lanes.
func (c *columns) sortedAcross(x op, group int) op {
	for distance := group / 2; distance > 0; distance /= 2 {
		other := c.take()
		c.shuffle(x, distance, other)
		low, high := c.ordered(x, other)
		c.Set("VPBLENDD", c.upper(distance), high, low, low)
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
func (c *columns) upper(bit int) op {
	return simd.Imm(map[int]int{4: 0xaa, 8: 0xcc, 16: 0xf0}[bit*c.T.Size])
}

// shuffle sends lane i to lane i^distance.
func (c *columns) shuffle(from op, distance int, to op) {
	parts := distance * c.T.Size / 4
	if within := parts % 4; within != 0 {
		c.Set("VPSHUFD", simd.Imm(0xe4^0x55*within), from, to)
		from = to
	}
	if parts >= 4 {
		c.Set("VPERM2I128", simd.Imm(1), from, from, to)
	}
}

func (c *columns) shuffled(x op, distance int) op {
	c.shuffle(x, distance, x)
	return x
}

// write transposes each square of vectors, and stores its rows.
func (c *columns) write() {
	c.Fetch(reg.RSI, "to")
	for first := 0; first < c.count; first += c.Width() {
		for distance := 1; distance < c.Width(); distance *= 2 {
			for v := first; v < first+c.Width(); v++ {
				if v&distance == 0 {
					c.transposeBlocks(v, distance)
				}
			}
		}
		for lane := range c.Width() {
			row := c.claim(first + lane)
			c.Set("VMOVUPS", row, simd.At(reg.RSI, (lane*c.count+first)*c.T.Size))
			c.release(row)
		}
	}
}

// transposeBlocks swaps the upper lanes of vector v with the lower ones of the vector at a distance.
func (c *columns) transposeBlocks(v, distance int) {
	x, y, low := c.claim(v), c.claim(v+distance), c.take()
	switch distance * c.T.Size {
	case 4:
		c.Set("VMOVSLDUP", y, low)
		c.Set("VPBLENDD", c.upper(distance), low, x, low)
		c.Set("VMOVSHDUP", x, x)
		c.Set("VPBLENDD", c.upper(distance), y, x, y)
	case 8:
		c.Set("VPUNPCKLQDQ", y, x, low)
		c.Set("VPUNPCKHQDQ", y, x, y)
	default:
		c.Set("VPERM2I128", simd.Imm(0x20), y, x, low)
		c.Set("VPERM2I128", simd.Imm(0x31), y, x, y)
	}
	c.release(x)
	c.put(v, low)
	c.put(v+distance, y)
}
