package workspace

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/blake3"

	"github.com/troupe-array/troupe/actors/env"
)

// A checkpoint holds the files that a model has made under a hash of all that it was given.
// Record 0 has their sizes, as little-endian int64s, and is written last. The others have their bytes.
const (
	// memoFormat is part of the name, so that a record of another format is never found.
	memoFormat = "dispatch 1"
	memoPiece  = 4 << 20
)

func (w *Workspace) memoName(ctx context.Context, signature string) (string, error) {
	if w.store == nil || signature == "" {
		return "", nil
	}
	hash := blake3.New()
	fmt.Fprint(hash, signature)
	for _, f := range w.outputs {
		fmt.Fprintf(hash, "%q", f.Name+f.Extension)
	}
	for _, f := range w.inputs {
		contents := blake3.New()
		if err := readInto(ctx, contents, w.modelPath(f)); err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%q%x", f.Name+f.Extension, contents.Sum(nil))
	}
	return string(hash.Sum(nil)) + memoFormat, nil
}

// recall reports whether it has put all the outputs into the model's folder. If not, it has left none.
func (w *Workspace) recall() bool {
	sizes, key := make([]byte, 8*len(w.outputs)), env.Key{Name: w.memo}
	if w.memo == "" || w.store.Get(key, sizes) != nil {
		return false
	}
	for i, f := range w.outputs {
		if w.restore(w.modelPath(f), &key, int64(binary.LittleEndian.Uint64(sizes[8*i:]))) != nil {
			for _, f := range w.outputs {
				_ = os.Remove(w.modelPath(f)) // some were never made
			}
			return false
		}
	}
	return true
}

// restore makes a file from the records after key, and moves key to the last.
func (w *Workspace) restore(path string, key *env.Key, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for buffer := make([]byte, min(size, memoPiece)); size > 0 && err == nil; size -= memoPiece {
		key.Index++
		piece := buffer[:min(size, memoPiece)]
		if err = w.store.Get(*key, piece); err == nil {
			_, err = file.Write(piece)
		}
	}
	return errors.Join(err, file.Close())
}

// remember finishes even if the run has just been cancelled, since the model's work is done.
func (w *Workspace) remember() error {
	if w.memo == "" {
		return nil
	}
	record := env.Record{Key: env.Key{Name: w.memo}, Label: "model outputs", Lasting: true}
	var sizes []byte
	for _, f := range w.outputs {
		size, err := w.keep(w.modelPath(f), &record)
		if err != nil {
			return fmt.Errorf("cannot write the checkpoint: %w", err)
		}
		sizes = binary.LittleEndian.AppendUint64(sizes, uint64(size))
	}
	record.Key.Index, record.Data = 0, sizes
	if err := w.store.Put(record); err != nil {
		return fmt.Errorf("cannot write the checkpoint: %w", err)
	}
	return nil
}

// keep is the inverse of restore.
func (w *Workspace) keep(path string, record *env.Record) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for {
		if record.Data, err = io.ReadAll(io.LimitReader(file, memoPiece)); err != nil || len(record.Data) == 0 {
			return size, err
		}
		record.Key.Index++
		if err := w.store.Put(*record); err != nil {
			return size, err
		}
		size += int64(len(record.Data))
	}
}
