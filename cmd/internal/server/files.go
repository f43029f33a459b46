package server

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles/format"
)

// stallLimit is how long a client may send or take no byte of a body.
const stallLimit = time.Minute

// pacedWriter drops a client that has stopped reading.
type pacedWriter struct{ http.ResponseWriter }

func (w pacedWriter) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallLimit)) // net/http's writers have one
	return w.ResponseWriter.Write(data)
}

// A body is a request's, and refuses a client that sends too much or stalls.
type body struct {
	reader     io.Reader
	controller *http.ResponseController
}

func tooLarge(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge, "the body is larger than the server's limit of %d bytes", limit)
}

func bodyOf(w http.ResponseWriter, r *http.Request, limit int64) (io.Reader, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	return body{http.MaxBytesReader(w, r.Body, limit), http.NewResponseController(w)}, nil
}

func (b body) Read(data []byte) (int, error) {
	_ = b.controller.SetReadDeadline(time.Now().Add(stallLimit)) // net/http's writers have one
	n, err := b.reader.Read(data)
	if excess, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, tooLarge(excess.Limit)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, refuse(http.StatusBadRequest, "the body has broken off: %v", err)
	}
	return n, err
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	contents, err := bodyOf(w, r, limit)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(contents)
}

// enabledFile is fileNamed for a session's files, of which the plan has those that are enabled.
func enabledFile(r *http.Request, all, planned []dispatch.File, kind string) (dispatch.File, error) {
	if _, err := fileNamed(r, all, kind); err != nil {
		return dispatch.File{}, err
	}
	f, err := fileNamed(r, planned, kind)
	if err != nil {
		return f, refuse(http.StatusBadRequest, "the %s %s is not enabled in this session", kind, r.PathValue("name"))
	}
	return f, nil
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request, n *session) error {
	f, err := enabledFile(r, n.spec.Inputs, n.plan.Inputs, "input")
	if err != nil {
		return err
	}
	contents, err := bodyOf(w, r, s.MaxUpload)
	if err != nil {
		return err
	}
	earlier, err := s.beginUpload(n, f)
	if err != nil {
		return err
	}
	_ = os.Remove(earlier) // most often there is none
	hash := sha256.New()
	path, err := s.store(n, f, io.TeeReader(contents, hash))
	if err = s.endUpload(n, f, path, err); err != nil {
		return err
	}
	return reply(w, map[string]string{"sha256": hex.EncodeToString(hash.Sum(nil))})
}

// beginUpload returns the path of the upload that this one replaces.
func (s *Server) beginUpload(n *session, f dispatch.File) (earlier string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case n.status != waiting:
		return "", refuse(http.StatusBadRequest, "the session has all its inputs already; open another")
	case n.needed[f.Name]:
		return "", refuse(http.StatusConflict, "another upload of %s is under way", f.Name)
	}
	n.needed[f.Name] = true
	return n.config.Inputs[f.Name].Value, nil
}

func (s *Server) endUpload(n *session, f dispatch.File, path string, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(n.needed, f.Name); err == nil {
		n.config.Inputs[f.Name] = dispatch.FileConfig{Value: path, Enabled: new(true)}
		err = s.queueIfReady(n)
	}
	if err != nil {
		n.needed[f.Name] = false
		_ = os.Remove(path) // it may not have been made
	}
	return err
}

// store names an upload by the format that it has, from which the run converts it.
func (s *Server) store(n *session, f dispatch.File, contents io.Reader) (path string, err error) {
	buffered := bufio.NewReaderSize(contents, maxCheckBytes)
	start, err := buffered.Peek(maxCheckBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	extension := f.Extension
	if isVolume(f) {
		if extension = fileType(start); extension == "" {
			return "", refuse(http.StatusBadRequest, "%s is not a volume; send one of %q", f.Name, volumeTypes)
		}
	}
	path = n.path(f, extension)
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	if _, err = io.Copy(file, buffered); err == nil && isVolume(f) {
		err = s.vet(io.NewSectionReader(file, 0, s.MaxUpload), f.Name+extension)
	}
	return path, cmp.Or(err, file.Close())
}

// vet reads a volume as a stream, which refuses a header that points to another file of this machine.
func (s *Server) vet(contents io.Reader, name string) error {
	source, err := format.Decode(contents, name, format.Options{})
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	defer source.Close()
	bytes := float64(source.DType().Size())
	for _, length := range source.Shape() {
		bytes *= float64(length)
	}
	if bytes > float64(s.MaxUpload) {
		return refuse(http.StatusRequestEntityTooLarge, "%s decodes to %.0f bytes, and the server's limit is %d", name, bytes, s.MaxUpload)
	}
	return nil
}

func (s *Server) download(w http.ResponseWriter, r *http.Request, n *session) error {
	f, err := enabledFile(r, n.spec.Outputs, n.plan.Outputs, "output")
	if err != nil {
		return err
	}
	if status := s.stateOf(n).Status; status != complete {
		return refuse(http.StatusBadRequest, "the session's status is %s, and it has outputs only once it is complete", status)
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(pacedWriter{w}, r, "", time.Time{}, file)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(n.unfetched, f.Name)
	return nil
}
