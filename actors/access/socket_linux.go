package access

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// The columns of /proc/net/tcp.
const (
	localColumn  = 1
	remoteColumn = 2
	userColumn   = 7
	inodeColumn  = 9
)

// checkSocket looks among the IPv6 sockets too, which may have IPv4 addresses.
func checkSocket(local, remote netip.AddrPort) error {
	if local.Addr().Is4() {
		if err := checkTable("/proc/net/tcp", spell(local, 4), spell(remote, 4)); !errors.Is(err, errNoOwner) {
			return err
		}
	}
	err := checkTable("/proc/net/tcp6", spell(local, 16), spell(remote, 16))
	if errors.Is(err, fs.ErrNotExist) {
		return errNoOwner
	}
	return err
}

// spell writes an address of so many bytes as the kernel does: as words of this machine's byte order.
func spell(end netip.AddrPort, size int) string {
	address, text := end.Addr().As16(), ""
	for at := len(address) - size; at < len(address); at += 4 {
		text += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(address[at:]))
	}
	return fmt.Sprintf("%s:%04X", text, end.Port())
}

func checkTable(path, local, remote string) error {
	table, err := os.Open(path)
	if err != nil {
		return err
	}
	defer table.Close()
	for rows := bufio.NewScanner(table); rows.Scan(); {
		row := strings.Fields(rows.Text())
		// A socket that no process holds has no inode, and may show as root's.
		if len(row) <= inodeColumn || row[localColumn] != local || row[remoteColumn] != remote || row[inodeColumn] == "0" {
			continue
		}
		if row[userColumn] != strconv.Itoa(os.Geteuid()) {
			return otherUserError{row[userColumn]}
		}
		return nil
	}
	return errNoOwner
}
