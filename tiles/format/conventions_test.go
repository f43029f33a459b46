package format_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// The values are those that numcodecs decodes.
func TestFiltersThatChangeTheDType(t *testing.T) {
	const fixed = `{"id": "fixedscaleoffset", "scale": 10, "offset": 1000, "dtype": "<f8", "astype": "%s"}`
	v2 := func(dtype, filters string) string {
		return strings.Replace(tripleV2(dtype, "0"), `"order"`, `"filters": [`+filters+`], "order"`, 1)
	}
	v3 := strings.Replace(tripleV3("float32", `"attributes": {}`), `"codecs": [`,
		`"codecs": [{"name": "numcodecs.astype", "configuration": {"encode_dtype": "int8", "decode_dtype": "float32"}}, `, 1)
	for _, tc := range []struct {
		metadata, chunk string
		want            *tiles.Dense
	}{
		{v2("<f8", fmt.Sprintf(fixed, "<i2")), stored[int16](1, -25, 0), tiles.Wrap([]float64{1000.1, 997.5, 1000}, 3)},
		{v2("<f8", fmt.Sprintf(fixed, ">i2")), stored[int16](256, 0, 512), tiles.Wrap([]float64{1000.1, 1000, 1000.2}, 3)},
		{v2("<f8", fmt.Sprintf(fixed, "<f4")), stored[float32](1, 0, 5), tiles.Wrap([]float64{float64(float32(1000.1)), 1000, 1000.5}, 3)},
		{v2("<f8", fmt.Sprintf(fixed, "<i4")+`, {"id": "delta", "dtype": "<i4", "astype": "|i1"}`), stored[int8](100, 100, -5), tiles.Wrap([]float64{1010, 1020, 1019.5}, 3)},
		{v2("<i2", `{"id": "astype", "encode_dtype": "<f4", "decode_dtype": "<i2"}`), stored[float32](1.9, -1.9, 0), tiles.Wrap([]int16{1, -1, 0}, 3)},
		{v3, stored[int8](1, -2, 3), tiles.Wrap([]float32{1, -2, 3}, 3)},
	} {
		name := map[bool]string{true: "zarr.json", false: ".zarray"}[tc.metadata == v3]
		wantArrayAt(t, writeFiles(t, name, tc.metadata, "0", tc.chunk), format.Options{}, tc.want)
	}
	_, err := load(writeFiles(t, ".zarray", v2("<f4", fmt.Sprintf(fixed, "<i2"))), format.Options{})
	wantError(t, err, "fixedscaleoffset", "its dtype")
	_, err = load(writeFiles(t, ".zarray", v2("<f8", fmt.Sprintf(fixed, "<i2")), "0", stored[int16](1, 2, 3, 4)), format.Options{})
	wantError(t, err, "chunk 0")
}

// The times are those that xarray decodes.
func TestTimesAreDecoded(t *testing.T) {
	for _, tc := range []struct{ dtype, attributes, chunk, want string }{
		{"<i4", `"units": "days since 2000-02-28", "_FillValue": -1`, stored[int32](1, -1, 2), "2000-02-29T00:00:00 NaT 2000-03-01T00:00:00"},
		{"<f4", `"units": "Hours since 1970-1-1 1:00 +01:30"`, stored[float32](0.5, -0.25, 24), "1970-01-01T00:00:00 1969-12-31T23:15:00 1970-01-01T23:30:00"},
		{"<i4", `"units": "hours since 1-1-1 00:00:0.0"`, stored[int32](17067072, 17067096, 17067097), "1948-01-01T00:00:00 1948-01-02T00:00:00 1948-01-02T01:00:00"},
		{"<i4", `"units": "days since 0001-01-01", "calendar": "proleptic_gregorian"`, stored[int32](719162, 719163, 719161), "1970-01-01T00:00:00 1970-01-02T00:00:00 1969-12-31T00:00:00"},
		{"<i2", `"units": "milliseconds since 2020-01-01T00:00:00.5Z", "scale_factor": 500`, stored[int16](1, -1, 3), "2020-01-01T00:00:01 2020-01-01T00:00:00 2020-01-01T00:00:02"},
		{"<i2", `"units": "minutes", "dtype": "timedelta64[s]"`, stored[int16](1, 0, -2), "timedelta64[s] 60 0 -120"},
		{"<i2", `"units": "days"`, stored[int16](1, 0, 2), "int16 1 0 2"},
		{"<i2", `"units": "days since 2000-01-01", "calendar": "noleap"`, stored[int16](1, 0, 2), "int16 1 0 2"},
		{"<i2", `"units": "months since 2000-01-01"`, stored[int16](1, 0, 2), "int16 1 0 2"},
		{"<i4", `"units": "days since 2000-01-01"`, stored[int32](0, 200_000, 0), "200000 days since 2000-01-01 is beyond datetime64[ns]"},
	} {
		d, err := load(writeFiles(t, ".zarray", tripleV2(tc.dtype, "null"), ".zattrs", "{"+tc.attributes+"}", "0", tc.chunk), format.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = d.DType().String()
			for i := range 3 {
				if d.DType() == tiles.Datetime64(tiles.Nanosecond) {
					got += " " + strings.TrimSuffix(tiles.FormatTime(d.Int64(i), d.DType()), ".000000000")
				} else {
					got += fmt.Sprint(" ", d.Int64(i))
				}
			}
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.attributes, got, tc.want)
		}
	}
	path := writeFiles(t, ".zarray", tripleV2("<i2", "null"), ".zattrs", `{"units": "days since 2000-01-01", "axis": "T"}`)
	decoded, raw := must(format.Open(path, format.Options{})).Labels(), must(format.Open(path, format.Options{Raw: true})).Labels()
	if len(decoded.Attrs) != 1 || len(decoded.Packing) != 0 || raw.Packing["units"] == nil {
		t.Errorf("decoded times have the labels %v, and raw ones %v", decoded, raw)
	}
}

func TestTheLevelsOfAnImage(t *testing.T) {
	const image = `"multiscales": [{"axes": [{"name": "x", "type": "space", "unit": "micrometer"}], "datasets": [
		{"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": [0.5]}]},
		{"path": "low", "coordinateTransformations": [{"type": "scale", "scale": [1]}, {"type": "translation", "translation": [0.25]}]}]}]`
	v3 := tripleV3("int8", `"attributes": {}`)
	for _, files := range [][]string{
		{".zattrs", "{" + image + "}", ".zgroup", `{"zarr_format": 2}`, "s0/.zarray", tripleV2("|i1", "0"), "low/.zarray", tripleV2("|i1", "0")},
		{"zarr.json", `{"zarr_format": 3, "node_type": "group", "attributes": {"ome": {` + image + `}}}`, "s0/zarr.json", v3, "low/zarr.json", v3},
	} {
		folder := filepath.Dir(writeFiles(t, files...))
		for _, path := range []string{folder, serve(t, folder, nil)} {
			for key, want := range map[string]string{"": "s0 [x] [0.5]", "1": "low [x] [1]", "low": "low [x] [1]"} {
				if info := must(format.Open(path, format.Options{Key: key})).Info(); fmt.Sprint(info.Key, " ", info.Dims, info.Scale) != want {
					t.Errorf("the key %q gives\n%v", key, info)
				}
			}
			if keys := must(format.Keys(path)); !slices.Contains(keys, "low") || !strings.Contains(must(format.Describe(path, format.Options{})), "(0.5 micrometer)") {
				t.Errorf("%s has the keys %v, or no scale", path, keys)
			}
			_, err := format.Open(path, format.Options{Key: "2"})
			wantError(t, err, `no array "2"`, "s0")
		}
	}
}
