package tokenizer

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var plainNormalizers = map[string]func(string) string{
	"NFC": norm.NFC.String, "NFD": norm.NFD.String, "NFKC": norm.NFKC.String, "NFKD": norm.NFKD.String,
	"Lowercase": strings.ToLower,
}

func newNormalizer(p *part) (func(string) string, error) {
	if p == nil {
		p = &part{Type: "Sequence"}
	}
	switch p.Type {
	case "Sequence":
		return chain(p.Normalizers, newNormalizer)
	case "Replace":
		return newReplacer(p)
	case "Prepend":
		return func(text string) string {
			if text == "" {
				return ""
			}
			return p.Prepend + text
		}, nil
	case "Strip":
		return func(text string) string {
			if p.StripLeft {
				text = strings.TrimLeftFunc(text, unicode.IsSpace)
			}
			if p.StripRight {
				text = strings.TrimRightFunc(text, unicode.IsSpace)
			}
			return text
		}, nil
	}
	if normalize := plainNormalizers[p.Type]; normalize != nil {
		return normalize, nil
	}
	return nil, unsupported("normalizer", p.Type)
}

func newReplacer(p *part) (func(string) string, error) {
	if p.Pattern.Regex == "" {
		return func(text string) string { return strings.ReplaceAll(text, p.Pattern.String, p.Content) }, nil
	}
	find, err := newFinder(p.Pattern.Regex)
	return func(text string) string {
		var replaced strings.Builder
		for _, s := range find(text) {
			if s.matched {
				s.text = p.Content
			}
			replaced.WriteString(s.text)
		}
		return replaced.String()
	}, err
}

// chain makes one function of a Sequence's parts.
func chain[T any, F ~func(T) T](parts []*part, build func(*part) (F, error)) (F, error) {
	steps := make([]F, len(parts))
	for i, p := range parts {
		var err error
		if steps[i], err = build(p); err != nil {
			return nil, err
		}
	}
	return func(value T) T {
		for _, step := range steps {
			value = step(value)
		}
		return value
	}, nil
}
