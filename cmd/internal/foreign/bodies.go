package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// variable has the host's version of Python and the descriptors that it has left: requests, replies, and perhaps memory.
const variable = "TROUPE_TASK_CHANNEL"

// Inherited is the host that started this process, or nil. The first call registers the function that stands for all of the host's.
var Inherited = sync.OnceValues(func() (*Host, error) {
	fields := strings.Fields(os.Getenv(variable))
	if len(fields) == 0 {
		return nil, nil
	}
	var files []*os.File
	for _, field := range fields[1:] {
		if descriptor, err := strconv.ParseUint(field, 10, 63); err == nil {
			files = append(files, os.NewFile(uintptr(descriptor), variable))
		}
	}
	if len(files) < 2 || len(files) != len(fields)-1 {
		return nil, fmt.Errorf("%s is for the Python package to set; unset it", variable)
	}
	if len(files) > 2 {
		shared.Use(files[2])
	}
	h := newHost(fields[0], files[0], files[1])
	tiles.Register(shared.Function, h.version, h.call)
	return h, os.Unsetenv(variable)
})

// Function calls the body that has a key. Without code only this host can. The host is told once no array needs the body.
func (h *Host) Function(key string, code []byte) *messages.Call {
	call := &messages.Call{Name: shared.Function, Version: h.version, Data: slices.Concat([]byte(key+"\n"), code)}
	runtime.AddCleanup(call, h.forget, key)
	return call
}

// Reinterpret takes the bytes of its argument for those of its result.
func (h *Host) Reinterpret() *messages.Call {
	return &messages.Call{Name: shared.Function, Version: h.version}
}

func (h *Host) call(c *tiles.Call) error {
	if len(c.Params) == 0 {
		if len(c.Args) != 1 || len(c.Args[0].Bytes()) != len(c.Out.Bytes()) {
			return errors.New("the bytes do not fill the result")
		}
		copy(c.Out.Bytes(), c.Args[0].Bytes())
		return nil
	}
	key, code, _ := bytes.Cut(c.Params, []byte("\n"))
	r := request{Key: string(key), Out: new(partOf(c.At, c.Out))}
	for i, arg := range c.Args {
		r.Args = append(r.Args, partOf(c.ArgsAt[i], arg))
	}
	return h.run(r, code)
}

// onTile names the region of a read or a write that has failed, as a function's is named.
func onTile(region tiles.Extent, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("on tile %v: %w", region, err)
}

// Source is an array whose regions the body that has a key reads.
func (h *Host) Source(key string, array format.Foreign) (*format.Source, error) {
	array.Transfer = func(region tiles.Extent, into *tiles.Dense) error {
		return onTile(region, h.run(request{Key: key, Out: new(partOf(region, into))}, nil))
	}
	source, err := array.Source()
	if err == nil {
		runtime.AddCleanup(source, h.forget, key)
	}
	return source, err
}

// Target is an array whose regions the body that has a key writes.
func (h *Host) Target(key string, array format.Foreign) (*format.Target, error) {
	array.Transfer = func(region tiles.Extent, from *tiles.Dense) error {
		return onTile(region, h.run(request{Key: key, Args: []part{partOf(region, from)}}, nil))
	}
	return array.Target()
}
