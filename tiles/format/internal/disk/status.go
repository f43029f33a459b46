package disk

import (
	"encoding/binary"
	"io/fs"
)

// A status is what tells one version of a file from another. It is a fifth the size of an [fs.FileInfo], since files may be very many.
type status struct {
	node
	size, modified int64
	isDir          bool
}

func statusOf(info fs.FileInfo) status {
	return status{nodeOf(info), info.Size(), info.ModTime().UnixNano(), info.IsDir()}
}

// differs reports whether the file has been written since. The change time is no guide: it also moves with a new name.
func (s status) differs(now fs.FileInfo) bool {
	return !now.IsDir() && (now.Size() != s.size || now.ModTime().UnixNano() != s.modified)
}

// Stamp is what the file system knows about one version of a file. It leaves out the
// change time, which a new link moves: a resumed run must know the input that it has kept so.
func Stamp(info fs.FileInfo) []byte { return statusOf(info).stamp() }

func (s status) stamp() []byte {
	stamp := make([]byte, 0, 24)
	for _, field := range [...]int64{s.size, s.modified, int64(s.lineage())} {
		stamp = binary.LittleEndian.AppendUint64(stamp, uint64(field))
	}
	return stamp
}
