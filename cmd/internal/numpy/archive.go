package numpy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	archiveMethods.add(
		fn("keys(self)", func(c *call) python.Value { return python.StrList(c.archive().members.Keys()) }),
		fn("values(self)", func(c *call) python.Value {
			return c.eachMember(func(_ string, member python.Value) python.Value { return member })
		}),
		fn("items(self)", func(c *call) python.Value {
			return c.eachMember(func(key string, member python.Value) python.Value { return python.Tuple{python.Str(key), member} })
		}),
		fn("get(self, key, default?)", func(c *call) python.Value {
			z, key, otherwise := c.archive(), c.textOr("key", ""), c.raw("default")
			if !z.members.Has(key) {
				return otherwise
			}
			return c.member(z, key)
		}),
		fn("close(self)", func(c *call) python.Value {
			check(c.archive().members.Close())
			return nil
		}),
	)
}

// An archive is what np.load gives for a .npz file.
type archive struct {
	session *Session
	name    string
	members *format.Collection
	files   python.Value // made when it is first asked for
}

var (
	archiveType    = class("lib.npyio.NpzFile")
	archiveMethods = &table{name: archiveType.Name}
)

func (c *call) archive() *archive { return c.need("self").(*archive) }

func (c *call) member(z *archive, key string) *array {
	if !z.members.Has(key) {
		check(c.th.Raise(python.KeyError, python.Str(key+" is not a file in the archive")))
	}
	return c.opened(z.members.Open(key))
}

func (c *call) eachMember(item func(key string, member python.Value) python.Value) python.Value {
	z := c.archive()
	return python.NewList(mapped(z.members.Keys(), func(key string) python.Value { return item(key, c.member(z, key)) }))
}

func (*archive) Type() *python.Type { return archiveType }

func (z *archive) GetItem(th *python.Thread, key python.Value) (python.Value, error) {
	return operate(z.session, func(c *call) python.Value { return c.member(z, must(th.Text(key))) })
}

func (z *archive) Contains(_ *python.Thread, key python.Value) (bool, error) {
	text, isText := key.(python.Str)
	return isText && z.members.Has(string(text)), nil
}

func (z *archive) Iter(th *python.Thread) (python.Iterator, error) {
	return python.StrList(z.members.Keys()).Iter(th)
}

func (z *archive) Len(*python.Thread) (int, error) { return z.members.Len(), nil }

func (z *archive) Attr(_ *python.Thread, name string) (python.Value, error) {
	if name != "files" {
		return nil, nil
	}
	if z.files == nil {
		z.files = python.StrList(z.members.Keys())
	}
	return z.files, nil
}

func (*archive) AttrNames() []string { return []string{"files"} }

func (z *archive) Repr(*python.Thread) (string, error) {
	return fmt.Sprintf("NpzFile '%s' with keys: %s", z.name, cmp.Or(strings.Join(z.members.Keys(), ", "), "none")), nil
}

func (z *archive) Enter(*python.Thread) (python.Value, error) { return z, nil }

func (z *archive) Exit(*python.Thread) error { return z.members.Close() }
