package promises

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/troupe-array/troupe/cmd/internal/cli"
)

const (
	module   = "github.com/troupe-array/troupe"
	checkout = "../../.."
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"troupe": func() { os.Exit(cli.Main()) }})
}

// A library is the compiled packages that users can import, and all that those import.
type library struct {
	types.Importer
	// public has the paths of troupe's packages, and byName the standard ones too.
	public []string
	byName map[string]string
	// seams and examples are read from the source of the public packages.
	seams    seams
	examples []string
}

func libraryFor(t *testing.T) *library {
	t.Helper()
	if testing.Short() {
		t.Skip("it may compile the whole module")
	}
	l, err := loadLibrary()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	list := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Name,Dir,Export,Standard", module+"/...", "testing")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	l, compiled := &library{byName: map[string]string{}, seams: seams{}}, map[string]string{}
	l.Importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for decoder := json.NewDecoder(bytes.NewReader(out)); ; {
		var p struct {
			ImportPath, Name, Dir, Export string
			Standard                      bool
		}
		if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
			return l, nil
		} else if err != nil {
			return nil, err
		}
		compiled[p.ImportPath] = p.Export
		switch {
		case p.Name == "main" || slices.Contains(strings.Split(p.ImportPath, "/"), "internal"):
		case strings.HasPrefix(p.ImportPath, module):
			l.public, l.byName[p.Name] = append(l.public, p.ImportPath), p.ImportPath
			if err := l.readSource(p.Dir); err != nil {
				return nil, err
			}
		case p.Standard && l.byName[p.Name] == "":
			l.byName[p.Name] = p.ImportPath
		}
	}
})
