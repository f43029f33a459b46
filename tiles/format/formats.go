package format

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/nrrd"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// fileFormat is how a format is recognised, read and written.
type fileFormat struct {
	extensions []string
	magic      []string // what its files start with, if that is distinctive
	open       func(*input) (array, error)
	index      func(*input) (*index, error) // in place of open, if it can hold several arrays
	plan       func(output) (plan, error)
}

var fileFormats = []fileFormat{
	{extensions: []string{"npy"}, magic: []string{npy.Magic}, open: openNPY, plan: planNPY},
	{extensions: []string{"npz"}, magic: []string{"PK\x03\x04", "PK\x05\x06"}, index: indexNPZ, plan: planNPZ},
	{extensions: []string{"safetensors"}, index: indexSafetensors, plan: planSafetensors},
	{extensions: []string{"nii"}, open: openNIfTI, plan: planNIfTI},
	{extensions: []string{"hdr", "img"}, open: openNIfTI},
	{extensions: []string{"nrrd"}, magic: []string{nrrd.Magic}, open: openNRRD, plan: planNRRD},
	{extensions: []string{"nhdr"}, open: openNRRD},
	{extensions: []string{"csv", "tsv", "txt"}, open: openCSV, plan: planCSV},
	{extensions: []string{"png"}, plan: planPNG},
}

// extensionOf is the last extension of a name or of a format's name, in lower case, not counting ".gz".
func extensionOf(name, format string) (extension string, gzipped bool) {
	if format != "" {
		name = "." + format
	}
	name, gzipped = strings.CutSuffix(strings.ToLower(filepath.Base(remote.Name(name))), ".gz")
	return strings.TrimPrefix(filepath.Ext(name), "."), gzipped
}

func (f fileFormat) readable() bool { return f.open != nil || f.index != nil }

func formatByExtension(extension string) *fileFormat {
	for i, f := range fileFormats {
		for _, known := range f.extensions {
			if known == extension {
				return &fileFormats[i]
			}
		}
	}
	return nil
}

func formatByMagic(start []byte) *fileFormat {
	for i, f := range fileFormats {
		for _, magic := range f.magic {
			if strings.HasPrefix(string(start), magic) {
				return &fileFormats[i]
			}
		}
	}
	return nil
}

// unknownFormat lists the extensions of the formats that can do something.
func unknownFormat(extension string, able func(fileFormat) bool) error {
	known := "."
	for _, f := range fileFormats {
		if able(f) {
			known += strings.Join(f.extensions, ", .") + ", ."
		}
	}
	if extension == "" {
		return fmt.Errorf("the name has no extension to give its format; use one of %szarr", known)
	}
	return fmt.Errorf("the extension .%s is not supported; use one of %szarr", extension, known)
}
