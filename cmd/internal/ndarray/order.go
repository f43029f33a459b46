package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
)

// An Order lists axes from the outermost in memory to the innermost. Nil is row-major.
type Order []int

// ColumnMajor is Fortran's order.
func ColumnMajor(rank int) Order {
	order := make(Order, rank)
	for i := range order {
		order[i] = rank - 1 - i
	}
	return order.normal()
}

func (o Order) normal() Order {
	if slices.IsSorted(o) {
		return nil
	}
	return o
}

func (o Order) axis(i int) int {
	if o == nil {
		return i
	}
	return o[i]
}

// Without is the order of the axes that remain once some are dropped.
func (o Order) Without(axes []int) Order {
	var rest Order
	for _, axis := range o {
		if dropped, found := slices.BinarySearch(axes, axis); !found {
			rest = append(rest, axis-dropped)
		}
	}
	return rest.normal()
}

// fill sets the strides of a packed array.
func (o Order) fill(strides, shape []int) {
	stride := 1
	for i := len(shape) - 1; i >= 0; i-- {
		axis := o.axis(i)
		strides[axis], stride = stride, stride*max(shape[axis], 1)
	}
}

// packs reports whether elements lie side by side in this order.
func (o Order) packs(shape, strides []int) bool {
	stride := 1
	for i := len(shape) - 1; i >= 0; i-- {
		axis := o.axis(i)
		if shape[axis] != 1 && strides[axis] != stride {
			return slices.Contains(shape, 0)
		}
		stride *= shape[axis]
	}
	return true
}

// toMemory arranges an expression's axes as they lie in memory, and fromMemory undoes that.
func (o Order) toMemory(x expr.Array) expr.Array {
	if o == nil {
		return x
	}
	return x.Transpose(o...)
}

func (o Order) fromMemory(x expr.Array) expr.Array {
	back := slices.Clone(o)
	for i, axis := range o {
		back[axis] = i
	}
	return back.toMemory(x)
}

// IsPacked reports whether a's elements lie side by side in an order.
func (a *Array) IsPacked(order Order) bool { return order.packs(a.shape, a.strides) }

// IsRowMajor reports whether later axes take shorter steps through memory.
func (a *Array) IsRowMajor() bool {
	shortest := 0
	for axis := len(a.shape) - 1; axis >= 0; axis-- {
		if stride := abs(a.strides[axis]); a.shape[axis] > 1 && stride != 0 {
			if stride < shortest {
				return false
			}
			shortest = stride
		}
	}
	return true
}

// Order is the one that NumPy keeps for a copy of a.
func (a *Array) Order() Order {
	if a.IsPacked(nil) {
		return nil
	}
	if reversed := ColumnMajor(len(a.shape)); a.IsPacked(reversed) {
		return reversed
	}
	order := Order(count(len(a.shape)))
	slices.SortStableFunc(order, func(i, j int) int { return abs(a.strides[j]) - abs(a.strides[i]) })
	return order.normal()
}

// OrderOf is that of an elementwise result. It follows the operands where they agree, and is row-major elsewhere.
func OrderOf(rank int, operands []Value) Order {
	for i := 0; rank > 1 && i < len(operands); i++ {
		if a := operands[i].Array; a != nil && !a.IsRowMajor() {
			return agreedOrder(rank, operands)
		}
	}
	return nil
}

func agreedOrder(rank int, operands []Value) Order {
	order := Order(count(rank))
	for i := rank - 2; i >= 0; i-- {
		axis, to := order[i], i
		for j := i + 1; j < rank; j++ {
			inside, decided := liesInside(axis, order[j], rank, operands)
			if decided && !inside {
				break
			} else if decided {
				to = j
			}
		}
		copy(order[i:to], order[i+1:])
		order[to] = axis
	}
	return order.normal()
}

// liesInside reports whether one axis has the shorter stride in every operand that moves along both, if any does.
func liesInside(axis, other, rank int, operands []Value) (inside, decided bool) {
	for i := range operands {
		if a := operands[i].Array; a != nil {
			if own, theirs := abs(a.step(axis, rank)), abs(a.step(other, rank)); own != 0 && theirs != 0 {
				if decided = true; own >= theirs {
					return false, true
				}
			}
		}
	}
	return decided, decided
}

// step is a's stride along an axis, once it is broadcast to some rank.
func (a *Array) step(axis, rank int) int {
	if axis -= rank - len(a.shape); axis < 0 || a.shape[axis] == 1 {
		return 0
	}
	return a.strides[axis]
}

func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func abs(n int) int { return max(n, -n) }
