package tokenizer

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAgreesWithTheTokenizersLibrary(t *testing.T) {
	file, err := os.Open("testdata/cases.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var designs map[string]struct {
		Tokenizer        json.RawMessage
		Encoded, Decoded []struct {
			Text string
			IDs  []int
		}
	}
	if err := json.NewDecoder(text).Decode(&designs); err != nil {
		t.Fatal(err)
	}
	for name, design := range designs {
		t.Run(name, func(t *testing.T) {
			tokenizer, err := Parse(design.Tokenizer, Settings{})
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range design.Encoded {
				if got, err := tokenizer.Encode(c.Text); err != nil || !slices.Equal(got, c.IDs) {
					t.Errorf("Encode(%q) = %v, %v, want %v", c.Text, got, err, c.IDs)
				}
			}
			for _, c := range design.Decoded {
				if got := tokenizer.Decode(c.IDs, false); got != c.Text {
					t.Errorf("Decode(%v) = %q, want %q", c.IDs, got, c.Text)
				}
			}
		})
	}
}

func TestRefusesByName(t *testing.T) {
	const model = `"model": {"type": "BPE", "vocab": {"a": 0}}`
	for text, want := range map[string]string{
		`{"model": {"type": "Unigram", "vocab": [["a", 0]]}}`:                        `model "Unigram" is not supported`,
		`{"model": {"vocab": {"a": 0}, "merges": ["a b"]}}`:                          `merge 0, of "a" and "b"`,
		`{"model": {"vocab": {"a": 4294967296}}}`:                                    `gives "a" the id 4294967296`,
		`{"model": {"vocab": {"a": 0}, "dropout": 0.1}}`:                             "dropout",
		`{"normalizer": {"type": "Precompiled"}, ` + model + `}`:                     `normalizer "Precompiled"`,
		`{"pre_tokenizer": {"type": "Bert"}, ` + model + `}`:                         `pre_tokenizer "Bert"`,
		`{"post_processor": {"type": "Roberta"}, ` + model + `}`:                     `post_processor "Roberta"`,
		`{"decoder": {"type": "WordPiece"}, ` + model + `}`:                          `decoder "WordPiece"`,
		`{"decoder": {"type": "Replace", "pattern": {"Regex": "("}}, ` + model + `}`: `pattern "("`,
		`{}`: "no vocab",
		`{`:  "unexpected end",
	} {
		if _, err := Parse([]byte(text), Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%s): %v, want an error with %q", text, err, want)
		}
	}
}
