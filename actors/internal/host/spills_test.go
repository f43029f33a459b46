package host

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
)

func TestSpillsKeepTheirLimitAndHaveNoName(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	s := newSpills(3000)
	defer s.close()
	record := func(index int, fill byte) env.Record {
		return env.Record{Key: env.Key{Name: "a", Index: index}, Data: bytes.Repeat([]byte{fill}, 1000)}
	}
	if err := s.Put(record(0, 1), record(0, 2), record(1, 3), record(2, 4)); err != nil {
		t.Fatal(err)
	}
	if err := s.Put(record(3, 5)); !errors.Is(err, checkpoint.ErrDiskFull) {
		t.Errorf("past the limit, Put gives %v", err)
	}
	if err := errors.Join(s.Delete(record(1, 0).Key), s.Put(record(3, 5))); err != nil {
		t.Errorf("with room again, Put gives %v", err)
	}
	got := make([]byte, 1000)
	for _, want := range []env.Record{record(0, 2), record(2, 4), record(3, 5)} {
		if err := s.Get(want.Key, got); err != nil || !bytes.Equal(got, want.Data) {
			t.Errorf("tile %d begins with %d (%v)", want.Key.Index, got[0], err)
		}
	}
	if err := s.Get(record(1, 0).Key, got); !errors.Is(err, checkpoint.ErrMissing) {
		t.Errorf("a deleted tile gives %v", err)
	}
	if err := s.Get(record(0, 0).Key, got[1:]); !errors.Is(err, checkpoint.ErrDamaged) {
		t.Errorf("a tile of another size gives %v", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 && os.PathSeparator == '/' {
		t.Errorf("a kill would leave %v", left)
	}
}
