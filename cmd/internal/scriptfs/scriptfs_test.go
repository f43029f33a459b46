package scriptfs

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// enter moves to a new directory with a few files, and returns the path for a checkpoint outside it.
func enter(t *testing.T) (checkpoint string) {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	t.Chdir(t.TempDir())
	check(os.Mkdir("d", 0o777))
	for _, name := range []string{"a", "b", "d/a"} {
		check(os.WriteFile(name, []byte("first "+name), 0o666))
		check(os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
	}
	return t.TempDir()
}

func files() map[string]string {
	found := map[string]string{}
	check(filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a directory has none
		found[path] = string(text)
		return err
	}))
	return found
}

func read(s System, name string) (string, error) {
	file, err := s.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return string(text), err
}

func write(s System, name, text string, flag int) error {
	file, err := s.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.WriteString(file, text)
	return err
}

func save(s System, name, text string) error {
	return s.Save(name, "", func(path string) error {
		if err := os.WriteFile(path+"~", []byte(text), 0o666); err != nil {
			return err
		}
		defer os.Remove(path + "~")
		return os.Rename(path+"~", path)
	})
}

// play does the first steps of a random script, and returns what that saw. All that it writes depends on all that it has seen.
func play(s System, seed uint64, steps int) (seen []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	for range steps {
		file, other, dir := pick("a", "b", "c", "d/a", "d/c", "e/a"), pick("a", "c", "d/c", "e/a"), pick("d", "e", "f")
		text, result, err := hashed(fmt.Sprint(seen))[:len(seen)+1], "", error(nil)
		operation := pick("read", "read", "read", "save", "save", "write", "append", "create", "exists", "list", "mkdir", "rmdir", "unlink", "rename", "move")
		switch operation {
		case "read":
			result, err = read(s, file)
		case "save":
			err = save(s, file, text)
		case "write":
			err = write(s, file, text, os.O_TRUNC)
		case "append":
			err = write(s, file, text, os.O_APPEND)
		case "create":
			err = write(s, file, text, os.O_EXCL)
		case "exists":
			_, err = s.Stat(pick(file, dir))
		case "list":
			var names []string
			names, err = s.List(pick(".", dir))
			result = fmt.Sprint(names)
		case "mkdir":
			err = s.Mkdir(dir)
		case "rmdir":
			err = s.Rmdir(dir)
		case "unlink":
			err = s.Unlink(file)
		case "rename":
			err = s.Rename(file, other)
		case "move":
			if other = pick("d", "e", "f"); other != dir {
				err = s.Rename(dir, other)
			}
		}
		if err != nil && strings.HasPrefix(err.Error(), "cannot resume") {
			return nil
		}
		seen = append(seen, fmt.Sprintln(operation, file, other, dir, result, err == nil))
	}
	return seen
}

const seeds, steps = 60, 16

func TestThrowawayActsAsTheMachineAndChangesNothing(t *testing.T) {
	for seed := range uint64(seeds) {
		enter(t)
		before, view := files(), must(NewThrowaway())
		got := play(view, seed, steps)
		check(view.Close())
		if diff := cmp.Diff(before, files()); diff != "" || len(must(os.ReadDir(os.TempDir()))) > 0 {
			t.Fatalf("seed %d has left or changed files:\n%s", seed, diff)
		}
		if diff := cmp.Diff(play(machine{}, seed, steps), got); diff != "" {
			t.Fatalf("seed %d (-machine +view):\n%s", seed, diff)
		}
	}
}

// attempt opens the journal, and abandons it after work, as a kill would.
func attempt(checkpoint, script string, work func(*Journal)) (warnings string, err error) {
	j, err := OpenJournal(checkpoint, "run", script, func(text string) { warnings += text })
	if err == nil {
		work(j)
		_ = j.log.file.Close() // it may never have been opened
	}
	return warnings, err
}

func TestResumedRunIsAnUnbrokenOneOrStops(t *testing.T) {
	stopped := 0
	for seed := range uint64(seeds) {
		enter(t)
		want, wantFiles := play(machine{}, seed, steps), files()
		checkpoint := enter(t)
		var got []string
		for _, length := range []int{steps - int(seed%4), int(seed % steps), steps} {
			if _, err := attempt(checkpoint, "", func(j *Journal) { got = play(j, seed, length) }); err != nil || length > 0 && got == nil {
				got = nil
				break
			}
		}
		if got == nil {
			stopped++
		} else if diff := cmp.Diff(want, got) + cmp.Diff(wantFiles, files()); diff != "" {
			t.Errorf("seed %d (-unbroken +resumed):\n%s\nof %s", seed, diff, want)
		}
	}
	if stopped > seeds/3 {
		t.Errorf("%d of %d runs could not be resumed", stopped, seeds)
	}
}

func update(j *Journal) { check(save(j, "a", must(read(j, "a"))+"+")) }

func TestWhatIsResumed(t *testing.T) {
	replace := func() { check(save(machine{}, "a", "mine")) }
	for _, tc := range []struct {
		name         string
		first        func(*Journal)
		between      func()
		script       string
		want, remark string
	}{
		{name: "killed", first: update, want: "first a+"},
		{name: "finished", first: func(j *Journal) { update(j); check(j.Close(true)) }, want: "first a++"},
		{name: "failed", first: func(j *Journal) { update(j); check(j.Close(false)) }, want: "first a+"},
		{name: "edited script", first: update, script: "other", want: "first a++", remark: "edited script"},
		{name: "new input", first: update, between: replace, want: "mine+", remark: "has changed since"},
		{name: "killed before its save", first: func(j *Journal) { must(read(j, "a")); must(j.begin(must(Resolve("a")), replacing)) }, want: "first a+"},
		{name: "killed while it writes", first: func(j *Journal) {
			must(read(j, "a"))
			must(io.WriteString(must(j.OpenFile("a", os.O_WRONLY|os.O_TRUNC)), "half"))
		}, want: "first a+"},
		{
			name:    "killed before its save, and a new input",
			first:   func(j *Journal) { must(read(j, "a")); must(j.begin(must(Resolve("a")), replacing)) },
			between: func() { replace(); check(os.Chtimes("a", time.Time{}, time.Now().Add(time.Minute))) }, want: "mine", remark: "killed while it changed",
		},
		{name: "lost original", first: func(j *Journal) {
			update(j)
			check(os.Remove(j.log.original(j.log.changes[must(Resolve("a"))])))
		}, want: "first a+", remark: "could not be kept"},
		{name: "an object in a bucket", first: func(j *Journal) {
			must(j.Locate("s3://bucket/a", ""))
			check(j.Save("s3://bucket/a", "", func(string) error { return nil }))
		}, want: "first a", remark: "must not do so twice"},
		{name: "newer format", first: func(j *Journal) {
			update(j)
			check(os.WriteFile(j.log.file.Name(), fmt.Appendf(nil, logHeading, logFormat+1, "0"), 0o600))
		}, want: "first a+", remark: "has format 2"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			checkpoint := enter(t)
			must(attempt(checkpoint, "", tc.first))
			if tc.between != nil {
				tc.between()
			}
			remark, err := attempt(checkpoint, tc.script, func(j *Journal) { update(j); check(j.Close(true)) })
			if err != nil {
				remark = err.Error()
			} else if left := must(os.ReadDir(checkpoint)); len(left) > 0 {
				t.Errorf("a finished run has left %v", left)
			}
			if got := files()["a"]; got != tc.want || !strings.Contains(remark, tc.remark) || (remark == "") != (tc.remark == "") {
				t.Errorf("got %q with the remark %q, want %q with %q", got, remark, tc.want, tc.remark)
			}
		})
	}
}
