package isa

import "testing"

func TestRequestOnlyLowers(t *testing.T) {
	for _, tc := range []struct {
		level   Level
		request string
		want    Level
	}{
		{AVX512, "", AVX512},
		{AVX512, "avx2", AVX2},
		{AVX512, "Go", Go},
		{AVX2, "avx512", AVX2},
		{AVX2, "neon", AVX2},
		{AVX2, "sse", AVX2},
		{NEON, "avx2", NEON},
		{NEON, "go", Go},
	} {
		if got := lowered(tc.level, tc.request); got != tc.want {
			t.Errorf("lowered(%v, %q) = %v, want %v", tc.level, tc.request, got, tc.want)
		}
	}
}

func TestUseRestores(t *testing.T) {
	before := Current()
	for _, level := range append(Levels(), AVX512) {
		restore := Use(level)
		if got, want := Current(), min(level, Supported()); got != want {
			t.Errorf("after Use(%v), Current() = %v, want %v", level, got, want)
		}
		restore()
		if got := Current(); got != before {
			t.Errorf("after restoring, Current() = %v, want %v", got, before)
		}
	}
}
