package printing

import (
	"fmt"
	"strconv"

	"github.com/troupe-array/troupe/tiles"
)

// timeWord is a datetime's text in quotes, or a timedelta's count.
func timeWord(count int64, dtype tiles.DType) string {
	if dtype.Kind() == 'm' && count != tiles.NaT {
		return strconv.FormatInt(count, 10)
	}
	return "'" + tiles.FormatTime(count, dtype) + "'"
}

func timeWords(d *tiles.Dense) []string {
	words, longest := make([]string, d.Size()), 0
	for i := range words {
		words[i] = timeWord(d.Int64(i), d.DType())
		longest = max(longest, len(words[i]))
	}
	for i, word := range words {
		words[i] = padLeft(word, longest)
	}
	return words
}

// timeRepr names the unit unless the text implies it.
func timeRepr(count int64, dtype tiles.DType) string {
	name, unit := tiles.Timedelta64(tiles.Generic), dtype.Unit()
	implied := unit == tiles.Generic
	if dtype.Kind() == 'M' {
		name, implied = tiles.Datetime64(tiles.Generic), count != tiles.NaT && unit != tiles.Hour
	}
	if implied {
		return fmt.Sprintf("np.%v(%s)", name, timeWord(count, dtype))
	}
	return fmt.Sprintf("np.%v(%s,'%v')", name, timeWord(count, dtype), unit)
}
