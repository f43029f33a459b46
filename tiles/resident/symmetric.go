package resident

import "github.com/troupe-array/troupe/tiles/internal/nd"

// multiplySymmetric multiplies a matrix by its own transpose. Of two blocks that mirror each other it computes one.
// The kernels halve a block on the diagonal themselves, so two of those make an item, and all items cost the same.
func (m *Machine) multiplySymmetric(c, a, b View, cost int) {
	const blockSide = 256
	side := max(c.Shape[0]/blockSide&^1, 2)
	items := side * side / 2
	must(m.share(items, cost/2/items+1, func(h *hand, lo, hi int) error {
		for item := lo; item < hi; item++ {
			switch row, offset := item%side, item/side; {
			case offset > 0:
				h.multiplyBlock(c, a, b, row, (row+offset)%side, side)
			case row < side/2:
				h.multiplyBlock(c, a, b, row, row+side/2, side)
			default:
				h.multiplyBlock(c, a, b, row, row, side)
				h.multiplyBlock(c, a, b, row-side/2, row-side/2, side)
			}
		}
		return nil
	}))
}

// multiplyBlock computes one of side×side blocks, and copies it to its mirror image.
func (h *hand) multiplyBlock(c, a, b View, row, column, side int) {
	const unit = 16
	h.views.reset()
	order, depth := a.Shape[0], a.Shape[1]
	bound := func(i int) int { return min(ceilDiv(i*order/side, unit)*unit, order) }
	part := func(v View, top, left, rows, columns int) View {
		v.Offset, v.Shape = v.Offset+top*v.Strides[0]+left*v.Strides[1], h.views.copyOf([]int{rows, columns})
		return v
	}
	top, left := bound(row), bound(column)
	rows, columns := bound(row+1)-top, bound(column+1)-left
	h.multiply(part(c, top, left, rows, columns), part(a, top, 0, rows, depth), part(b, 0, left, depth, columns))
	if row != column {
		turned := c
		turned.Strides = h.views.copyOf([]int{c.Strides[1], c.Strides[0]})
		nd.Copy(part(c, left, top, columns, rows), part(turned, left, top, columns, rows))
	}
}
