package server

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/dispatch"
)

// maxCheckBytes is the most of a file's start that is looked at.
const maxCheckBytes = 4096

// volumeTypes are the formats that the server recognises, and converts between.
var volumeTypes = []string{".nii", ".nii.gz", ".nrrd"}

func isVolume(f dispatch.File) bool {
	return !f.Opaque && slices.ContainsFunc(volumeTypes, func(t string) bool { return strings.HasSuffix(strings.ToLower(f.Extension), t) })
}

// fileType is one of volumeTypes, or empty.
func fileType(start []byte) string {
	if bytes.HasPrefix(start, []byte("NRRD")) {
		return ".nrrd"
	}
	if startsNIfTI(bytes.NewReader(start)) {
		return ".nii"
	}
	if inner, err := gzip.NewReader(bytes.NewReader(start)); err == nil && startsNIfTI(inner) {
		return ".nii.gz"
	}
	return ""
}

// startsNIfTI looks for the size of either version's header, in either byte order.
func startsNIfTI(r io.Reader) bool {
	var word [4]byte
	_, err := io.ReadFull(r, word[:])
	sizes := []uint32{348, 540}
	return err == nil && (slices.Contains(sizes, binary.LittleEndian.Uint32(word[:])) || slices.Contains(sizes, binary.BigEndian.Uint32(word[:])))
}

func checkInput(w http.ResponseWriter, r *http.Request, spec *dispatch.Spec) error {
	f, err := fileNamed(r, spec.Inputs, "input")
	if err != nil {
		return err
	}
	start, err := readBody(w, r, maxCheckBytes)
	if err != nil {
		return err
	}
	var verdict struct {
		FileType   *string `json:"filetype"`
		Acceptable bool    `json:"acceptable"`
		CanConvert bool    `json:"can_convert"`
	}
	if found := fileType(start); found != "" {
		verdict.FileType, verdict.CanConvert = &found, isVolume(f)
	}
	// ABLInfer's client sends only what is acceptable, so that includes what will be converted.
	verdict.Acceptable = verdict.CanConvert || !isVolume(f)
	return reply(w, verdict)
}
