package promises

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// A page is one file of the manual.
type page struct {
	path   string
	blocks []block
	// prose is the lines outside the blocks.
	prose []string
}

// A block is fenced text, with the notes in the comments before it.
type block struct {
	place, language, text string
	notes                 map[string]string
}

var (
	fencePattern   = regexp.MustCompile("^( *)(```+)(\\w*)")
	notePattern    = regexp.MustCompile(`^\s*<!-- (not run|file|setup|given): (.+) -->$`)
	headingPattern = regexp.MustCompile(`^#+ (.+)`)
	codePattern    = regexp.MustCompile("`[^`]*`")
	linkPattern    = regexp.MustCompile(`\]\(([^)\s]+)|^\[[^\]]+\]: (\S+)|\b(?:src|href)="([^"]+)"`)
)

func manual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(checkout, pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, next := page{path: path}, block{notes: map[string]string{}}
	var indent, fence string
	for i, line := range strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n") {
		opening, note := fencePattern.FindStringSubmatch(line), notePattern.FindStringSubmatch(line)
		switch {
		case fence != "" && strings.TrimSpace(line) == fence:
			p.blocks, next, fence = append(p.blocks, next), block{notes: map[string]string{}}, ""
		case fence != "":
			next.text += strings.TrimPrefix(line, indent) + "\n"
		case opening != nil:
			indent, fence, next.language = opening[1], opening[2], opening[3]
			next.place = fmt.Sprintf("%s:%d", filepath.Base(path), i+1)
		case note != nil:
			next.notes[note[1]] += note[2] + "\n"
		default:
			p.prose = append(p.prose, line)
		}
	}
	if fence != "" {
		t.Fatalf("%s: the block is never closed", next.place)
	}
	return p
}

// hasAnchor follows GitHub's rule for naming headings.
func (p page) hasAnchor(anchor string) bool {
	slug := func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}
	for _, line := range p.prose {
		if heading := headingPattern.FindStringSubmatch(line); heading != nil && strings.Map(slug, heading[1]) == anchor {
			return true
		}
	}
	return false
}

func TestLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, line := range p.prose {
			for _, match := range linkPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(line, ""), -1) {
				checkLink(t, p, strings.Join(match[1:], ""))
			}
		}
	}
}

func checkLink(t *testing.T, from page, text string) {
	link, err := url.Parse(text)
	if err != nil {
		t.Errorf("%s: %v", from.path, err)
	}
	if err != nil || link.IsAbs() {
		return
	}
	target := from.path
	if link.Path != "" {
		target = filepath.Join(filepath.Dir(from.path), link.Path)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s links to %s: %v", from.path, text, err)
	} else if link.Fragment != "" && filepath.Ext(target) == ".md" && !readPage(t, target).hasAnchor(link.Fragment) {
		t.Errorf("%s links to %s, which is no heading", from.path, text)
	}
}
