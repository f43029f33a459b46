package numpy

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the list of functions in docs/functions.md")

const (
	manualPath = "../../../docs/functions.md"
	// listMarker ends the part of the manual that is written by hand.
	listMarker = "<!-- The rest is generated: go generate ./cmd/internal/numpy -->\n"
)

func TestManual(t *testing.T) {
	old := readAll(t, manualPath)["functions.md"]
	var manual strings.Builder
	head, _, _ := strings.Cut(old, listMarker)
	manual.WriteString(head + listMarker)
	for _, tab := range allTables() {
		describe(&manual, tab)
	}
	if *update {
		if err := os.WriteFile(manualPath, []byte(manual.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(old, manual.String()); diff != "" {
		t.Errorf("docs/functions.md is stale; run go generate ./cmd/internal/numpy\n%s", diff)
	}
}

func describe(w *strings.Builder, tab *table) {
	code := func(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
	fmt.Fprintf(w, "\n## %s\n", tab.name)
	values := slices.Sorted(maps.Keys(tab.values))
	if tab.name == arrayMethods.name {
		values = slices.Sorted(maps.Keys(attributes))
	}
	if len(values) > 0 {
		fmt.Fprintf(w, "\nAttributes: %s.\n", code(values))
	}
	var ufuncs, lines []string
	for _, r := range tab.rows {
		if r.isUfunc {
			ufuncs = append(ufuncs, r.names()...)
			continue
		}
		note := r.note
		if r.aliases != nil {
			note = strings.TrimSpace(fmt.Sprintf("Also %s. %s", code(r.aliases), note))
		}
		signature := strings.NewReplacer("(self, ", "(", "(self)", "()").Replace(r.signature)
		lines = append(lines, fmt.Sprintf("| `%s` | %s |\n", signature, note))
	}
	if ufuncs != nil {
		fmt.Fprintf(w, "\nUfuncs, which take `out`, `where`, `dtype` and `casting`: %s.\n", code(slices.Sorted(slices.Values(ufuncs))))
	}
	if lines != nil {
		w.WriteString("\n| Function | Notes |\n|---|---|\n" + strings.Join(slices.Sorted(slices.Values(lines)), ""))
	}
}

func TestNamesAreBoundOnce(t *testing.T) {
	for _, tab := range allTables() {
		seen := map[string]bool{}
		for _, r := range tab.rows {
			for _, name := range r.names() {
				if seen[name] || tab.values[name] != nil || tab.hints[name] != "" {
					t.Errorf("%s.%s has two meanings", tab.name, name)
				}
				seen[name] = true
			}
		}
	}
}
