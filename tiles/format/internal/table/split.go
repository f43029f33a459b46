package table

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// splitter divides lines into fields.
type splitter struct {
	lines
	delimiter []byte // empty for runs of white space
	comments  [][]byte
	quote     []byte
	sheet     bool // spaces may precede an opening quote, and no-break spaces separate nothing

	fields   [][]byte
	unquoted []byte
	ends     []int
	unclosed bool // the text ended inside quotes
}

// row returns the fields of the next line: none if it is empty. They are valid until the next call.
func (s *splitter) row() (row, bool) {
	line, ok := s.next()
	if !ok {
		return row{}, false
	}
	if len(s.quote) > 0 && bytes.Contains(line, s.quote) {
		return listed(s.splitQuoted(line)), true
	}
	return s.split(s.uncommented(line)), true
}

func (s *splitter) uncommented(line []byte) []byte {
	for _, mark := range s.comments {
		line, _, _ = bytes.Cut(line, mark)
	}
	return line
}

func (s *splitter) split(line []byte) row {
	if len(line) > bufferSize {
		return s.splitLong(line)
	}
	return listed(s.list(line))
}

func (s *splitter) list(line []byte) [][]byte {
	fields := s.fields[:0]
	switch {
	case len(line) == 0:
	case len(s.delimiter) == 0:
		for line = trimLeft(line); len(line) > 0; line = trimLeft(line) {
			n := 1
			for n < len(line) && (line[n]-'!' <= '~'-'!' || s.delimiterAt(line[n:]) == 0) {
				n++
			}
			fields, line = append(fields, line[:n]), line[n:]
		}
	case len(s.delimiter) == 1:
		start, delimiter := 0, s.delimiter[0]
		for i, c := range line {
			if c == delimiter {
				fields, start = append(fields, line[start:i]), i+1
			}
		}
		fields = append(fields, line[start:])
	default:
		for field := range bytes.SplitSeq(line, s.delimiter) {
			fields = append(fields, field)
		}
	}
	s.fields = fields
	return fields
}

// splitQuoted honours a quote at the start of a field, and reads on if the line ends before it closes.
func (s *splitter) splitQuoted(line []byte) [][]byte {
	s.unquoted, s.ends = s.unquoted[:0], s.ends[:0]
	for more := !s.endsRow(line); more; {
		if len(s.delimiter) == 0 {
			if line = trimLeft(line); s.endsRow(line) {
				break
			}
		} else if s.sheet {
			line = bytes.TrimLeft(line, " ")
		}
		if rest, opens := bytes.CutPrefix(line, s.quote); opens {
			line = s.takeQuoted(rest)
		}
		n := 0
		for !s.endsRow(line[n:]) && s.delimiterAt(line[n:]) == 0 {
			n++
		}
		s.unquoted = append(s.unquoted, line[:n]...)
		s.ends = append(s.ends, len(s.unquoted))
		more = !s.endsRow(line[n:])
		line = line[n+s.delimiterAt(line[n:]):]
	}
	s.fields = s.fields[:0]
	start := 0
	for _, end := range s.ends {
		s.fields, start = append(s.fields, s.unquoted[start:end]), end
	}
	return s.fields
}

// takeQuoted keeps the text up to the closing quote, and returns what follows it.
func (s *splitter) takeQuoted(line []byte) []byte {
	for {
		inside, rest, closes := bytes.Cut(line, s.quote)
		s.unquoted = append(s.unquoted, inside...)
		if !closes {
			var ok bool
			if line, ok = s.next(); !ok || len(s.unquoted) > maxLine {
				s.unclosed = true
				return nil
			}
			s.unquoted = append(s.unquoted, '\n')
			continue
		}
		var doubled bool
		if line, doubled = bytes.CutPrefix(rest, s.quote); !doubled {
			return rest
		}
		s.unquoted = append(s.unquoted, s.quote...)
	}
}

func (s *splitter) endsRow(text []byte) bool {
	for _, mark := range s.comments {
		if bytes.HasPrefix(text, mark) {
			return true
		}
	}
	return len(text) == 0
}

// delimiterAt is the length of the delimiter that starts text, or 0.
func (s *splitter) delimiterAt(text []byte) int {
	if len(s.delimiter) == 0 {
		if s.sheet && len(text) > 0 && text[0] >= utf8.RuneSelf {
			return 0
		}
		return spaceAt(text)
	}
	if bytes.HasPrefix(text, s.delimiter) {
		return len(s.delimiter)
	}
	return 0
}

// isSpace is Python's idea of white space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// spaceAt is the length of the white space character that starts text, or 0.
func spaceAt(text []byte) int {
	if r, size := utf8.DecodeRune(text); isSpace(r) {
		return size
	}
	return 0
}

func trimLeft(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) == 0 || text[0]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimLeftFunc(text, isSpace)
}

func trim(text []byte) []byte {
	if text = trimLeft(text); len(text) == 0 || text[len(text)-1]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimRightFunc(text, isSpace)
}
