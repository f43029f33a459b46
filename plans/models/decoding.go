package models

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
)

// Decoding is how a folder's generation_config.json wants tokens chosen. It must not be changed.
//
// Seam: for package actors/generate.
type Decoding struct {
	EndTokens   []int
	StopStrings []string
	// These apply to random draws only. At 0, the last three set no limit.
	Temperature, TopP, MinP float64
	TopK                    int
	// RepetitionPenalty divides the logit of each id that the text has, or multiplies it if it is negative.
	RepetitionPenalty float64

	biases                       []bias
	noRepeat, minLength, minNew  int
	suppressed, suppressedAtOnce []int
	forcedFirst, forcedLast      []int
	// refused is about a setting that troupe lacks, and refusedDraw about one that only random draws use.
	refused, refusedDraw error
}

// A bias is added to the logit of the last of some ids, if the text ends with the others.
type bias struct {
	ids []int
	by  float32
}

func (b *bias) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[2]any{&b.ids, &b.by})
}

var never = float32(math.Inf(-1))

// These would change the ids, and are refused unless they have the value that does nothing.
var (
	lackedSettings = map[string]string{
		"num_beams": "1", "num_beam_groups": "1", "num_return_sequences": "1", "guidance_scale": "1", "penalty_alpha": "0",
		"encoder_repetition_penalty": "1", "encoder_no_repeat_ngram_size": "0", "token_healing": "false", "max_time": "null",
		"exponential_decay_length_penalty": "null", "dola_layers": "null", "constraints": "null", "force_words_ids": "null",
		"watermarking_config": "null",
	}
	lackedDrawSettings = map[string]string{"typical_p": "1", "epsilon_cutoff": "0", "eta_cutoff": "0", "top_h": "null"}
)

func readDecoding(dir string, vocabulary int) (Decoding, error) {
	c, err := readConfig(dir, "generation_config.json", true)
	if err == nil && c.fields == nil {
		c, err = readConfig(dir, "config.json", false)
	}
	if err != nil {
		return Decoding{}, err
	}
	known := func(key string, ids []int) []int {
		if slices.ContainsFunc(ids, func(id int) bool { return id < 0 || id >= vocabulary }) {
			c.fail(key, "has %v, but the model's ids run from 0 to %d", ids, vocabulary-1)
		}
		return ids
	}
	ids := func(key string) []int { return known(key, list[int](c, key)) }
	d := Decoding{
		EndTokens: list[int](c, "eos_token_id"), StopStrings: list[string](c, "stop_strings"),
		Temperature: within(c, "temperature", 1, math.MaxFloat32), TopK: int(within(c, "top_k", 0, math.MaxInt32)),
		TopP: max(within(c, "top_p", 1, 1), math.SmallestNonzeroFloat64), MinP: within(c, "min_p", 0, 1),
		RepetitionPenalty: positive(c, "repetition_penalty", 1.0), noRepeat: setting(c, "no_repeat_ngram_size", 0),
		minNew: setting(c, "min_new_tokens", 0), biases: setting[[]bias](c, "sequence_bias", nil),
		suppressed: list[int](c, "suppress_tokens"), suppressedAtOnce: list[int](c, "begin_suppress_tokens"),
		forcedFirst: ids("forced_bos_token_id"), forcedLast: ids("forced_eos_token_id"),
		refused: refusal(c, lackedSettings), refusedDraw: refusal(c, lackedDrawSettings),
	}
	if !c.has("min_new_tokens") {
		d.minLength = setting(c, "min_length", 0)
	}
	for _, word := range setting[[][]int](c, "bad_words_ids", nil) {
		if len(word) != 1 || !slices.Contains(d.EndTokens, word[0]) {
			d.biases = append(d.biases, bias{known("bad_words_ids", word), never})
		}
	}
	for _, b := range d.biases {
		known("sequence_bias", b.ids)
	}
	if setting(c, "cache_implementation", "") == "quantized" {
		d.refused = refusal(c, map[string]string{"cache_implementation": "null"})
	}
	return d, *c.err
}

func within(c config, key string, otherwise, most float64) float64 {
	value := setting(c, key, otherwise)
	if value < 0 || value > most {
		c.fail(key, "is %v, but must be from 0 to %v", value, most)
	}
	return value
}

func refusal(c config, harmless map[string]string) (err error) {
	c.err = &err
	for _, key := range slices.Sorted(maps.Keys(harmless)) {
		if value := string(c.fields[key]); c.has(key) && value != harmless[key] && value != harmless[key]+".0" {
			c.unsupported(key, "remove it to decode without it")
		}
	}
	return err
}

// Decoding is the folder's settings, unless it has one that would change the ids and that troupe lacks.
//
// Seam: for package actors/generate.
func (m *Model) Decoding(random bool) (Decoding, error) {
	if random {
		return m.decoding, cmp.Or(m.decoding.refused, m.decoding.refusedDraw)
	}
	return m.decoding, m.decoding.refused
}

// Adjust changes the logits that follow a text, which begins with a prompt of some length,
// in transformers' order. last says that there will be no further token.
func (d *Decoding) Adjust(logits []float32, text []int, prompt int, last bool) {
	forbid := func(ids ...int) {
		for _, id := range ids {
			if 0 <= id && id < len(logits) {
				logits[id] = never
			}
		}
	}
	endsWith := func(ids []int) bool { return slices.Equal(text[len(text)-len(ids):], ids) }
	for _, b := range d.biases {
		if n := len(b.ids) - 1; n == 0 || 0 < n && n < len(text) && endsWith(b.ids[:n]) {
			logits[b.ids[n]] += b.by
		}
	}
	if penalty := float32(d.RepetitionPenalty); penalty != 1 {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(text))) {
			if logits[id] < 0 {
				logits[id] *= penalty
			} else {
				logits[id] /= penalty
			}
		}
	}
	for end := d.noRepeat - 1; d.noRepeat > 0 && end < len(text); end++ {
		if endsWith(text[end+1-d.noRepeat : end]) {
			forbid(text[end])
		}
	}
	if len(text) < max(d.minLength, prompt+d.minNew) {
		forbid(d.EndTokens...)
	}
	first := prompt
	if d.forcedFirst != nil && prompt == 1 {
		if first++; len(text) == 1 {
			force(logits, d.forcedFirst)
		}
	}
	if d.forcedLast != nil && last {
		force(logits, d.forcedLast)
	}
	if forbid(d.suppressed...); len(text) == first {
		forbid(d.suppressedAtOnce...)
	}
}

func force(logits []float32, ids []int) {
	for id := range logits {
		if logits[id] = never; slices.Contains(ids, id) {
			logits[id] = 0
		}
	}
}
