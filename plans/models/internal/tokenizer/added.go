package tokenizer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AddedToken is a piece that is cut out of a text whole, before any merge.
type AddedToken struct {
	ID                                  int
	Content                             string
	SingleWord                          bool `json:"single_word"`
	Lstrip, Rstrip, Normalized, Special bool
}

// UnmarshalJSON reads an object, or only the spelling of a special token.
func (t *AddedToken) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		t.Special = true
		return json.Unmarshal(text, &t.Content)
	}
	type fields AddedToken
	var given struct {
		fields
		Normalized *bool
	}
	err := json.Unmarshal(text, &given)
	*t = AddedToken(given.fields)
	t.Normalized = *cmp.Or(given.Normalized, new(!t.Special))
	return err
}

// addedTokens lists tokens by their first byte, the longest first.
type addedTokens [256][]AddedToken

func (a *addedTokens) add(token AddedToken) {
	if token.Content == "" {
		return
	}
	list := &a[token.Content[0]]
	at, _ := slices.BinarySearchFunc(*list, token, func(x, y AddedToken) int { return len(y.Content) - len(x.Content) })
	*list = slices.Insert(*list, at, token)
}

// segment is some text, or else an added token's id.
type segment struct {
	text string
	id   int
}

// cut takes the added tokens out of a text, leftmost and longest first.
func (a *addedTokens) cut(text string) []segment {
	var segments []segment
	addText := func(s string) {
		if s != "" {
			segments = append(segments, segment{text: s})
		}
	}
	start := 0
	for at := 0; at < len(text); {
		list := a[text[at]]
		i := slices.IndexFunc(list, func(t AddedToken) bool { return strings.HasPrefix(text[at:], t.Content) })
		if i < 0 {
			at++
			continue
		}
		token, before := list[i], text[start:at]
		previous, _ := utf8.DecodeLastRuneInString(text[:at])
		at += len(token.Content)
		if next, _ := utf8.DecodeRuneInString(text[at:]); token.SingleWord && (inWord(previous) || inWord(next)) {
			continue
		}
		if token.Lstrip {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.Rstrip {
			at = len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		}
		addText(before)
		segments, start = append(segments, segment{id: token.ID}), at
	}
	addText(text[start:])
	return segments
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Pc) }
