package generate

import (
	"cmp"
	"math"
	"slices"
)

// likeliest is the index of the first greatest logit, or -1 if any is NaN.
func likeliest(logits []float32) int {
	for best := 0; !math.IsNaN(float64(logits[best])); {
		greatest := logits[best]
		next := slices.IndexFunc(logits[best+1:], func(logit float32) bool { return !(logit <= greatest) })
		if next < 0 {
			return best
		}
		best += 1 + next
	}
	return -1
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
		sortLikeliest(candidates, o.TopK, o.TopP)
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

// sortLikeliest puts the k likeliest first and in order or, if k is 0, those that have a share
// of the weight. Sorting them all would take longer than a small model does for a token.
func sortLikeliest(candidates []candidate, k int, share float64) {
	wanted, heavy := share*totalWeight(candidates), 0
	for least := 1.0 / 16; ; least *= least {
		for i := heavy; i < len(candidates); i++ {
			if candidates[i].weight >= least {
				candidates[heavy], candidates[i] = candidates[i], candidates[heavy]
				heavy++
			}
		}
		if heavy == len(candidates) || k > 0 && heavy >= k || k == 0 && totalWeight(candidates[:heavy]) > wanted {
			break
		}
	}
	slices.SortFunc(candidates[:heavy], func(a, b candidate) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.id-b.id) })
}

func totalWeight(candidates []candidate) (total float64) {
	for _, c := range candidates {
		total += c.weight
	}
	return total
}

// passing is the index of the candidate with which the weights exceed a share of their total.
func passing(candidates []candidate, share float64) int {
	total, sum := totalWeight(candidates), 0.0
	for i, c := range candidates {
		if sum += c.weight; sum > share*total || sum == total {
			return i
		}
	}
	return len(candidates) - 1
}
