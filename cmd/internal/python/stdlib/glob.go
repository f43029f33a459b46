package stdlib

import (
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadGlob(*thread) python.Members {
	return python.Funcs(pathFunc("glob(pathname)", func(th *thread, pattern string, _ []value) (value, error) {
		names, err := glob(th, "", pattern, false)
		return python.StrList(names), err
	}))
}

// glob returns the paths that exist once root is put before them, and that match the pattern.
func glob(th *thread, root, pattern string, hidden bool) ([]string, error) {
	if strings.Contains(pattern, "**") {
		return nil, python.Refusef("a pattern cannot have **: write one pattern for each depth")
	}
	found := []string{""}
	parts := strings.Split(filepath.ToSlash(pattern), "/")
	for i, part := range parts {
		ending := separator
		if i == len(parts)-1 {
			ending = ""
		}
		var deeper []string
		for _, directory := range found {
			for _, name := range matches(th, root+directory, part, hidden) {
				if path := directory + name + ending; hasMode(th, root+path, anyMode) {
					deeper = append(deeper, path)
				}
			}
		}
		found = deeper
	}
	return found, nil
}

func matches(th *thread, directory, pattern string, hidden bool) (found []string) {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	names, _ := th.Files().List(directory + ".") // as in Python, what cannot be listed has no matches
	for _, name := range names {
		matched, _ := filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
		if matched && (hidden || name[0] != '.' || pattern[0] == '.') {
			found = append(found, name)
		}
	}
	return found
}
