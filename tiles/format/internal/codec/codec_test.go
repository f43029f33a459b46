package codec

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// FuzzDecode gives the same bytes to every compressor, which must stay within the memory it has.
func FuzzDecode(f *testing.F) {
	for _, pattern := range []string{"blosc/*/0", "*/0.0.0"} {
		paths, _ := filepath.Glob("../../testdata/reference/v2.zarr/" + pattern)
		for _, path := range paths {
			chunk, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(chunk, uint16(40000))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte, size uint16) {
		const guard = "beyond the end, and left as it is"
		for _, c := range named {
			memory := append(make([]byte, size), guard...)
			if n, _ := c.Decode(memory[:size], src); n > int(size) || !bytes.HasSuffix(memory, []byte(guard)) {
				t.Errorf("%s wrote beyond its %d bytes", c.Name, size)
			}
		}
	})
}
