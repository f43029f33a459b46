package checkpoint

import (
	"errors"
	"testing"
)

func TestALimitEvictsTheOldest(t *testing.T) {
	s, data := open(t, t.TempDir(), Options{Limit: LeastLimit}), make([]byte, mib)
	key := func(i int) Key { return Key{Fingerprint: []byte{byte(i / 4)}, Tile: int64(i)} }
	for i := range 3 * LeastLimit / len(data) {
		must(t, s.Put(Tile{key(i), data}))
		if _, err := s.Get(key(i), data); err != nil {
			t.Fatalf("the newest tile is gone: %v", err)
		}
		if s.DiskBytes() > LeastLimit {
			t.Fatalf("after %d tiles the store takes %d bytes", i, s.DiskBytes())
		}
	}
	if _, err := s.Get(key(0), data); !errors.Is(err, ErrMissing) {
		t.Errorf("the oldest tile gives %v", err)
	}
}
