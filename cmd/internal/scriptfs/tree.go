package scriptfs

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/troupe-array/troupe/tiles/format"
)

// A node is a name in a throw-away view.
type node struct {
	// at is where its contents are on disk. It is empty if the name has been removed.
	at string
	// own is set if at lies in the view's folder, and so may be changed.
	own bool
	// copied is set below a directory that is the view's own. A link there stands for a file that was not worth copying.
	copied bool
	// promises are the saves that have yet to be done at at.
	promises []Promise
	// children are the entries that have been looked up. Any other is as it is under at.
	children map[string]*node
}

func (n *node) child(name string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[name] == nil {
		n.children[name] = &node{at: filepath.Join(n.at, name), copied: n.own || n.copied}
	}
	return n.children[name]
}

func (n *node) info() (fs.FileInfo, error) {
	if n.at == "" {
		return nil, syscall.ENOENT
	}
	if n.copied {
		return os.Stat(n.at)
	}
	return os.Lstat(n.at)
}

func (n *node) exists() bool {
	_, err := n.info()
	return err == nil
}

// remove frees the disk that only the view was using.
func (n *node) remove() {
	if n.own && format.Retain(n.at) == nil {
		_ = os.RemoveAll(n.at) // or else it goes with the view
	}
	*n = node{}
}

func (n *node) list() ([]string, error) {
	if _, err := n.info(); err != nil {
		return nil, err
	}
	names, err := machine{}.List(n.at)
	names = slices.AppendSeq(names, maps.Keys(n.children))
	slices.Sort(names)
	removed := func(name string) bool { return n.children[name] != nil && !n.children[name].exists() }
	return slices.DeleteFunc(slices.Compact(names), removed), err
}

// altered reports whether anything below n differs from what is under n.at.
func (n *node) altered() bool {
	for name, c := range n.children {
		if c.at != filepath.Join(n.at, name) || c.altered() {
			return true
		}
	}
	return false
}

// keepPromises does the saves that n is waiting for.
func (n *node) keepPromises() error {
	promises := n.promises
	if len(promises) > 0 && promises[0].Key() == "" {
		_ = os.Remove(n.at) // an empty stand-in
	}
	n.promises = nil
	for _, p := range promises {
		if err := p.Keep(n.at); err != nil {
			return err
		}
	}
	return nil
}

// copyTo writes out all that n holds in the view. It links the real chunks of a Zarr array, which a
// save replaces and never writes into. Nothing else in the copy leads to a real file.
func (n *node) copyTo(path string, inside bool) error {
	if err := n.keepPromises(); err != nil {
		return err
	}
	info, err := os.Stat(n.at)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular() && inside && n.linkChunk(path):
		return nil
	case info.Mode().IsRegular():
		return copyFile(path, n.at)
	case !info.IsDir():
		return nil
	}
	names, err := n.list()
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	for _, name := range names {
		if err == nil {
			err = n.child(name).copyTo(filepath.Join(path, name), true)
		}
	}
	return err
}

// linkChunk reports whether it has made path a link to a real file that is named as a chunk is.
func (n *node) linkChunk(path string) bool {
	target, err := n.at, error(nil)
	if n.own || n.copied {
		target, err = os.Readlink(n.at)
	}
	return err == nil && strings.Trim(filepath.Base(path), "c.0123456789") == "" && os.Symlink(target, path) == nil
}

// A trail is the way from a root to a node, which need not exist.
type trail struct {
	nodes []*node
	// names leads from each node to the next.
	names []string
}

func (t trail) end() *node { return t.nodes[len(t.nodes)-1] }

// maxLinks is how many links one path may lead through.
const maxLinks = 40

func splitNames(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), func(r rune) bool { return r == '/' })
}

func (v *Throwaway) root(path string) trail {
	at := filepath.VolumeName(path) + string(filepath.Separator)
	if v.roots[at] == nil {
		v.roots[at] = &node{at: at}
	}
	return trail{nodes: []*node{v.roots[at]}}
}

// walk finds a name as the system would. It follows a link at the end only if told to.
func (v *Throwaway) walk(name string, follow bool) (trail, error) {
	if name == "" {
		return trail{}, about(name, syscall.ENOENT)
	}
	if format.IsURL(name) {
		if name = strings.TrimRight(name, "/"); v.roots[name] == nil {
			v.roots[name] = &node{}
		}
		return trail{nodes: []*node{v.roots[name]}}, nil
	}
	path := absolute(v.cwd, name)
	t, ahead := v.root(path), splitNames(path)
	for links := 0; ; {
		info, err := t.end().info()
		switch last := len(t.names) - 1; {
		case err == nil && info.Mode()&fs.ModeSymlink != 0 && (follow || len(ahead) > 0):
			target, err := os.Readlink(t.end().at)
			if links++; err != nil || links > maxLinks {
				return t, about(name, syscall.ELOOP)
			}
			if t = (trail{t.nodes[:last+1], t.names[:last]}); filepath.IsAbs(target) {
				t = v.root(target)
			}
			ahead = append(splitNames(target), ahead...)
			continue
		case err == nil && !info.IsDir() && (len(ahead) > 0 || os.IsPathSeparator(name[len(name)-1])):
			return t, about(name, syscall.ENOTDIR)
		case len(ahead) == 0:
			return t, nil
		case err != nil:
			return t, about(name, err)
		case ahead[0] == ".." && last >= 0:
			t = trail{t.nodes[:last+1], t.names[:last]}
		case ahead[0] != "." && ahead[0] != "..":
			if err := t.end().keepPromises(); err != nil {
				return t, err
			}
			t = trail{append(t.nodes, t.end().child(ahead[0])), append(t.names, ahead[0])}
		}
		ahead = ahead[1:]
	}
}
