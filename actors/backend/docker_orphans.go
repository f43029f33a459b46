package backend

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/moby/moby/client"
)

// These labels say which process a container belongs to. It holds a copy of the
// scan, so it must not outlive a process that was killed.
const (
	machineLabel = "troupe.machine"
	processLabel = "troupe.process"
)

// machine tells apart the places where a process id has one meaning, since many may share an engine.
var machine = sync.OnceValue(func() string {
	// Each of these is empty on a system that lacks it.
	name, _ := os.Hostname()
	id, _ := os.ReadFile("/etc/machine-id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", name, id, namespace, os.Getuid())))
})

func labelsFor(model string) map[string]string {
	return map[string]string{containerLabel: model, machineLabel: machine(), processLabel: strconv.Itoa(os.Getpid())}
}

// removeOrphans leaves what it cannot remove to the next run.
func (d *dockerRun) removeOrphans(ctx context.Context) {
	ours := client.Filters{}.Add("label", machineLabel+"="+machine())
	found, _ := d.engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: ours})
	for _, c := range found.Items {
		if owner, err := strconv.Atoi(c.Labels[processLabel]); err == nil && hasEnded(owner) {
			_, _ = d.engine.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		}
	}
}
