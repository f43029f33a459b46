package access

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// A tableLayout has the offsets in a row of a family's table of connections. Each row ends with the owner's process id.
type tableLayout struct {
	family                               uintptr
	addressBytes, rowBytes               int
	local, localPort, remote, remotePort int
}

// These are MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID.
var layouts = []tableLayout{
	{family: windows.AF_INET, addressBytes: 4, rowBytes: 24, local: 4, localPort: 8, remote: 12, remotePort: 16},
	{family: windows.AF_INET6, addressBytes: 16, rowBytes: 56, local: 0, localPort: 20, remote: 24, remotePort: 44},
}

func checkSocket(local, remote netip.AddrPort) error {
	for _, l := range layouts {
		rows, err := l.rows()
		if err != nil {
			return err
		}
		for row := range slices.Chunk(rows, l.rowBytes) {
			process := binary.LittleEndian.Uint32(row[l.rowBytes-4:])
			if process != 0 && l.end(row[l.local:], row[l.localPort:]) == local && l.end(row[l.remote:], row[l.remotePort:]) == remote {
				return checkProcess(process)
			}
		}
	}
	return errNoOwner
}

func (l tableLayout) end(address, port []byte) netip.AddrPort {
	ip, _ := netip.AddrFromSlice(address[:l.addressBytes])
	return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(port))
}

func (l tableLayout) rows() ([]byte, error) {
	const ownerPIDConnections = 4
	for size := uint32(4096); ; {
		table := make([]byte, size)
		code, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, l.family, ownerPIDConnections, 0)
		if code == 0 {
			return table[4:][:int(binary.LittleEndian.Uint32(table))*l.rowBytes], nil
		}
		if windows.Errno(code) != windows.ERROR_INSUFFICIENT_BUFFER {
			return nil, windows.Errno(code)
		}
	}
}

func checkProcess(id uint32) error {
	var token windows.Token
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, id)
	if err == nil {
		defer windows.CloseHandle(process) //nolint:errcheck // it was only read
		err = windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token)
	}
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return ErrOtherUser
	} else if err != nil {
		return err
	}
	defer token.Close()
	theirs, theirErr := token.GetTokenUser()
	ours, ourErr := windows.GetCurrentProcessToken().GetTokenUser()
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	if !theirs.User.Sid.Equals(ours.User.Sid) {
		return ErrOtherUser
	}
	return nil
}
