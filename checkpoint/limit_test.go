package checkpoint

import (
	"errors"
	"testing"
)

func TestALimitEvictsFromALastingStoreAndRefusesInATemporaryOne(t *testing.T) {
	lasting, err := Open(t.TempDir(), Options{Limit: LeastLimit})
	if err != nil {
		t.Fatal(err)
	}
	defer lasting.Close()
	temporary, err := OpenTemporary(t.TempDir(), Options{Limit: LeastLimit})
	if err != nil {
		t.Fatal(err)
	}
	defer temporary.Close()
	data := make([]byte, 1<<20)
	var spilled []Key
	for i := range 3 * LeastLimit / len(data) {
		tile := Tile{Key{Fingerprint: []byte{byte(i / 4)}, Tile: int64(i)}, data}
		if err := lasting.Put(tile); err != nil {
			t.Fatal(err)
		}
		if _, err := lasting.Get(tile.Key, data); err != nil {
			t.Fatalf("the newest tile is gone: %v", err)
		}
		if len(spilled) == i {
			if err := temporary.Put(tile); err == nil {
				spilled = append(spilled, tile.Key)
			} else if !errors.Is(err, ErrDiskFull) {
				t.Fatal(err)
			}
		}
		if most := max(lasting.DiskBytes(), temporary.DiskBytes()); most > LeastLimit {
			t.Fatalf("after %d tiles a store takes %d bytes", i, most)
		}
	}
	if _, err := lasting.Get(spilled[0], data); !errors.Is(err, ErrMissing) {
		t.Errorf("the oldest tile gives %v", err)
	}
	if _, err := temporary.Get(spilled[0], data); err != nil || len(spilled)*len(data) < LeastLimit*3/4 {
		t.Errorf("%d tiles were spilled, and the oldest gives %v", len(spilled), err)
	}
	if err := errors.Join(temporary.Delete(spilled...), temporary.Put(Tile{spilled[0], data})); err != nil {
		t.Errorf("an emptied store gives %v", err)
	}
}
