package claim

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// elsewhere is a machine whose locks this one cannot see.
var elsewhere = machine{boot: "another", host: "node7"}

// leave puts another's claim in a directory.
func leave(t *testing.T, dir string, owner machine, age time.Duration) (path string) {
	t.Helper()
	path = filepath.Join(dir, owner.fileName())
	check(t, os.WriteFile(path, nil, 0o600))
	renewed, err := renewedAt(path)
	check(t, errors.Join(err, os.Chtimes(path, time.Time{}, renewed.Add(-age))))
	return path
}

func TestAnotherMachinesClaim(t *testing.T) {
	for _, tc := range []struct {
		name    string
		age     time.Duration
		renewed bool
		waits   bool
		want    error
	}{
		{"long silent", time.Hour, false, false, nil},
		{"just killed", 0, false, true, nil},
		{"alive", time.Second, true, true, ErrHeld},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, waited := t.TempDir(), false
				path := leave(t, dir, elsewhere, tc.age)
				c, err := Take(dir, func(host string) {
					if waited = host == elsewhere.host; tc.renewed {
						check(t, os.Truncate(path, 1))
					}
				})
				if _, left := os.Stat(path); !errors.Is(err, tc.want) || waited != tc.waits || (left == nil) != tc.renewed {
					t.Fatalf("got %v after waiting (%t), and the other's claim gives %v", err, waited, left)
				}
				if c != nil {
					check(t, c.Release())
				}
			})
		})
	}
}

func TestAStalledHolderLearnsOfItsLoss(t *testing.T) {
	c, err := Take(t.TempDir(), nil)
	check(t, err)
	defer c.Release() //nolint:errcheck // its file is gone
	check(t, c.Check())
	if os.Remove(c.file.Name()) != nil {
		t.Skip("an open file cannot be removed here")
	}
	c.renewed = c.renewed.Add(-lapse)
	if err := c.Check(); !errors.Is(err, ErrLost) {
		t.Errorf("got %v, want %v", err, ErrLost)
	}
}

func TestSweepRemovesOnlyWhatIsAbandoned(t *testing.T) {
	parent := t.TempDir()
	live, err := NewTemporary(parent, "live")
	check(t, err)
	stays := map[string]bool{live.root: true}
	for name, tc := range map[string]struct {
		owner machine
		age   time.Duration
		stays bool
	}{
		"killed":           {thisMachine(), 0, false},
		"before a restart": {machine{"earlier", thisMachine().host}, time.Hour, false},
		"another node":     {elsewhere, time.Hour, true},
		"a node long gone": {elsewhere, 2 * foreignLapse, false},
	} {
		root := filepath.Join(parent, name+temporaryMark)
		check(t, os.MkdirAll(filepath.Join(root, contents, "scan"), 0o700))
		leave(t, root, tc.owner, tc.age)
		stays[root] = tc.stays
	}
	Sweep(parent)
	for root, want := range stays {
		if _, err := os.Stat(root); (err == nil) != want {
			t.Errorf("%s: got %v, and want it to stay: %t", root, err, want)
		}
	}
	check(t, live.Remove())
}
