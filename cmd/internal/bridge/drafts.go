package bridge

import (
	"fmt"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/tiles/format"
)

// drafts has the files that Python's libraries are writing, by their hidden paths.
type drafts map[string]*format.Staged

// stage returns where to write what will replace a path.
func (d drafts) stage(path string) string {
	draft := must(format.Stage(path))
	d[draft.Path()] = draft
	return draft.Path()
}

func (d drafts) publish(hidden string) {
	draft := d[hidden]
	if draft == nil {
		ndarray.Check(fmt.Errorf("%s is not a draft", hidden))
	}
	defer d.discard(hidden)
	ndarray.Check(draft.Secure())
	ndarray.Check(draft.Publish())
}

func (d drafts) discard(hidden string) {
	if draft := d[hidden]; draft != nil {
		delete(d, hidden)
		draft.Discard()
	}
}

func (d drafts) discardAll() {
	for hidden := range d {
		d.discard(hidden)
	}
}
