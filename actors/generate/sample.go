package generate

import (
	"cmp"
	"math"
	"slices"
)

// likeliest is the index of the first greatest logit, or -1 if any is NaN.
func likeliest(logits []float32) int {
	best, greatest := 0, logits[0]
	for id, logit := range logits {
		if !(logit <= greatest) {
			if math.IsNaN(float64(logit)) {
				return -1
			}
			best, greatest = id, logit
		}
	}
	return best
}

type candidate struct {
	id     int
	weight float64
}

// draw is the token at which the running probability passes a number from [0, 1).
func draw(logits []float32, greatest float32, o *rules, uniform float64) int {
	candidates := make([]candidate, len(logits))
	for id, logit := range logits {
		candidates[id] = candidate{id, math.Exp(float64(logit-greatest) / o.Temperature)}
	}
	if o.TopK > 0 || o.TopP > 0 {
		slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.id-b.id) })
	}
	if o.TopK > 0 {
		candidates = candidates[:min(o.TopK, len(candidates))]
	}
	if o.TopP > 0 {
		candidates = candidates[:passing(candidates, math.Nextafter(o.TopP, 0))+1]
	}
	// The likeliest has weight 1.
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.weight < o.folder.MinP })
	return candidates[passing(candidates, uniform)].id
}

// passing is the index of the candidate with which the weights exceed a share of their total.
func passing(candidates []candidate, share float64) int {
	total, sum := 0.0, 0.0
	for _, c := range candidates {
		total += c.weight
	}
	for i, c := range candidates {
		if sum += c.weight; sum > share*total || sum == total {
			return i
		}
	}
	return len(candidates) - 1
}
