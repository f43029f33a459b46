//go:build linux || darwin

package disk

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// permissions say who may do what with a file.
type permissions struct {
	mode         fs.FileMode
	owner, group int
	// extended has the extended attributes, among which Linux keeps ACLs.
	extended map[string]string
}

func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func mayWrite(path string, _ fs.FileInfo) error { return unix.Access(path, unix.W_OK) }

func permissionsOf(path string) (permissions, error) {
	info, err := os.Stat(path)
	if err != nil {
		return permissions{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	p := permissions{mode: info.Mode(), owner: int(stat.Uid), group: int(stat.Gid), extended: map[string]string{}}
	if !info.IsDir() {
		p.mode = p.mode.Perm() // as a write clears the set-id bits
	}
	names := sized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		if isACL(name) || strings.HasPrefix(name, "user.") || name == "security.selinux" {
			p.extended[name] = sized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
		}
	}
	return p, nil
}

// sized asks for a value's size, and then for the value. It is empty where there is none to be had.
func sized(get func(into []byte) (int, error)) string {
	size, err := get(nil)
	if err != nil || size == 0 {
		return ""
	}
	value := make([]byte, size)
	if size, err = get(value); err != nil {
		return ""
	}
	return string(value[:size])
}

func isACL(attribute string) bool { return strings.HasPrefix(attribute, "system.") }

func (p permissions) equal(other permissions) bool {
	return p.mode == other.mode && p.owner == other.owner && p.group == other.group && maps.Equal(p.extended, other.extended)
}

// groupMatters reports whether the group's members have other rights than everyone else.
func (p permissions) groupMatters() bool {
	return p.mode>>3&7 != p.mode&7 || p.extended["system.posix_acl_access"] != ""
}

// grant gives a path these permissions. Only root can give it another owner.
func (p permissions) grant(path string) error {
	has, err := permissionsOf(path)
	if err != nil {
		return err
	}
	if has.group != p.group {
		if err := os.Chown(path, -1, p.group); err != nil && p.groupMatters() {
			return fmt.Errorf("its group, %d, cannot be kept: %w; give it one of your groups, or choose another name", p.group, cause(err))
		}
	}
	for name := range has.extended {
		if _, kept := p.extended[name]; !kept && isACL(name) { // it came from the folder
			if err := unix.Removexattr(path, name); err != nil {
				return fmt.Errorf("its ACL cannot be kept: %w", err)
			}
		}
	}
	for name, value := range p.extended {
		if has.extended[name] != value {
			if err := unix.Setxattr(path, name, []byte(value), 0); err != nil && isACL(name) {
				return fmt.Errorf("its ACL cannot be kept: %w", err)
			}
		}
	}
	if has.owner != p.owner {
		_ = os.Chown(path, p.owner, -1)
	}
	if has.mode != p.mode || len(p.extended) > 0 {
		_ = os.Chmod(path, p.mode) // some file systems have no modes
	}
	return nil
}
