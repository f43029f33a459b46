package factor

import (
	"fmt"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

func TestThinComplexProductsInEveryLayout(t *testing.T) {
	layouts := func(rows, cols int) []Matrix[complex128] {
		byRows := filled[complex128](rows, cols+1, hardMatrices["random"]).columns(1, cols+1)
		byColumns := filled[complex128](cols, rows, hardMatrices["random"]).transposed()
		return []Matrix[complex128]{byRows, byColumns, byRows.conjugated(), byColumns.conjugated()}
	}
	for _, level := range isa.Levels() {
		for _, size := range [][3]int{{1, 1, 1}, {1, 1, 9}, {1, 37, 5}, {19, 1, 33}, {11, 13, 1}, {1, 256, 3}, {1, 3, 257}} {
			t.Run(fmt.Sprint(level, size), func(t *testing.T) {
				defer isa.Use(level)()
				m, n, k := size[0], size[1], size[2]
				room := Room[complex128]{free: dirty[complex128](productRoom[complex128](m, n, k))}
				for _, a := range layouts(m, k) {
					for _, b := range layouts(k, n) {
						c := packed(dirty[complex128](m*(n+2)), m, n+2).columns(1, n+1)
						room.multiply(c, a, b, false)
						checkProduct(t, a, b, c)
						room.multiply(c, a, b, true)
						for i := range m {
							scale(c.row(i), 0.5)
						}
						checkProduct(t, a, b, c)
					}
				}
			})
		}
	}
}
