package disk

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// permissions are a file's ACL, or nil on a file system that has none.
type permissions struct{ descriptor *windows.SECURITY_DESCRIPTOR }

func isOwn(fs.FileInfo) bool { return true }

func mayWrite(path string, info fs.FileInfo) error {
	if info.IsDir() {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cause(err)
	}
	return f.Close()
}

func permissionsOf(path string) (permissions, error) {
	descriptor, _ := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	return permissions{descriptor}, nil
}

func (p permissions) equal(other permissions) bool {
	return p.descriptor == nil || other.descriptor == nil || p.descriptor.String() == other.descriptor.String()
}

func (p permissions) grant(path string) error {
	if has, err := permissionsOf(path); err != nil || p.equal(has) {
		return err
	}
	acl, _, err := p.descriptor.DACL()
	if err != nil {
		return nil // it has none
	}
	var what windows.SECURITY_INFORMATION = windows.DACL_SECURITY_INFORMATION
	if control, _, _ := p.descriptor.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		what |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	if err := windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, what, nil, nil, acl, nil); err != nil {
		return fmt.Errorf("its ACL cannot be kept: %w", err)
	}
	return nil
}
