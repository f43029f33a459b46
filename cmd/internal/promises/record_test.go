package promises

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "add what is new to the records in testdata")

// checkRecord compares the promises that troupe makes now with a file that has one on each line.
// A recorded one must be there still, or be kept by another as keeps judges, if that is not nil.
func checkRecord(t *testing.T, path string, now []string, keeps func(now, old string) bool) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	now = slices.Compact(slices.Sorted(slices.Values(now)))
	broken, added := compare(strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), now, keeps)
	switch {
	case len(broken) > 0:
		t.Errorf("these promises in %s have been removed or changed; restore them, and add to them instead:\n%s", path, strings.Join(broken, "\n"))
	case *record:
		if err := os.WriteFile(path, []byte(strings.Join(now, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	case len(added) > 0:
		t.Errorf("these are new:\n%s\nif they are to be kept for ever, run: go test ./cmd/internal/promises -run Recorded -record", strings.Join(added, "\n"))
	}
}

func compare(recorded, now []string, keeps func(now, old string) bool) (broken, added []string) {
	for _, line := range now {
		if !slices.Contains(recorded, line) {
			added = append(added, line)
		}
	}
	for _, old := range recorded {
		if !slices.Contains(now, old) && (keeps == nil || !slices.ContainsFunc(added, func(line string) bool { return keeps(line, old) })) {
			broken = append(broken, old)
		}
	}
	return broken, added
}

func TestWhatBreaksAPromise(t *testing.T) {
	const old = "sum(a, axis?, *, where?)"
	for now, want := range map[string]bool{
		old:                                  false,
		"sum(a, axis?, out?, *, where?)":     false,
		"sum(a, axis?, *, initial?, where?)": false,
		"sum(a?, axis?, *, where?)":          false,
		"total(a, axis?, *, where?)":         true,
		"sum(x, axis?, *, where?)":           true,
		"sum(a, axis, *, where?)":            true,
		"sum(a, out?, axis?, *, where?)":     true,
		"sum(a, axis?, out, *, where?)":      true,
		"sum(a, axis?, /, *, where?)":        true,
		"sum(a, *, axis?, where?)":           true,
		"sum(a, axis?)":                      true,
		"sum(a, axis?, *, where?, out)":      true,
	} {
		if broken, _ := compare([]string{old}, []string{now}, acceptsEveryCall); len(broken) > 0 != want {
			t.Errorf("%s in place of %s: broken is %v", now, old, broken)
		}
	}
}
