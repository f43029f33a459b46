package dispatch

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// upgrades[i] takes a specification from version 1.i to the next.
var upgrades = [...]func(fields){
	func(f fields) { f.remove("brief_description") },
	func(f fields) { f.setDefault("id", idFromName(f.text("name"))) },
	func(f fields) {
		for _, file := range slices.Concat(each(f.child("inputs"), fields.child), each(f.child("outputs"), fields.child)) {
			file.setDefault("status", required)
		}
	},
}

// upgrade brings a specification of any known version to the newest.
func upgrade(f fields) fields {
	if !f.has("json_version") {
		f = fromDeepInfer(f)
	}
	newest := fmt.Sprint("1.", len(upgrades))
	before, after, _ := strings.Cut(f.word("json_version"), ".")
	major, majorErr := strconv.Atoi(before)
	minor, minorErr := strconv.Atoi(after)
	switch {
	case majorErr != nil || minorErr != nil || major < 1 || minor < 0:
		f.refuse("json_version", "a version from 1.0 to "+newest)
	case major > 1 || minor > len(upgrades):
		f.fail("json_version", "is %d.%d, which is newer than the %s that this troupe reads; upgrade troupe", major, minor, newest)
	default:
		for _, step := range upgrades[minor:] {
			step(f)
		}
		f.set("json_version", newest)
	}
	return f
}

func idFromName(name string) string {
	if id := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(name)); isIdentifier(id) {
		return id
	}
	return fmt.Sprintf("model_%x", md5.Sum([]byte(name)))
}
