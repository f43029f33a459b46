package python

import "unsafe"

// Go allocates each number that it puts in an interface, and a tuple twice. That would be most of
// what arithmetic costs, so the functions here point a Value at memory that they have found themselves.

// A box is how Go lays out a Value.
type box struct{ methods, data unsafe.Pointer }

func boxOf(v *Value) *box { return (*box)(unsafe.Pointer(v)) }

// boxAt returns the value at data, which has the type of like and must never change.
func boxAt(like Value, data unsafe.Pointer) Value {
	boxOf(&like).data = data
	return like
}

// identical reports whether x and y are copies of one Value. Equal values need not be.
func identical(x, y Value) bool { return *boxOf(&x) == *boxOf(&y) }

// address stands for v's identity in a hash.
func address(v Value) uint64 { return uint64(uintptr(boxOf(&v).data)) >> 3 }

// numbersPerBlock is small because one number that lives on keeps its whole block.
const numbersPerBlock = 8

// numbers is memory for Ints and Floats.
type numbers struct {
	block *[numbersPerBlock]uint64
	left  uint
}

func (n *numbers) next() unsafe.Pointer {
	if n.left == 0 {
		n.block, n.left = new([numbersPerBlock]uint64), numbersPerBlock
	}
	n.left--
	return unsafe.Pointer(&n.block[n.left%numbersPerBlock])
}

// NewFloat is a quicker way to make x a Value.
func (n *numbers) NewFloat(x Float) Value {
	p := n.next()
	*(*Float)(p) = x
	return boxAt(Float(0), p)
}

var smallInts = func() (table [1024]Int) {
	for i := range table {
		table[i] = Int(i)
	}
	return table
}()

// NewInt is a quicker way to make x a Value.
func (n *numbers) NewInt(x Int) Value {
	if uint64(x) < uint64(len(smallInts)) {
		return boxAt(Int(0), unsafe.Pointer(&smallInts[x]))
	}
	p := n.next()
	*(*Int)(p) = x
	return boxAt(Int(0), p)
}

// newTuple returns a tuple, and its n items for the caller to fill in.
func newTuple(n int) (Value, Tuple) {
	var t *Tuple
	switch n {
	case 1, 2:
		both := new(struct {
			Tuple
			items [2]Value
		})
		t, both.Tuple = &both.Tuple, both.items[:n:n]
	case 3:
		both := new(struct {
			Tuple
			items [3]Value
		})
		t, both.Tuple = &both.Tuple, both.items[:]
	default:
		t = new(make(Tuple, n))
	}
	return boxAt(emptyTuple, unsafe.Pointer(t)), *t
}

var emptyTuple Value = Tuple{}

// NewTuple returns a tuple of a copy of the items.
func NewTuple(items ...Value) Value {
	v, t := newTuple(len(items))
	copy(t, items)
	return v
}

// characters has each str of one byte.
var characters = func() (table [128]Value) {
	for i := range table {
		table[i] = Str(rune(i))
	}
	return table
}()

// value is a quicker way to make s a Value.
func (s Str) value() Value {
	if len(s) == 1 {
		return characters[s[0]%128]
	}
	return s
}
