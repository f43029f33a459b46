package checkpoint

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

const victimVariable = "CHECKPOINT_TEST_VICTIM"

// TestMain also serves as the process that the tests below kill.
func TestMain(m *testing.M) {
	switch os.Getenv(victimVariable) {
	case "":
		goleak.VerifyTestMain(m)
	case "temporary":
		panic(keepFolderUntilKilled(os.Args[1]))
	default:
		panic(writeUntilKilled(os.Args[1], os.Getenv(victimVariable)))
	}
}

func victimTile(fingerprint string, number int64) Tile {
	return tileOf(fingerprint, number, []int{16, 5000, chunkBytes + 1}[number%3])
}

// writeUntilKilled prints each tile's number once it is stored, and keeps the
// store collecting waste meanwhile.
func writeUntilKilled(dir, fingerprint string) error {
	fmt.Println("started")
	s, err := Open(dir, small)
	for number := int64(0); err == nil; number++ {
		if err = s.Put(victimTile(fingerprint, number)); err == nil {
			fmt.Println(number)
			err = errors.Join(s.Put(tileOf("waste", 0, mib/2)), drop(s, []byte("waste")))
		}
	}
	return err
}

func keepFolderUntilKilled(parent string) error {
	folder, err := claim.NewTemporary(parent, "victim-")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder.Path(), "a"), nil, 0o600)
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.Stdin) // ends if the test dies first
	}
	return errors.Join(err, folder.Remove())
}

// startVictim waits for the victim's first line. The function that it returns
// kills it, and counts the lines that followed.
func startVictim(t *testing.T, dir, role string) (kill func() (lines int64)) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), victimVariable+"="+role), os.Stderr
	_, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	must(t, errors.Join(inErr, outErr, cmd.Start()))
	scanner := bufio.NewScanner(out)
	scanner.Scan()
	return func() (lines int64) {
		must(t, cmd.Process.Kill())
		for scanner.Scan() {
			lines++
		}
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() == 2 {
			t.Fatal("the victim failed before it was killed")
		}
		return lines
	}
}

func TestKillLosesNoAcknowledgedTile(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 0))
	dir := t.TempDir()
	var acknowledged []Tile
	for run := range 16 {
		fingerprint := fmt.Sprint("run", run)
		kill := startVictim(t, dir, fingerprint)
		time.Sleep(time.Duration(rng.Int64N(int64(150 * time.Millisecond))))
		for number := range kill() {
			acknowledged = append(acknowledged, victimTile(fingerprint, number))
		}
		if run%4 == 3 { // the other runs recover for themselves, and may die at it
			s := open(t, dir, small)
			wantTiles(t, s, acknowledged...)
			wantConsistent(t, s)
			must(t, s.Close())
		}
	}
	t.Logf("%d acknowledged tiles survived", len(acknowledged))
}

func TestKillDuringCreation(t *testing.T) {
	t.Parallel()
	for delay := 50 * time.Microsecond; delay < 30*time.Millisecond; delay = delay * 3 / 2 {
		dir := filepath.Join(t.TempDir(), "store")
		kill := startVictim(t, dir, "a")
		time.Sleep(delay)
		kill()
		s := open(t, dir, Options{})
		must(t, s.Put(tileOf("b", 0, 1000)))
		wantConsistent(t, s)
		must(t, s.Close())
	}
}

func TestNextTemporaryFolderRemovesAKilledOne(t *testing.T) {
	parent := t.TempDir()
	openAndClose := func() (left int) {
		folder, err := claim.NewTemporary(parent, "next-")
		must(t, err)
		must(t, folder.Remove())
		return len(namesIn(t, parent))
	}
	kill := startVictim(t, parent, "temporary")
	if left := openAndClose(); left != 1 {
		t.Errorf("%d folders are left beside a live process, want its own", left)
	}
	kill()
	if left := openAndClose(); left != 0 {
		t.Errorf("%d folders are left after the process was killed, want none", left)
	}
}
