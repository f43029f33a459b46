package nrrd

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

const lps = "left-posterior-superior"

// signs convert between each named space and RAS. A scanner's axes are DICOM's.
var signs = map[string][3]float64{
	"right-anterior-superior": {1, 1, 1}, "left-anterior-superior": {-1, 1, 1}, lps: {-1, -1, 1},
	"scanner-xyz": {-1, -1, 1}, "3D-right-handed": {1, 1, 1}, "3D-left-handed": {1, 1, 1}, "": {1, 1, 1},
}

var abbreviations = map[string]string{
	"ras": "right-anterior-superior", "las": "left-anterior-superior", "lps": lps,
	"rast": "right-anterior-superior", "last": "left-anterior-superior", "lpst": lps,
}

var (
	vectorPattern = regexp.MustCompile(`\([^()]*\)|[^\s()]+`)
	unitPattern   = regexp.MustCompile(`^"([\pL\d /^]{0,20})"`)
)

// spaceNamed is the spelling that signs has for a space, which may also have an axis of time.
func spaceNamed(text string) (string, bool) {
	text = strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(text), " ", "-"), "-time")
	for name := range signs {
		if strings.EqualFold(name, text) || name != "" && abbreviations[text] == name {
			return name, true
		}
	}
	return "", false
}

// vectors reads a field such as "(1,0) none (0,1)". It gives nil for each vector that is absent.
func (f fields) vectors(name string) ([][]float64, error) {
	var all [][]float64
	for _, text := range vectorPattern.FindAllString(f[name], -1) {
		var vector []float64
		if !strings.EqualFold(text, "none") {
			for part := range strings.SplitSeq(strings.Trim(text, "()"), ",") {
				v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
				if err != nil {
					return nil, f.malformed(name)
				}
				vector = append(vector, v)
			}
		}
		if slices.ContainsFunc(vector, math.IsNaN) {
			vector = nil
		}
		all = append(all, vector)
	}
	return all, nil
}

func (f fields) frame(rank int) (*space.Frame, error) {
	spacings, err := f.vectors("spacings")
	if err != nil {
		return nil, err
	}
	kinds := strings.Fields(f["kinds"])
	if len(kinds) != rank {
		kinds = nil
	}
	spacing := slices.Repeat([]float64{1}, rank)
	var spatial []int
	for axis := range rank {
		given := axis < len(spacings) && spacings[axis] != nil
		if given {
			spacing[axis] = space.Distance(spacings[axis][0])
		}
		if (given || spacings == nil) && (kinds == nil || isSpatial(kinds[axis])) {
			spatial = append(spatial, axis)
		}
	}
	frame := space.Unoriented(spacing, spatial)
	frame.Kinds = kinds
	for _, name := range []string{"units", "spaceunits"} {
		if match := unitPattern.FindStringSubmatch(f[name]); match != nil {
			frame.Unit = match[1]
		}
	}
	if f["spacedirections"] == "" {
		return frame, nil
	}
	return frame, f.orient(frame)
}

func isSpatial(kind string) bool {
	return slices.Contains([]string{"domain", "space", "???", "none"}, strings.ToLower(kind))
}

// orient gives a frame the header's directions and origin.
func (f fields) orient(frame *space.Frame) error {
	var known bool
	if frame.Space, known = spaceNamed(f["space"]); !known {
		return f.malformed("space")
	}
	directions, err := f.vectors("spacedirections")
	if err != nil || len(directions) > len(frame.Spacing) {
		return f.malformed("spacedirections")
	}
	origin, err := f.vectors("spaceorigin")
	if err != nil {
		return err
	}
	frame.Affine, frame.Axes, frame.Oriented = space.Affine{}, [3]int{-1, -1, -1}, true
	set := func(column int, vector []float64) {
		for row, v := range vector[:min(len(vector), 3)] {
			frame.Affine[row][column] = v*signs[frame.Space][row] + 0 // adding zero drops the sign of -0
		}
	}
	columns := 0
	for axis, direction := range directions {
		var length float64
		for _, v := range direction {
			length = math.Hypot(length, v)
		}
		if length > 0 {
			frame.Spacing[axis] = space.Distance(length)
		}
		if columns < 3 && slices.ContainsFunc(direction[:min(len(direction), 3)], func(v float64) bool { return v != 0 }) {
			set(columns, direction)
			frame.Axes[columns], frame.Dimensions = axis, max(frame.Dimensions, min(len(direction), 3))
			columns++
		}
	}
	frame.Affine.Complete(columns)
	if len(origin) > 0 {
		set(3, origin[0])
	}
	return nil
}
