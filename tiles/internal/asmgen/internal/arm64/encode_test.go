package arm64

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkWords compares words, in hexadecimal, with what llvm-mc makes of their texts.
func checkWords(t *testing.T, words map[string]string) {
	t.Helper()
	if _, err := exec.LookPath("llvm-mc"); err != nil {
		if os.Getenv("TROUPE_TEST_ARM64") != "" {
			t.Fatal(err)
		}
		t.Skip("needs llvm-mc")
	}
	texts := slices.Sorted(maps.Keys(words))
	assembler := exec.Command("llvm-mc", "-triple=aarch64", "-mattr=+dotprod", "-show-encoding")
	assembler.Stdin = strings.NewReader(strings.Join(texts, "\n"))
	output, err := assembler.CombinedOutput()
	found := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`).FindAllSubmatch(output, -1)
	if err != nil || len(found) != len(texts) || len(texts) == 0 {
		t.Fatalf("llvm-mc encoded %d of %d instructions: %v\n%.2000s", len(found), len(texts), err, output)
	}
	for i, text := range texts {
		slices.Reverse(found[i][1:])
		if want := string(bytes.Join(found[i][1:], nil)); words[text] != want {
			t.Errorf("%s is %s, want %s", text, words[text], want)
		}
	}
}

func TestEveryFormMatchesLLVM(t *testing.T) {
	words := map[string]string{}
	for name, f := range forms {
		for size := 1; size <= 8; size *= 2 {
			for _, in := range []Instruction{{name, size, 0, 0, 0, 1}, {name, size, 31, 1, 30, 7}, {name, size, 10, 30, 21, 4}} {
				if !strings.Contains(f.syntax, "{i}") {
					in.Immediate = 0
				}
				if f.sizes&size != 0 {
					word, text := in.Encode()
					words[text] = fmt.Sprintf("%08x", word)
				}
			}
		}
	}
	checkWords(t, words)
}

func TestEveryWordOfTheKernelsMatchesLLVM(t *testing.T) {
	const tiles = "../../../.."
	words, word := map[string]string{}, regexp.MustCompile(`WORD\s+\$0x(\w+)(?: // (.*))?`)
	err := filepath.WalkDir(tiles, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_arm64.s") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, line := range word.FindAllStringSubmatch(string(source), -1) {
			if earlier, ok := words[line[2]]; ok && earlier != line[1] {
				t.Errorf("%s: %q is both %s and %s", path, line[2], earlier, line[1])
			}
			words[line[2]] = line[1]
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	checkWords(t, words)
}
