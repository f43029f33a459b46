package generate

import (
	"math"
	"testing"
)

func TestLikeliest(t *testing.T) {
	nan, never := float32(math.NaN()), float32(math.Inf(-1))
	for _, tc := range []struct {
		logits []float32
		want   int
	}{
		{[]float32{1}, 0}, {[]float32{1, 2, 3}, 2}, {[]float32{never, 3, 1, 3}, 1}, {[]float32{never, never}, 0},
		{[]float32{nan, 1}, -1}, {[]float32{2, nan, 3}, -1}, {[]float32{2, 1, nan}, -1},
	} {
		if got := likeliest(tc.logits); got != tc.want {
			t.Errorf("likeliest(%v) = %d, want %d", tc.logits, got, tc.want)
		}
	}
}

func TestDraw(t *testing.T) {
	var logits []float32
	for _, p := range []float64{0.1, 0, 0.4, 0.2, 0.3} {
		logits = append(logits, float32(math.Log(p)))
	}
	for _, tc := range []struct {
		name    string
		options Options
		want    [5]int
	}{
		{"plain", Options{Temperature: 1}, [5]int{21, 0, 84, 42, 63}},
		{"cold", Options{Temperature: 0.5}, [5]int{7, 0, 112, 28, 63}},
		{"frozen", Options{Temperature: 1e-300}, [5]int{2: 210}},
		{"top-k", Options{Temperature: 1, TopK: 2}, [5]int{2: 120, 4: 90}},
		{"top-p", Options{Temperature: 1, TopP: 0.5}, [5]int{2: 120, 4: 90}},
		{"top-p of top-k", Options{Temperature: 1, TopK: 2, TopP: 0.5}, [5]int{2: 210}},
		{"top-k of the unlikely", Options{Temperature: 0.1, TopK: 3}, [5]int{2: 199, 4: 11}},
		{"the least top-p", Options{Temperature: 1, TopP: math.SmallestNonzeroFloat64}, [5]int{2: 210}},
		{"no limit", Options{Temperature: 1, TopK: 9, TopP: 1}, [5]int{21, 0, 84, 42, 63}},
	} {
		const draws = 210
		var got [5]int
		for i := range draws {
			got[draw(logits, logits[likeliest(logits)], &rules{Options: tc.options}, (float64(i)+0.5)/draws)]++
		}
		if got != tc.want {
			t.Errorf("%s: drew %v, want %v", tc.name, got, tc.want)
		}
	}
}
