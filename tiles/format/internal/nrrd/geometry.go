package nrrd

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

const lps = "left-posterior-superior"

// spaces has the usual spelling of each space, by its shortest.
var spaces = map[string]string{
	"ras": "right-anterior-superior", "las": "left-anterior-superior", "lps": lps,
	"rast": "right-anterior-superior-time", "last": "left-anterior-superior-time", "lpst": lps + "-time",
	"scanner-xyz": "scanner-xyz", "3d-right-handed": "3D-right-handed", "3d-left-handed": "3D-left-handed",
	"scanner-xyz-time": "scanner-xyz-time", "3d-right-handed-time": "3D-right-handed-time", "3d-left-handed-time": "3D-left-handed-time",
}

// signsOf convert between a space and RAS. ITK takes all but two for its own.
func signsOf(name string) [3]float64 {
	switch name {
	case spaces["ras"]:
		return [3]float64{1, 1, 1}
	case spaces["las"]:
		return [3]float64{-1, 1, 1}
	}
	return space.LPS
}

var (
	vectorPattern = regexp.MustCompile(`\([^()]*\)|[^\s()]+`)
	unitPattern   = regexp.MustCompile(`^"([\pL\d /^]{0,20})"`)
)

func spaceNamed(text string) (string, bool) {
	text = strings.ReplaceAll(strings.ToLower(text), " ", "-")
	for short, name := range spaces {
		if text == short || text == name {
			return name, true
		}
	}
	return "", text == ""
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

// numbers reads a field that has one for each axis. It gives NaN for each that is absent.
func (f fields) numbers(name string, rank int) ([]float64, error) {
	given, err := f.vectors(name)
	numbers := slices.Repeat([]float64{math.NaN()}, rank)
	for axis, vector := range given[:min(len(given), rank)] {
		if vector != nil {
			numbers[axis] = vector[0]
		}
	}
	return numbers, err
}

// kinds takes an axis of no known kind for one of space or time.
func (f fields) kinds(rank int) []string {
	kinds := strings.Fields(f["kinds"])
	if len(kinds) != rank {
		kinds = make([]string, rank)
	}
	for axis, kind := range kinds {
		if lower := strings.ToLower(kind); lower == "" || lower == "???" || lower == "none" {
			kinds[axis] = "domain"
		} else if lower == "list" || (space.Axis{Kind: lower}).IsDomain() {
			kinds[axis] = lower
		}
	}
	return kinds
}

func (f fields) frame(shape []int) (*space.Frame, error) {
	spacings, err := f.numbers("spacings", len(shape))
	if err != nil {
		return nil, err
	}
	kinds := f.kinds(len(shape))
	var spatial []int
	for axis, kind := range kinds {
		if kind == "domain" || kind == "space" {
			spatial = append(spatial, axis)
		}
	}
	if spaced := slices.DeleteFunc(slices.Clone(spatial), func(axis int) bool { return math.IsNaN(spacings[axis]) }); len(spaced) >= 3 {
		spatial = spaced
	}
	frame := space.Unoriented(spacings, spatial)
	for axis, kind := range kinds {
		frame.Along[axis].Kind = kind
	}
	for _, name := range []string{"units", "spaceunits"} {
		if match := unitPattern.FindStringSubmatch(f[name]); match != nil {
			frame.Unit = match[1]
		}
	}
	if f["spacedirections"] == "" {
		return frame, f.shift(frame, shape, spacings)
	}
	return frame, f.orient(frame)
}

// shift gives a frame the origin that "axis mins" implies. A sample lies in the middle of its cell, unless it is a node.
func (f fields) shift(frame *space.Frame, shape []int, spacings []float64) error {
	mins, err := f.numbers("axismins", len(shape))
	if err != nil {
		return err
	}
	maxs, err := f.numbers("axismaxs", len(shape))
	if err != nil {
		return err
	}
	centers := strings.Fields(strings.ToLower(cmp.Or(f["centers"], f["centerings"])))
	for axis, origin := range mins {
		spacing := spacings[axis]
		if math.IsNaN(spacing) {
			spacing = (maxs[axis] - origin) / float64(shape[axis])
		}
		if math.IsNaN(origin + spacing) {
			continue
		}
		if axis >= len(centers) || centers[axis] != "node" {
			origin += spacing / 2
		}
		if column := slices.Index(frame.Axes[:], axis); column >= 0 {
			frame.Affine[column][3] = origin*space.LPS[column] + 0
		} else {
			frame.Along[axis].Origin = origin
		}
		frame.Oriented = true
	}
	return nil
}

// orient gives a frame the header's directions and origin.
func (f fields) orient(frame *space.Frame) error {
	var known bool
	if frame.Space, known = spaceNamed(f["space"]); !known {
		return f.malformed("space")
	}
	directions, err := f.vectors("spacedirections")
	if err != nil || len(directions) > len(frame.Along) {
		return f.malformed("spacedirections")
	}
	origins, err := f.vectors("spaceorigin")
	if err != nil {
		return err
	}
	origin := slices.Concat(origins...)
	frame.Affine, frame.Axes, frame.Oriented = space.Affine{}, [3]int{-1, -1, -1}, true
	set := func(column int, vector []float64) {
		for row, v := range vector[:min(len(vector), 3)] {
			frame.Affine[row][column] = v*signsOf(frame.Space)[row] + 0 // adding zero drops the sign of -0
		}
	}
	columns := 0
	for axis := range frame.Along {
		along, row, length := &frame.Along[axis], -1, 0.0
		if axis < len(directions) {
			row = slices.IndexFunc(directions[axis], func(v float64) bool { return v != 0 })
		}
		if row < 0 {
			if along.IsDomain() {
				along.Kind = "list"
			}
			continue
		}
		for _, v := range directions[axis] {
			length = math.Hypot(length, v)
		}
		if along.Spacing = space.Distance(length); columns < 3 && row < 3 {
			set(columns, directions[axis])
			frame.Axes[columns] = axis
			columns++
		} else if row < len(origin) {
			along.Origin = origin[row]
		}
	}
	frame.Affine.Complete(columns)
	set(3, origin)
	return nil
}
