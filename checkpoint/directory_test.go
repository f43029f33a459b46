package checkpoint

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestOpenRefusesAndChangesNothing(t *testing.T) {
	for _, tc := range []struct {
		name, file, text string
		options          Options
		want             error
		words            string
	}{
		{"someone else's files", "thesis.tex", "draft", Options{}, ErrNotStore, "thesis.tex"},
		{"someone else's database", "MANIFEST", "Bdgr", Options{}, ErrNotStore, "MANIFEST"},
		{"no store to inspect", ".DS_Store", "", Options{MustExist: true}, ErrNotStore, storeMarker},
		{"newer format", storeMarker, "troupe checkpoint store, format 2\nmore", Options{}, ErrNewerFormat, "it is 2"},
		{"garbled marker", storeMarker, "troupe", Options{}, ErrDamaged, "delete the directory"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, tc.file), []byte(tc.text), 0o600))
			_, err := Open(dir, tc.options)
			wantError(t, err, tc.want, tc.words)
			text, err := os.ReadFile(filepath.Join(dir, tc.file))
			if names := namesIn(t, dir); err != nil || string(text) != tc.text || len(names) != 1 {
				t.Errorf("the directory now has %q, and the file %q (%v)", names, text, err)
			}
			_, err = Open(filepath.Join(dir, tc.file), Options{})
			wantError(t, err, ErrNotStore, "it is a file")
			_, err = Open(filepath.Join(dir, "absent"), Options{MustExist: true})
			wantError(t, err, ErrNotStore, "no such directory")
		})
	}
}

func TestDirectoryOpensOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "store")
	s := open(t, dir, Options{})
	_, err := Open(dir, Options{})
	wantError(t, err, ErrLocked, "another run")
	tile := tileOf("a", 0, 1000)
	must(t, s.Put(tile))
	must(t, s.Close())
	wantTiles(t, open(t, dir, Options{}), tile)
}

func TestDirectoryWithoutPermission(t *testing.T) {
	if os.Geteuid() == 0 || runtime.GOOS == "windows" {
		t.Skip("permission bits do not bind this user")
	}
	s := open(t, t.TempDir(), Options{})
	must(t, s.Close())
	for _, name := range []string{storeMarker, databaseDir, databaseDir + "/DISCARD", databaseDir + "/MANIFEST"} {
		must(t, os.Chmod(filepath.Join(s.Dir(), name), 0o500))
		_, err := Open(s.Dir(), Options{})
		must(t, os.Chmod(filepath.Join(s.Dir(), name), 0o700))
		wantError(t, err, ErrReadOnly, "permissions")
	}
}

func TestTemporaryFoldersLeaveEachOtherAlone(t *testing.T) {
	parent := t.TempDir()
	lasting := open(t, filepath.Join(parent, "troupe-spill-lasting"), Options{})
	must(t, lasting.Close())
	must(t, os.Mkdir(filepath.Join(parent, "killed-at-birth.troupe-temporary"), 0o700))

	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			folder, err := claim.NewTemporary(parent, "troupe-spill-")
			if err != nil {
				t.Error(err)
				return
			}
			claim.Sweep(parent)
			_, statErr := os.Stat(folder.Path())
			if err := errors.Join(statErr, folder.Remove()); err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()
	if got, want := namesIn(t, parent), []string{filepath.Base(lasting.Dir())}; !slices.Equal(got, want) {
		t.Errorf("%q are left, want %q", got, want)
	}
}

func TestStoreIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no permission bits")
	}
	given := t.TempDir()
	must(t, os.Chmod(given, 0o755))
	for _, s := range []*Store{open(t, given, Options{}), open(t, filepath.Join(t.TempDir(), "new"), Options{})} {
		if info, err := os.Stat(s.Dir()); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %v (%v)", s.Dir(), info.Mode(), err)
		}
	}
}

func TestShortRunsLeaveFewFiles(t *testing.T) {
	dir := t.TempDir()
	var tiles []Tile
	for run := range 5 * smallFilesLimit {
		s := open(t, dir, Options{})
		tiles = append(tiles, tileOf(strconv.Itoa(run), 0, 2000))
		must(t, errors.Join(s.Put(tiles[run]), s.Close()))
		if names := namesIn(t, s.databasePath()); len(names) > 2*smallFilesLimit+6 {
			t.Fatalf("run %d leaves %q", run, names)
		}
	}
	s := open(t, dir, Options{})
	wantTiles(t, s, tiles...)
	wantConsistent(t, s)
}

var newFixture = flag.String("new-fixture", "", "write a fixture of the current format to this `directory`")

// TestFixtures opens a store of every format that was ever released. A fixture
// is never regenerated: a change that breaks one needs a new format number.
func TestFixtures(t *testing.T) {
	fingerprint, when := []byte("fixture"), time.Unix(1_700_000_000, 0)
	description := Description{Label: "x.sum(0)", Result: true}
	var tiles []Tile
	for i, size := range []int{0, 16, 5000, chunkBytes + 700} {
		data := make([]byte, size)
		for j := range data {
			data[j] = byte(i + j%251)
		}
		tiles = append(tiles, Tile{Key{fingerprint, int64(i) << 32}, data})
	}
	if *newFixture != "" {
		s := open(t, *newFixture, Options{now: func() time.Time { return when }})
		must(t, errors.Join(s.Put(tiles...), s.Describe(fingerprint, description),
			s.Put(tileOf("dropped", 0, 16)), drop(s, []byte("dropped")), s.Close(),
			os.Remove(filepath.Join(s.databasePath(), "DISCARD")))) // a megabyte of zeros
	}
	for number := 1; number <= formatNumber; number++ {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("testdata/format-"+strconv.Itoa(number))))
		s := open(t, dir, Options{MustExist: true})
		records, err := s.List()
		must(t, err)
		if diff := cmp.Diff([]Record{{fingerprint, description, 4, 267_860, when}}, records); diff != "" {
			t.Errorf("format %d: records (-want +got):\n%s", number, diff)
		}
		wantTiles(t, s, tiles...)
		must(t, s.Put(tileOf("new", 0, 1000)))
		wantConsistent(t, s)
	}
}
