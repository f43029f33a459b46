package host

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/pbnjay/memory"
)

// assumedMemory stands in on a system that does not tell.
const assumedMemory = 4 << 30

// Memory returns the bytes that the machine and the process's cgroups allow.
var Memory = sync.OnceValue(func() int64 {
	return cgroupLimit(os.DirFS("/"), cmp.Or(int64(memory.TotalMemory()), assumedMemory))
})

// cgroupLimit lowers limit to that of the process's cgroup and of each ancestor.
func cgroupLimit(root fs.FS, limit int64) int64 {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		// Above memory.high a process is throttled almost to a halt.
		mount, files := "sys/fs/cgroup", []string{"memory.max", "memory.high"}
		if strings.Contains(controllers, "memory") {
			mount, files = "sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}
		} else if controllers != "" {
			continue
		}
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			for _, file := range files {
				text, _ := fs.ReadFile(root, path.Join(mount, group, file))
				if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && n > 0 {
					limit = min(limit, n)
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
