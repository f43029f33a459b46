package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"
	"google.golang.org/protobuf/proto"
)

const (
	logHeaderBytes = 20
	// Badger's table of dead bytes has a slot for each value log: its number and the count.
	discardsFile                    = "DISCARD"
	discardSlotBytes, discardsBytes = 16, 1 << 20
)

// repairFiles deals with the states of a closed database's files in which Badger
// would refuse to open, hang, or end the process. It returns how many of the
// index's tables it had to give up.
func repairFiles(dir string, logBytes int64) (lostTables int, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if err := repairFile(filepath.Join(dir, entry.Name())); err != nil {
			return 0, err
		}
	}
	if err := shieldLastLog(dir, logBytes); err != nil {
		return 0, err
	}
	return dropDamagedTables(dir)
}

// shieldLastLog puts an empty value log after the last one, if that was closed
// properly. Badger reads all of the last log at opening and cuts it off at the
// first fault, so one flipped bit would cost every tile behind it.
func shieldLastLog(dir string, logBytes int64) error {
	sizes, err := logSizes(dir)
	if len(sizes) == 0 {
		return err
	}
	last := slices.Max(slices.Collect(maps.Keys(sizes)))
	size := sizes[last]
	if size <= logHeaderBytes || size >= 2*logBytes { // an open log has that size
		return nil
	}
	return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%06d.vlog", last+1)), make([]byte, logHeaderBytes), 0o666)
}

func repairFile(path string) error {
	var repair func(*os.File) (keep bool, err error)
	switch ext := filepath.Ext(path); {
	case ext == ".vlog" || ext == ".mem":
		repair = repairLog
	case filepath.Base(path) == discardsFile:
		repair = checkDiscards
	case filepath.Base(path) == badger.KeyRegistryFileName:
		repair = checkKeyRegistry
	default:
		return nil
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	keep, err := repair(f)
	if err = errors.Join(err, f.Close()); err != nil || keep {
		return err
	}
	return os.Remove(path)
}

// repairLog rejects a log without a header, which a kill leaves while Badger
// creates or deletes one. A header starts with the number of an encryption key,
// which is always 0 here.
func repairLog(f *os.File) (keep bool, err error) {
	var header [logHeaderBytes]byte
	if n, err := f.ReadAt(header[:], 0); n < len(header) {
		return false, ignoreEOF(err)
	}
	if binary.BigEndian.Uint64(header[:]) != 0 {
		_, err = f.WriteAt(make([]byte, 8), 0)
	}
	return true, err
}

// checkDiscards accepts Badger's table of dead bytes in each value log if no log
// is listed twice or out of range. Its collector would loop for ever on either.
func checkDiscards(f *os.File) (keep bool, err error) {
	slots := make([]byte, discardsBytes)
	if n, err := f.ReadAt(slots, 0); n < len(slots) {
		return false, ignoreEOF(err)
	}
	seen := make(map[uint64]bool)
	for slot := range slices.Chunk(slots, discardSlotBytes) {
		log := binary.BigEndian.Uint64(slot)
		if log == 0 {
			break
		}
		if log > math.MaxUint32 || seen[log] {
			return false, nil
		}
		seen[log] = true
	}
	return true, nil
}

// checkKeyRegistry rejects a damaged list of encryption keys. It lists none, so
// Badger can make another.
func checkKeyRegistry(f *os.File) (keep bool, err error) {
	_, damage := badger.OpenKeyRegistry(badger.KeyRegistryOptions{Dir: filepath.Dir(f.Name()), ReadOnly: true})
	return damage == nil, nil
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// dropDamagedTables strikes damaged and missing tables from the manifest, since
// Badger would panic on them in a goroutine of its own. Losing a table can bring
// back a deleted tile but never a wrong one: a key has only one right value.
func dropDamagedTables(dir string) (lost int, err error) {
	f, err := os.OpenFile(filepath.Join(dir, badger.ManifestFilename), os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	manifest, end, err := badger.ReplayManifestFile(f, 0, badger.Options{})
	if err != nil {
		return 0, fmt.Errorf("%w: its manifest is unreadable; %s", ErrDamaged, startAgain)
	}
	var deletions pb.ManifestChangeSet
	for _, id := range slices.Sorted(maps.Keys(manifest.Tables)) {
		intact, err := tableIsIntact(table.NewFilename(id, dir))
		if err != nil {
			return 0, err
		}
		if !intact {
			deletions.Changes = append(deletions.Changes, &pb.ManifestChange{Id: id, Op: pb.ManifestChange_DELETE})
		}
	}
	if len(deletions.Changes) == 0 {
		return 0, nil
	}
	return len(deletions.Changes), appendToManifest(f, end, &deletions)
}

func appendToManifest(f *os.File, end int64, changes *pb.ManifestChangeSet) error {
	body, err := proto.Marshal(changes)
	if err != nil {
		return err
	}
	entry := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	entry = binary.BigEndian.AppendUint32(entry, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	if err := f.Truncate(end); err != nil {
		return err
	}
	_, err = f.WriteAt(append(entry, body...), end)
	return errors.Join(err, f.Sync())
}

func tableIsIntact(path string) (bool, error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return false, errors.Join(err, f.Close())
	}
	data, err := z.Mmap(f, false, info.Size())
	if err != nil {
		return false, errors.Join(err, f.Close())
	}
	intact := passesChecksums(data)
	return intact, errors.Join(z.Munmap(data), f.Close())
}

func passesChecksums(tableData []byte) (intact bool) {
	defer func() { _ = recover() }() // Badger panics on a damaged footer
	t, err := table.OpenInMemoryTable(tableData, 0, &table.Options{})
	return err == nil && t.VerifyChecksum() == nil
}
