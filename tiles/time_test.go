package tiles_test

import (
	"testing"

	"github.com/troupe-array/troupe/tiles"
)

func TestDatetimesAreWrittenAsTheyAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"1969": "datetime64[Y]", "-001-03": "datetime64[M]", "12024-02-29": "datetime64[D]", "0001-01-01T05": "datetime64[h]",
		"1969-12-31T23:59": "datetime64[m]", "1969-12-31T23:59:59": "datetime64[s]", "1969-12-31T23:59:59.999": "datetime64[ms]",
		"2024-01-01T00:00:00.000001": "datetime64[us]", "1677-09-22T00:00:00.000000001": "datetime64[ns]", "NaT": "datetime64",
	} {
		count, unit, err := tiles.ParseDatetime(text, tiles.Generic)
		dtype := tiles.Datetime64(unit)
		if parsed, _ := tiles.ParseDType(want); err != nil || dtype != parsed || dtype.String() != want || tiles.FormatTime(count, dtype) != text {
			t.Errorf("%s is %s of %v, with error %v; want %s", text, tiles.FormatTime(count, dtype), dtype, err, want)
		}
	}
}
