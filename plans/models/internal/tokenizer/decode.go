package tokenizer

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// A decoder rewrites pieces, which it may change in place, on their way back to text.
type decoder func(pieces []string) []string

func newDecoder(p *part) (decoder, error) {
	if p == nil {
		return func(pieces []string) []string { return []string{strings.Join(pieces, " ")} }, nil
	}
	switch p.Type {
	case "Sequence":
		return chain(p.Decoders, newDecoder)
	case "ByteLevel":
		return decodeBytes, nil
	case "ByteFallback":
		return decodeFallback, nil
	case "Fuse":
		return func(pieces []string) []string { return []string{strings.Join(pieces, "")} }, nil
	case "Replace":
		replace, err := newReplacer(p)
		return eachPiece(func(_ int, piece string) string { return replace(piece) }), err
	case "Strip":
		return eachPiece(func(_ int, piece string) string {
			for range min(p.Start, len(piece)) {
				piece = strings.TrimPrefix(piece, p.Content)
			}
			for range min(p.Stop, len(piece)) {
				piece = strings.TrimSuffix(piece, p.Content)
			}
			return piece
		}), nil
	case "Metaspace":
		return eachPiece(func(i int, piece string) string {
			if i == 0 && p.prepends(true) {
				return strings.ReplaceAll(piece, p.Replacement, "")
			}
			return strings.ReplaceAll(piece, p.Replacement, " ")
		}), nil
	}
	return nil, unsupported("decoder", p.Type)
}

func eachPiece(change func(i int, piece string) string) decoder {
	return func(pieces []string) []string {
		for i, piece := range pieces {
			pieces[i] = change(i, piece)
		}
		return pieces
	}
}

// decodeBytes undoes the byte-level letters. A piece with any other letter, an added token, is text already.
func decodeBytes(pieces []string) []string {
	var text []byte
	for _, piece := range pieces {
		start := len(text)
		for _, letter := range piece {
			b, ok := byteOfLetter[letter]
			if text = append(text, b); !ok {
				text = append(text[:start], piece...)
				break
			}
		}
	}
	valid, _ := unicode.UTF8.NewDecoder().Bytes(text) // It replaces what is invalid, and never fails.
	return []string{string(valid)}
}

// decodeFallback turns each run of pieces such as <0x41> into its text, or if that is invalid, into U+FFFD for each.
func decodeFallback(pieces []string) (decoded []string) {
	var run []byte
	flush := func() {
		if !utf8.Valid(run) {
			decoded = append(decoded, strings.Repeat(string(utf8.RuneError), len(run)))
		} else if len(run) > 0 {
			decoded = append(decoded, string(run))
		}
		run = run[:0]
	}
	for _, piece := range pieces {
		if len(piece) == len("<0x00>") && piece[:3] == "<0x" && piece[5] == '>' {
			if b, err := strconv.ParseUint(piece[3:5], 16, 8); err == nil {
				run = append(run, byte(b))
				continue
			}
		}
		flush()
		decoded = append(decoded, piece)
	}
	flush()
	return decoded
}
