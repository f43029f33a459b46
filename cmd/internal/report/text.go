package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// longestText bounds each piece of the user's text on the page, in letters.
const longestText = 400

// clip shortens text to so many letters, and makes it valid UTF-8.
func clip(text string, letters int) string {
	runes := []rune(text[:min(len(text), 4*letters+1)])
	if len(runes) > letters {
		runes = append(runes[:letters-1], '…')
	}
	return string(runes)
}

func sizeText(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func countText(n int64) string { return humanize.Comma(n) }

func counted(n int64, noun string) string { return countText(n) + " " + plural(n, noun) }

func plural(n int64, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func shapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	lengths := make([]string, len(shape))
	for i, length := range shape {
		lengths[i] = strconv.Itoa(length)
	}
	return strings.Join(lengths, "×")
}

// durationText has three significant digits.
func durationText(d time.Duration) string {
	unit, name := time.Hour, "h"
	switch {
	case d == 0:
		return "0"
	case d < 999*time.Microsecond:
		unit, name = time.Microsecond, "µs"
	case d < 999*time.Millisecond:
		unit, name = time.Millisecond, "ms"
	case d < 2*time.Minute:
		unit, name = time.Second, "s"
	case d < 2*time.Hour:
		unit, name = time.Minute, "min"
	}
	return fmt.Sprintf("%.3g %s", float64(d)/float64(unit), name)
}

func percent[T ~int64](part, whole T) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
