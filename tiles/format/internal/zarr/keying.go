package zarr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// keying is how an array's files are named: the prefix, if there is one, and the indices, all joined by the separator.
// A bucket's claim stores it.
type keying struct {
	Prefix    string `json:"prefix"`
	Separator string `json:"separator"`
	Rank      int    `json:"rank"`
}

// read takes a document of version 3, or one that has been upgraded.
func (k *keying) read(d *document) error {
	e := d.KeyEncoding
	switch k.Rank = len(d.Shape); e.Name {
	case "default":
		k.Prefix, k.Separator = "c", cmp.Or(e.Configuration.Separator, "/")
	case "v2":
		k.Separator = cmp.Or(e.Configuration.Separator, ".")
	}
	if k.Separator != "/" && k.Separator != "." {
		return fmt.Errorf("the chunk key encoding %.40q with separator %.8q is not supported", e.Name, e.Configuration.Separator)
	}
	return nil
}

func (k keying) key(index []int) string {
	key := []byte(k.Prefix)
	for _, i := range index {
		if len(key) > 0 {
			key = append(key, k.Separator...)
		}
		key = strconv.AppendInt(key, int64(i), 10)
	}
	return cmp.Or(string(key), "0")
}

// isKey reports whether a name is that of a chunk, or of a directory on the way to some.
func (k keying) isKey(name string, isDir bool) bool {
	indices, rank := strings.Split(name, k.Separator), k.Rank
	if k.Prefix == "" {
		rank = max(rank, 1)
	} else if indices[0] != k.Prefix {
		return false
	} else {
		indices = indices[1:]
	}
	if slices.ContainsFunc(indices, func(index string) bool { return index == "" || strings.Trim(index, "0123456789") != "" }) {
		return false
	}
	if isDir {
		return k.Separator == "/" && len(indices) < rank
	}
	return len(indices) == rank
}
