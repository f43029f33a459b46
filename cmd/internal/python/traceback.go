package python

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
	"github.com/troupe-array/troupe/tiles/format"
)

// A script is a source file.
type script struct {
	name   string
	module string             // its __name__
	source string             // as syntax.Normalize leaves it
	all    map[string]*script // of the project, by name
}

func (th *Thread) newScript(name, module, source string) *script {
	th.scripts[name] = &script{name: name, module: module, source: syntax.Normalize(source), all: th.scripts}
	return th.scripts[name]
}

// A site is a place in a script where something can fail.
type site struct {
	script   *script
	function string
	pos      syntax.Pos
	text     string // String's result, once it has been asked for
}

func (s *site) String() string {
	if s.text == "" {
		s.text = fmt.Sprintf("%s:%d:%d", s.script.name, s.pos.Line, s.pos.Column)
	}
	return s.text
}

// capture turns err into an exception that knows the calls that led to it.
func (th *Thread) capture(err error) *Exception {
	e := asException(err)
	if e.trace == nil {
		for f := th.frame; f != nil; f = f.caller {
			e.trace = append(e.trace, f.at)
		}
		slices.Reverse(e.trace)
	}
	return e
}

// Traceback returns the lines to show before [Exception.Error]: the calls that
// led to the error, each with its source line and a caret.
func (e *Exception) Traceback() string {
	if len(e.trace) == 0 {
		return ""
	}
	if s := e.trace[0]; e.early {
		return fmt.Sprintf("  %s\n%s", s, s.script.excerpt(s.pos))
	}
	const ends = 4 // calls shown at each end of a long traceback
	var b strings.Builder
	b.WriteString("Traceback (most recent call last):\n")
	for i, s := range e.trace {
		switch hidden := len(e.trace) - 2*ends; {
		case hidden < 2 || i < ends || i >= ends+hidden:
			fmt.Fprintf(&b, "  %s, in %s\n%s", s, s.function, s.script.excerpt(s.pos))
		case i == ends:
			fmt.Fprintf(&b, "  ... %d more calls ...\n", hidden)
		}
	}
	last := e.trace[len(e.trace)-1]
	for _, file := range last.script.all {
		if pos, ok := file.locate(e.origin); ok && e.origin != last.String() {
			fmt.Fprintf(&b, "  %s, whose result was being computed\n%s", e.origin, file.excerpt(pos))
		}
	}
	return b.String()
}

// locate is the inverse of site.String.
func (s *script) locate(place string) (syntax.Pos, bool) {
	numbers, ok := strings.CutPrefix(place, s.name+":")
	lineText, columnText, _ := strings.Cut(numbers, ":")
	line, lineErr := strconv.Atoi(lineText)
	column, columnErr := strconv.Atoi(columnText)
	return syntax.Pos{Line: line, Column: column}, ok && lineErr == nil && columnErr == nil
}

// excerpt returns the line at pos with a caret beneath, cut to a readable width.
func (s *script) excerpt(pos syntax.Pos) string {
	lines := strings.Split(s.source, "\n")
	if pos.Line < 1 || pos.Line > len(lines) {
		return ""
	}
	whole := lines[pos.Line-1]
	trimmed := strings.TrimLeft(whole, " \t\f")
	line := []rune(strings.Map(blankControl, trimmed))
	caret := min(max(pos.Column-1-(len(whole)-len(trimmed)), 0), len(line))
	// Once the line is cut, a signature could no longer be told for one.
	line, caret = []rune(format.Redact(string(line))), len([]rune(format.Redact(string(line[:caret]))))
	caret = min(caret, len(line))
	const reach = 100
	if caret > reach {
		line, caret = append([]rune("..."), line[caret-reach:]...), reach+len("...")
	}
	if len(line) > caret+reach {
		line = append(line[:caret+reach], []rune("...")...)
	}
	return fmt.Sprintf("    %s\n    %*s^\n", string(line), caret, "")
}

func blankControl(r rune) rune {
	if r < ' ' || r == 0x7f {
		return ' '
	}
	return r
}

// didYouMean suggests the name nearest to a wrong one, if any is near.
func didYouMean(wrong string, names []string) string {
	best, limit := "", min(len(wrong)/3+1, len(wrong)-1, 3)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if d := editDistance(strings.ToLower(wrong), strings.ToLower(name)); d <= limit && name != wrong {
			best, limit = name, d-1
		}
	}
	if best == "" {
		return ""
	}
	return "Did you mean '" + best + "'?"
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
