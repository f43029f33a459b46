package x86

import "sync"

// installLimit bounds the executable memory, which is never freed, to about this many pages.
const installLimit = 2048

var installed = struct {
	sync.Mutex
	entries map[string]uintptr
}{entries: map[string]uintptr{}}

// Install returns the address of an executable copy of code, which equal code shares.
// It returns 0 if the system forbids that, or if the process has installed too much.
func Install(code []byte) uintptr {
	installed.Lock()
	defer installed.Unlock()
	entry, known := installed.entries[string(code)]
	if !known && len(installed.entries) < installLimit {
		entry = executableCopy(code)
		installed.entries[string(code)] = entry
	}
	return entry
}
