package workspace

import "testing"

func TestCoresCoverOnceAndKeepTheirHalo(t *testing.T) {
	for length := 1; length < 30; length++ {
		for size := 1; size < 12; size++ {
			for halo := 0; 2*halo < size; halo++ {
				w, err := newWindows([]int{length}, []int{size}, []int{halo})
				if err != nil {
					t.Fatal(err)
				}
				covered := 0
				for i := range w.count() {
					window, core := w.extents(i, []int{length})
					lo, hi := core.Lo[0], core.Hi[0]
					if lo != covered || hi <= lo || window.Size() != min(size, length) || window.Lo[0] < 0 || window.Hi[0] > length ||
						window.Lo[0] > max(lo-halo, 0) || window.Hi[0] < min(hi+halo, length) {
						t.Fatalf("length %d, size %d, halo %d: window %d is %v with the core %v", length, size, halo, i, window, core)
					}
					covered = hi
				}
				if covered != length {
					t.Fatalf("length %d, size %d, halo %d: the cores end at %d", length, size, halo, covered)
				}
			}
		}
	}
}
