package tokenizer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// A splitter cuts text into words, across which nothing merges. first is set at the start of the whole text.
type splitter func(text string, first bool) []string

// byteLevelWords is GPT-2's pattern.
const byteLevelWords = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

func newSplitter(p *part) (splitter, error) {
	if p == nil {
		return splitInTurn(nil)
	}
	switch p.Type {
	case "Sequence":
		return splitInTurn(p.Pretokenizers)
	case "Split":
		return splitAt(cmp.Or(p.Pattern.Regex, regexp2.Escape(p.Pattern.String)), p.Behavior, p.Invert)
	case "Digits":
		if p.IndividualDigits {
			return splitAt(`\p{N}`, "Isolated", false)
		}
		return splitAt(`\p{N}+`, "Isolated", false)
	case "Punctuation":
		return splitAt("[\\p{P}$+<=>^`|~]", cmp.Or(p.Behavior, "Isolated"), false)
	case "Whitespace":
		return splitAt(`\w+|[^\w\s]+`, "Removed", true)
	case "WhitespaceSplit":
		return splitAt(`\s`, "Removed", false)
	case "ByteLevel":
		return splitBytes(p)
	case "Metaspace":
		return splitMetaspace(p)
	}
	return nil, unsupported("pre_tokenizer", p.Type)
}

func splitInTurn(parts []*part) (splitter, error) {
	if len(parts) == 0 {
		return func(text string, _ bool) []string { return []string{text} }, nil
	}
	head, err := newSplitter(parts[0])
	if err != nil {
		return nil, err
	}
	rest, err := splitInTurn(parts[1:])
	return func(text string, first bool) (words []string) {
		for i, word := range head(text, first) {
			words = append(words, rest(word, first && i == 0)...)
		}
		return words
	}, err
}

func splitBytes(p *part) (splitter, error) {
	split, err := splitAt(byteLevelWords, "Isolated", false)
	return func(text string, first bool) []string {
		if unlessFalse(p.AddPrefixSpace) && !strings.HasPrefix(text, " ") {
			text = " " + text
		}
		words := []string{text}
		if unlessFalse(p.UseRegex) {
			words = split(text, first)
		}
		for i, word := range words {
			letters := make([]rune, len(word))
			for j := range len(word) {
				letters[j] = letterOfByte[word[j]]
			}
			words[i] = string(letters)
		}
		return words
	}, err
}

// Byte-level vocabularies write each byte as a visible letter: itself if it is one, and else the next from U+0100.
var letterOfByte, byteOfLetter = func() (letters [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	spare := rune(256)
	for b := range rune(256) {
		if letters[b] = b; b <= ' ' || 0x7f <= b && b <= 0xa0 || b == 0xad {
			letters[b], spare = spare, spare+1
		}
		bytes[letters[b]] = byte(b)
	}
	return letters, bytes
}()

// prepends reports whether a Metaspace puts a space before a text.
func (p *part) prepends(first bool) bool {
	return unlessFalse(p.AddPrefixSpace) && p.PrependScheme != "never" && (first || p.PrependScheme != "first")
}

func splitMetaspace(p *part) (splitter, error) {
	split, err := splitAt(regexp2.Escape(p.Replacement), "MergedWithNext", false)
	return func(text string, first bool) []string {
		text = strings.ReplaceAll(text, " ", p.Replacement)
		if p.prepends(first) && !strings.HasPrefix(text, p.Replacement) {
			text = p.Replacement + text
		}
		if unlessFalse(p.Split) {
			return split(text, first)
		}
		return []string{text}
	}, err
}

// joins says, for each behaviour of a split, whether a stretch goes on the word before it.
var joins = map[string]func(afterMatch, matched bool) bool{
	"Isolated":           func(_, _ bool) bool { return false },
	"Removed":            func(_, _ bool) bool { return false },
	"Contiguous":         func(afterMatch, matched bool) bool { return afterMatch == matched },
	"MergedWithPrevious": func(afterMatch, matched bool) bool { return !afterMatch && matched },
	"MergedWithNext":     func(afterMatch, matched bool) bool { return afterMatch && !matched },
}

func splitAt(pattern, behavior string, invert bool) (splitter, error) {
	join := joins[behavior]
	if join == nil {
		return nil, unsupported("pre_tokenizer: behavior", behavior)
	}
	find, err := newFinder(pattern)
	return func(text string, _ bool) (words []string) {
		afterMatch := false
		for _, s := range find(text) {
			matched := s.matched != invert
			if len(words) > 0 && join(afterMatch, matched) {
				words[len(words)-1] += s.text
			} else if !matched || behavior != "Removed" {
				words = append(words, s.text)
			}
			afterMatch = matched
		}
		return words
	}, err
}

// stretch is a match, or the text between two.
type stretch struct {
	text    string
	matched bool
}

// newFinder makes a function that cuts a text into stretches, none of them empty.
func newFinder(pattern string) (func(string) []stretch, error) {
	re, err := regexp2.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("pattern %q: %w", pattern, err)
	}
	return func(text string) (stretches []stretch) {
		letters, done := []rune(text), 0
		reach := func(end int, matched bool) {
			if end > done {
				stretches, done = append(stretches, stretch{string(letters[done:end]), matched}), end
			}
		}
		// Matching fails only at a time limit, and there is none.
		for m, _ := re.FindRunesMatch(letters); m != nil; m, _ = re.FindNextMatch(m) {
			reach(m.RuneIndex, false)
			reach(m.RuneIndex+m.RuneLength, true)
		}
		reach(len(letters), false)
		return stretches
	}, nil
}
