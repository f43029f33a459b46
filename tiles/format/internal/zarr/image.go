package zarr

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Image is an OME-Zarr group, whose arrays are one image at several resolutions.
type Image struct {
	// Axes is empty before version 0.3.
	Axes []imageAxis `json:"axes"`
	// Levels start with the finest.
	Levels []level `json:"datasets"`
	// Transforms apply to every level, after its own.
	Transforms []transform `json:"coordinateTransformations"`
}

type imageAxis struct{ Name, Unit string }

// UnmarshalJSON also accepts a bare name, as version 0.3 has.
func (a *imageAxis) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &a.Name) == nil {
		return nil
	}
	type plain imageAxis
	return json.Unmarshal(text, (*plain)(a))
}

type level struct {
	Path       string      `json:"path"`
	Transforms []transform `json:"coordinateTransformations"`
}

type transform struct {
	Scale []float64 `json:"scale"`
}

// ImageAt is the first image that a group describes, or nil. It refuses a group that must not be read without an extension.
func ImageAt(group Folder) (*Image, error) {
	n, err := nodeAt(group)
	if !n.isGroup() {
		return nil, ignoringDenial(err)
	}
	if err := n.checkFields(); err != nil {
		return nil, fmt.Errorf("%s: %w", nodeV3, err)
	}
	attributes, err := n.attributes(group.Read)
	if err = ignoringDenial(err); err != nil && !errors.Is(err, errMalformed) { // that does not stop its members being read
		return nil, err
	}
	if newer, ok := attributes["ome"].(object); ok {
		attributes = newer
	}
	var images []*Image
	text, _ := json.Marshal(attributes["multiscales"])
	if json.Unmarshal(text, &images) != nil || len(images) == 0 || images[0] == nil || len(images[0].Levels) == 0 ||
		slices.ContainsFunc(images[0].keys(), func(key string) bool { return CheckKey(key) != nil }) {
		return nil, nil // other conventions use the name too
	}
	return images[0], nil
}

func (im *Image) keys() (keys []string) {
	if im != nil {
		for _, l := range im.Levels {
			keys = append(keys, strings.Trim(l.Path, "/"))
		}
	}
	return keys
}

// Key finds a level by its number, or the finest for no key.
func (im *Image) Key(asked string) (key string, ok bool) {
	keys := im.keys()
	number, err := strconv.Atoi(asked)
	if (err != nil && asked != "") || number < 0 || number >= len(keys) {
		return "", false
	}
	return keys[number], true
}

// Level describes the array of a key and a rank: the names of its axes, and the length of a step along each with its unit.
// Each is nil if the image does not say.
func (im *Image) Level(key string, rank int) (dims []string, scale []float64, units []string) {
	at := slices.Index(im.keys(), key)
	if at < 0 {
		return nil, nil, nil
	}
	if len(im.Axes) == rank {
		for _, axis := range im.Axes {
			dims, units = append(dims, axis.Name), append(units, axis.Unit)
		}
	}
	for _, t := range slices.Concat(im.Levels[at].Transforms, im.Transforms) {
		if len(t.Scale) != rank {
			continue
		}
		if scale == nil {
			scale = slices.Repeat([]float64{1}, rank)
		}
		for axis := range scale {
			scale[axis] *= t.Scale[axis]
		}
	}
	return dims, scale, units
}
