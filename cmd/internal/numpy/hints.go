package numpy

import "strings"

// numpyHints say what to use in place of the names that numpy lacks here.
var numpyHints = hints(map[string]string{
	"float float_": "Use float or np.float64",
	"int":          "Use int or np.int64",
	"NaN NAN":      "Use np.nan",
	"Inf Infinity": "Use np.inf",
	"product":      "Use np.prod",
	"in1d":         "Use np.isin",
	"trapz":        "Use np.trapezoid",
	"row_stack":    "Use np.vstack",
	"matrix mat":   "Use np.array, and @ for products",
	"ma":           "Mark missing values with np.nan, and use np.nanmean and its kin, or use a mask",
	"polynomial":   "Use np.polyfit and np.polyval",
	"memmap":       "Use np.load and np.save, which read and write a file piece by piece",
	"nditer":       "Iterate over x.flat, or write an array expression",
	"rollaxis":     "Use np.moveaxis",
	"histogramdd":  "Use np.histogram2d, or np.digitize and np.bincount",

	"fromfile frombuffer fromstring":       "Use np.load, np.loadtxt or troupe.load",
	"float128 longdouble":                  "Use np.float64, which is the widest",
	"str_ bytes_ object_ char strings rec": "Use a list for objects, and for work on the text of strings",
	"busday_count busday_offset is_busday": "Find the weekday as (t.astype(\"datetime64[D]\").astype(int) + 3) % 7, which is 0 on Monday",
})

// hints gives each name of a group the group's advice.
func hints(groups map[string]string) map[string]string {
	byName := map[string]string{}
	for names, advice := range groups {
		for name := range strings.FieldsSeq(names) {
			byName[name] = advice
		}
	}
	return byName
}
