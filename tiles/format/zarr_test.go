package format_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// tripleV2 and tripleV3 describe three elements in one plain chunk.
func tripleV2(dtype, fill string) string {
	return fmt.Sprintf(`{"zarr_format": 2, "shape": [3], "chunks": [3], "dtype": %q, "fill_value": %s, "order": "C"}`, dtype, fill)
}

func tripleV3(dtype, more string) string {
	return fmt.Sprintf(`{"zarr_format": 3, "node_type": "array", "shape": [3], "data_type": %q, "fill_value": 0, "codecs": [{"name": "bytes"}],
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [3]}}, "chunk_key_encoding": "v2", %s}`, dtype, more)
}

func stored[T int8 | int16 | int32 | float32](values ...T) string {
	return string(tiles.Wrap(values, len(values)).Bytes())
}

func wantText(t *testing.T, path string, parts ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(string(must(os.ReadFile(path)))), "")
	for _, part := range parts {
		if absent, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == unwanted {
			t.Errorf("%s has %s, want %s", filepath.Base(path), text, part)
		}
	}
}

func TestPackedVariables(t *testing.T) {
	const named = `"_ARRAY_DIMENSIONS": ["time"]`
	for _, tc := range []struct{ metadata, attributes, chunk, want string }{
		{tripleV2("<i2", "-7"), named + `, "scale_factor": 0.25, "add_offset": 273.0`, stored[int16](28, 0, -7), "float64 [3] [280 273 NaN]"},
		{tripleV2("<i2", "0"), named, stored[int16](1, 0, 2), "float32 [3] [1 NaN 2]"},
		{tripleV2("<i2", "0"), `"units": NaN`, stored[int16](1, 0, 2), "int16 [3] [1 0 2]"},
		{tripleV2("<i4", "null"), `"missing_value": [1, 2]`, stored[int32](1, 0, 2), "float64 [3] [NaN 0 NaN]"},
		{tripleV2("|i1", "-1"), named + `, "_Unsigned": "true"`, stored[int8](-2, 0, -1), "float32 [3] [254 0 NaN]"},
		{tripleV2("|i1", "null"), named + `, "dtype": "bool"`, stored[int8](1, 0, 1), "bool [3] [1 0 1]"},
		{tripleV2("<f4", "NaN"), named, stored[float32](1, 0, 2), "float32 [3] [1 0 2]"},
		{tripleV3("float32", `"attributes": {"_FillValue": "AAAAAICHw8A="}`), "", stored[float32](1, -9999, 0), "float32 [3] [1 NaN 0]"},
		{tripleV3("int16", `"attributes": {"scale_factor": "big"}`), "", "", `scale_factor, "big", is not a number`},
		{tripleV3("int16", `"shift": {"must_understand": true}`), "", "", `"shift" is not supported`},
		{tripleV3("int16", `"shift": 1`), "", "", `"shift" is not supported`},
		{tripleV3("int16", `"note": {"must_understand": false}`), "", stored[int16](1, 0, 2), "int16 [3] [1 0 2]"},
	} {
		name := map[bool]string{true: "zarr.json", false: ".zarray"}[tc.attributes == ""]
		s, err := format.Open(writeFiles(t, name, tc.metadata, ".zattrs", "{"+tc.attributes+"}", "0", tc.chunk), format.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = s.DType().String() + " " + outcome(s, nil)
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s %s: got %s, want %s", tc.metadata, tc.attributes, got, tc.want)
		}
	}
	group := writeFiles(t, "zarr.json", `{"zarr_format": 3, "node_type": "group", "shift": {}}`, "a/zarr.json", tripleV3("int8", `"attributes": {}`))
	_, err := format.Open(group, format.Options{Key: "a"})
	wantError(t, err, `"shift"`)
}

func TestSavingOverAMember(t *testing.T) {
	const attributes = `{"_ARRAY_DIMENSIONS": ["time"], "units": "K", "scale_factor": 0.5, "limit": NaN, "id": 9007199254740993}`
	group := filepath.Dir(writeFiles(t, ".zgroup", `{"zarr_format": 2}`, "t/.zarray", tripleV2("<i2", "-7"), "t/.zattrs", attributes,
		"t/0", stored[int16](2, 0, -7), "t/notes/why.txt", "mine", "t/1.txt", "mine",
		".zmetadata", `{"metadata": {".zattrs": {"low": -Infinity}, "t/.zarray": {}, "t/.zattrs": {}}, "zarr_consolidated_format": 1}`))
	member := filepath.Join(group, "t")

	raw := must(format.Open(member, format.Options{Raw: true}))
	values := must(raw.ReadAll())
	check(raw.Close())
	for _, inherited := range []format.Labels{raw.Labels(), {Stored: true}} {
		save(t, member, values, format.SaveOptions{Inherited: inherited})
		if got := outcome(format.Open(member, format.Options{})); got != "[3] [1 0 NaN]" {
			t.Errorf("the stored values, saved again, read as %s", got)
		}
	}

	save(t, group, ramp(tiles.Int16, 0, 4), format.SaveOptions{Key: "t"})
	wantSame(t, must(load(member, format.Options{})), ramp(tiles.Int16, 0, 4))
	wantText(t, filepath.Join(member, ".zattrs"), `"units":"K"`, `"limit":NaN`, "9007199254740993", `["time"]`, "!scale_factor")
	wantText(t, filepath.Join(group, ".zmetadata"), `"shape":[4]`, `"units":"K"`, `"low":-Infinity`, "!scale_factor")
	wantText(t, filepath.Join(member, "notes", "why.txt"), "mine")
	wantText(t, filepath.Join(member, "1.txt"), "mine")

	// A new member has its group's version, and names that do not clash with those of the others.
	save(t, group, ramp(tiles.Int8, 0, 2, 5), format.SaveOptions{Key: "u", Inherited: format.Labels{Dims: []string{"time", ""}}})
	wantText(t, filepath.Join(group, "u", ".zattrs"), `["time_2","dim_1"]`)
	save(t, group, ramp(tiles.Int8, 0, 2), format.SaveOptions{Key: "sub/v"})
	wantText(t, filepath.Join(group, ".zmetadata"), `"u/.zarray"`, `"sub/.zgroup"`, `"sub/v/.zarray"`)
	for want, opts := range map[string]format.SaveOptions{
		"has Zarr version 2": {Key: "w", ZarrVersion: 3}, "has length 4": {Key: "w", Dims: []string{"time"}},
		"not a Zarr group": {Key: "t/w"}, "cannot name a member": {Key: "../w"}, "a name of its own": {Key: "w", Dims: []string{"a", "b"}},
	} {
		_, err := format.Create(group, tiles.Int8, []int{2}, opts)
		wantError(t, err, want)
	}
}

func TestMembersSavedAtOnce(t *testing.T) {
	group := filepath.Join(t.TempDir(), "g.zarr")
	must(format.Create(group, tiles.Int8, nil, format.SaveOptions{Key: "a/b"})).Abort()
	if entries := must(os.ReadDir(filepath.Dir(group))); len(entries) > 0 {
		t.Fatalf("an aborted save left %v", entries)
	}
	var saves sync.WaitGroup
	for i := range 6 {
		saves.Go(func() {
			save(t, group, ramp(tiles.Int8, i, 2), format.SaveOptions{
				Key: fmt.Sprint("m", i), Dims: []string{"x"}, Attrs: map[string]any{"step": 2.0}, Uncompressed: true,
			})
		})
	}
	saves.Wait()
	if keys := must(format.Keys(group)); len(keys) != 6 {
		t.Errorf("the group has %v", keys)
	}
	wantSame(t, must(load(group, format.Options{Key: "m3"})), ramp(tiles.Int8, 3, 2))
	wantText(t, filepath.Join(group, "m3", "zarr.json"), `"dimension_names":["x"]`, `"step":2.0`, "!zstd")
}

func TestChunkChangedByAnotherProgram(t *testing.T) {
	for _, change := range []func(chunk string) error{
		func(chunk string) error { return os.WriteFile(chunk, []byte("xyz"), 0o666) }, os.Remove,
	} {
		path := writeFiles(t, ".zarray", tripleV2("|i1", "0"), "0", "abc")
		s := must(format.Open(path, format.Options{}))
		time.Sleep(30 * time.Millisecond) // a file's clock is coarse
		check(change(filepath.Join(filepath.Dir(path), "0")))
		if _, err := s.ReadAll(); !errors.Is(err, format.ErrChanged) {
			t.Errorf("got %v, want ErrChanged", err)
		}
		check(s.Close())
	}
}
