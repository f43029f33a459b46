package npy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// parseDict reads the Python literal in a header. Writers differ in their
// quotes, spaces, order of keys and trailing commas, and Python 2 wrote 3L.
func parseDict(text string) (raw.Layout, error) {
	var layout raw.Layout
	s := scanner{rest: text}
	seen := map[string]bool{}
	s.expect("{")
	for !s.failed && !s.accept("}") {
		key := s.quoted()
		s.expect(":")
		seen[key] = true
		switch key {
		case "descr":
			if s.accept("[") || s.accept("(") || s.accept("{") {
				return layout, raw.UnsupportedDType("with named fields (a structured array)")
			}
			var err error
			if layout.Stored, layout.BigEndian, err = ParseDescr(s.quoted()); err != nil && !s.failed {
				return layout, err
			}
		case "fortran_order":
			if layout.ColumnMajor = s.accept("True"); !layout.ColumnMajor {
				s.expect("False")
			}
		case "shape":
			layout.Shape = s.tuple()
		default:
			s.failed = true
		}
		s.accept(",")
	}
	if s.failed || len(seen) != 3 {
		return layout, fmt.Errorf("the header is not a dictionary of descr, fortran_order and shape: %.120q",
			strings.TrimSpace(text))
	}
	return layout, nil
}

type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) accept(token string) (found bool) {
	s.rest, found = strings.CutPrefix(strings.TrimLeft(s.rest, " \t\r\n"), token)
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.failed = true
	}
}

func (s *scanner) quoted() string {
	s.accept("u")
	for _, quote := range []string{"'", `"`} {
		if s.accept(quote) {
			text, rest, closed := strings.Cut(s.rest, quote)
			s.rest, s.failed = rest, s.failed || !closed
			return text
		}
	}
	s.failed = true
	return ""
}

func (s *scanner) tuple() []int {
	values := []int{}
	s.expect("(")
	for !s.failed && !s.accept(")") {
		rest := strings.TrimLeft(s.rest, "-0123456789")
		n, err := strconv.Atoi(s.rest[:len(s.rest)-len(rest)])
		s.rest, s.failed = rest, err != nil
		values = append(values, n)
		s.accept("L")
		s.accept(",")
	}
	return values
}
