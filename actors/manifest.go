package actors

import (
	"unicode/utf8"

	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// enclosedBytes bounds the arrays in memory that travel with a job, to spare its tasks a round trip.
const enclosedBytes = regions.MaxBytes

// manifest describes a recipe's files to workers in other processes.
func (x *executor) manifest(r *recipe) *messages.Manifest {
	m := &messages.Manifest{InstructionSet: x.capabilities.InstructionSets[0]}
	f, ok := r.files.(*files)
	if !ok {
		return m
	}
	room := enclosedBytes
	for _, source := range f.sources {
		described := describe(source, room)
		m.Sources, room = append(m.Sources, described), room-len(described.GetWhole().GetData())
	}
	for _, target := range f.targets {
		described, draft := &messages.TargetFile{}, target.Draft()
		if draft.Path != "" && utf8.ValidString(draft.Path) {
			described.Path, described.Layout = draft.Path, draft.Layout
		}
		m.Targets = append(m.Targets, described)
	}
	return m
}

// describe leaves a source to be streamed if it has no files that a message can name, and no room.
func describe(source *format.Source, room int) *messages.SourceFile {
	if recipe := source.Recipe(); recipe != nil && len(recipe) <= enclosedBytes {
		return &messages.SourceFile{Recipe: recipe, Identity: source.Stamp()}
	}
	if whole := tiles.Whole(source.Shape()...); whole.Size()*source.DType().Size() <= room {
		if all, err := source.ReadAll(); err == nil { // the task that streams it will report an error
			return &messages.SourceFile{Whole: regions.Encode(all.DType(), whole, all.Bytes())}
		}
	}
	return &messages.SourceFile{}
}
