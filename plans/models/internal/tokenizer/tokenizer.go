// Package tokenizer reads Hugging Face's tokenizer.json, for byte-level and byte-fallback BPE.
//
// Text passes through added tokens, a normalizer, a pre-tokenizer, the merges and a
// template, as in the tokenizers library. A part that it does not know is refused by name.
package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Tokenizer turns text into ids and back. It is safe for concurrent use.
type Tokenizer struct {
	// Named is that of its [Settings].
	Named map[string]string

	// raw are the added tokens that are looked for before the text is normalized, and normalized after.
	raw, normalized addedTokens
	normalize       func(string) string
	preTokenize     splitter
	model           *bpe
	before, after   []int
	decode          decoder
	// added has the tokens whose ids are not the model's to spell.
	added map[int]AddedToken
}

type file struct {
	AddedTokens   []AddedToken `json:"added_tokens"`
	Normalizer    *part        `json:"normalizer"`
	PreTokenizer  *part        `json:"pre_tokenizer"`
	PostProcessor *part        `json:"post_processor"`
	Decoder       *part        `json:"decoder"`
	Model         bpeFile      `json:"model"`
}

// part has the fields of every kind of normalizer, pre-tokenizer, post-processor and decoder.
type part struct {
	Type                                             string
	Normalizers, Pretokenizers, Processors, Decoders []*part

	Pattern                                 pattern
	Content, Prepend, Replacement, Behavior string
	Invert                                  bool
	Start, Stop                             int
	StripLeft                               bool   `json:"strip_left"`
	StripRight                              bool   `json:"strip_right"`
	IndividualDigits                        bool   `json:"individual_digits"`
	PrependScheme                           string `json:"prepend_scheme"`
	AddPrefixSpace                          *bool  `json:"add_prefix_space"`
	UseRegex                                *bool  `json:"use_regex"`
	Split                                   *bool

	Single        []struct{ SpecialToken *struct{ ID string } }
	SpecialTokens map[string]struct{ IDs []int } `json:"special_tokens"`
}

type pattern struct{ String, Regex string }

func unlessFalse(option *bool) bool { return option == nil || *option }

func unsupported(field, kind string) error { return fmt.Errorf("%s %q is not supported", field, kind) }

// Parse reads the contents of a tokenizer.json.
func Parse(text []byte, settings Settings) (*Tokenizer, error) {
	var f file
	err := json.Unmarshal(text, &f)
	if f.Model.Type != "" && f.Model.Type != "BPE" {
		return nil, fmt.Errorf("%w; only BPE is", unsupported("model", f.Model.Type))
	} else if err != nil {
		return nil, err
	}
	settings.apply(&f)
	t := &Tokenizer{Named: settings.Named, added: map[int]AddedToken{}}
	var errs [4]error
	t.model, errs[0] = newBPE(&f.Model)
	t.normalize, errs[1] = newNormalizer(f.Normalizer)
	t.preTokenize, errs[2] = newSplitter(f.PreTokenizer)
	t.decode, errs[3] = newDecoder(f.Decoder)
	if err := errors.Join(append(errs[:], t.addTemplate(f.PostProcessor))...); err != nil {
		return nil, err
	}
	for _, token := range f.AddedTokens {
		tokens := &t.raw
		if token.Normalized {
			tokens, token.Content = &t.normalized, t.normalize(token.Content)
		}
		if !token.Special || !settings.SplitSpecial {
			tokens.add(token)
		}
		t.added[token.ID] = token
	}
	return t, nil
}

// addTemplate notes the ids that a post-processor puts around a text.
func (t *Tokenizer) addTemplate(p *part) error {
	if p == nil {
		return nil
	}
	switch p.Type {
	case "ByteLevel": // It changes only offsets.
	case "Sequence":
		for _, inner := range p.Processors {
			if err := t.addTemplate(inner); err != nil {
				return err
			}
		}
	case "TemplateProcessing":
		var before []int
		side := &before
		for _, item := range p.Single {
			if item.SpecialToken == nil {
				side = &t.after
			} else {
				*side = append(*side, p.SpecialTokens[item.SpecialToken.ID].IDs...)
			}
		}
		t.before = append(before, t.before...)
	default:
		return unsupported("post_processor", p.Type)
	}
	return nil
}

// Encode gives a text's ids, with the special tokens of the template.
func (t *Tokenizer) Encode(text string) ([]int, error) {
	ids, err := t.EncodeBare(text)
	if err != nil {
		return nil, err
	}
	return append(append(append([]int{}, t.before...), ids...), t.after...), nil
}

// EncodeBare gives only the text's own ids.
func (t *Tokenizer) EncodeBare(text string) ([]int, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	var ids []int
	for i, outer := range t.raw.cut(text) {
		if outer.text == "" {
			ids = append(ids, outer.id)
			continue
		}
		for j, inner := range t.normalized.cut(t.normalize(outer.text)) {
			if inner.text == "" {
				ids = append(ids, inner.id)
				continue
			}
			for _, word := range t.preTokenize(inner.text, i == 0 && j == 0) {
				ids = t.model.appendIDs(ids, word)
			}
		}
	}
	return ids, nil
}

// Decode gives the text of ids. It leaves out those that have no piece, and special tokens unless they are wanted.
func (t *Tokenizer) Decode(ids []int, special bool) string {
	pieces := make([]string, 0, len(ids))
	for _, id := range ids {
		token, ok := t.added[id]
		if !ok {
			token.Content, ok = t.model.piece(id)
		}
		if ok && (special || !token.Special) {
			pieces = append(pieces, token.Content)
		}
	}
	return strings.Join(t.decode(pieces), "")
}
