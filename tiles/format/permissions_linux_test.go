package format_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const aclAttribute = "system.posix_acl_access"

// acl lets user 4321 read, and the group do nothing.
const acl = "\x02\x00\x00\x00" + "\x01\x00\x07\x00\xff\xff\xff\xff" + "\x02\x00\x05\x00\xe1\x10\x00\x00" +
	"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x05\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func eachPath(root string, visit func(path string, info fs.FileInfo)) {
	check(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		visit(path, info)
		return err
	}))
}

func permissionsBelow(root string) (all string) {
	eachPath(root, func(path string, info fs.FileInfo) {
		value, stat := make([]byte, 256), info.Sys().(*syscall.Stat_t)
		n, _ := unix.Getxattr(path, aclAttribute, value)
		all += fmt.Sprintf("%s %v %d:%d %x\n", info.Name(), info.Mode(), stat.Uid, stat.Gid, value[:max(n, 0)])
	})
	return all
}

func TestSaveKeepsPermissions(t *testing.T) {
	eachKindOfOutput(t, func(t *testing.T, path string) {
		save(t, path, ramp(tiles.Int8, 0, 2, 2), format.SaveOptions{})
		// Without root, or ACLs, there is less to keep.
		for _, change := range []func(string){
			func(path string) { _ = unix.Setxattr(filepath.Dir(path), "system.posix_acl_default", []byte(acl), 0) },
			func(path string) {
				eachPath(path, func(path string, _ fs.FileInfo) {
					check(os.Chmod(path, 0o750))
					_ = os.Chown(path, 1234, 1235)
					_ = unix.Setxattr(path, aclAttribute, []byte(acl), 0)
				})
			},
		} {
			change(path)
			before := permissionsBelow(path)
			if after := permissionsBelow(save(t, path, ramp(tiles.Int8, 5, 2, 2), format.SaveOptions{})); after != before {
				t.Errorf("the permissions were\n%sand are\n%s", before, after)
			}
		}
	})
}

func TestReadOnlyIsNotReplaced(t *testing.T) {
	if os.Geteuid() == 0 { // root may write anything, so the test runs again as nobody
		again := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
		again.Dir, again.Env = "/", []string{}
		again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	eachKindOfOutput(t, func(t *testing.T, path string) {
		old := ramp(tiles.Int8, 0, 2)
		late := must(format.Create(save(t, path, old, format.SaveOptions{}), tiles.Int8, nil, format.SaveOptions{}))
		check(os.Chmod(path, 0o555))
		_, err := format.Create(path, tiles.Int8, nil, format.SaveOptions{})
		wantError(t, err, "read-only")
		wantError(t, late.Commit(), "read-only")
		wantSame(t, must(load(path, format.Options{})), old)
		check(os.Chmod(path, 0o755))
	})
}

func TestDraftsArePrivateAndSwept(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	eachKindOfOutput(t, func(t *testing.T, path string) {
		live := must(format.Create(path, tiles.Int8, []int{2}, format.SaveOptions{}))
		draft := live.Draft().Path
		for _, private := range []string{draft, filepath.Dir(draft)} {
			if mode := must(os.Stat(private)).Mode(); mode&0o077 != 0 {
				t.Errorf("%s has the mode %v", private, mode)
			}
		}
		killed, elsewhere := draft+"x", filepath.Join(filepath.Dir(draft), "00000000-elsewhere")
		check(os.WriteFile(killed, nil, 0o600))
		check(os.WriteFile(elsewhere, nil, 0o600))
		must(format.Create(path+".csv", tiles.Int8, []int{2}, format.SaveOptions{})).Abort()
		if _, err := os.Stat(killed); err == nil {
			t.Error("a killed run's draft stays")
		}
		check(os.Remove(elsewhere)) // another machine's lock may not show here
		check(live.Commit())
		if mode := must(os.Stat(path)).Mode(); mode&0o666 != 0o644 {
			t.Errorf("the output has the mode %v", mode)
		}
	})
}

func TestStreamsAreWritten(t *testing.T) {
	folder := t.TempDir()
	pipe, read := filepath.Join(folder, "pipe.csv"), make(chan []byte)
	check(syscall.Mkfifo(pipe, 0o600))
	go func() { read <- must(os.ReadFile(pipe)) }()
	if save(t, pipe, ramp(tiles.Int8, 1, 2), format.SaveOptions{}); string(<-read) != "1\n2\n" {
		t.Error("the pipe did not get the table")
	}

	// As in "troupe run job.py > log".
	log := must(os.Create(filepath.Join(folder, "log")))
	defer log.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = log
	must(io.WriteString(log, "before\n"))
	save(t, "/dev/fd/1", ramp(tiles.Int8, 1, 1), format.SaveOptions{Format: "csv"})
	must(io.WriteString(log, "after\n"))
	save(t, fmt.Sprint("/dev/fd/", log.Fd()), ramp(tiles.Int8, 2, 1), format.SaveOptions{Format: "csv"})
	if got := strings.Fields(string(must(os.ReadFile(log.Name())))); fmt.Sprint(got) != "[before 1 after 2]" {
		t.Errorf("the log has %v", got)
	}
}
