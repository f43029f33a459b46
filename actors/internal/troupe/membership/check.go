package membership

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

// Check compares what a driver asks with what the worker at an address offers.
func Check(asked *messages.Capabilities, address string, offered *messages.Capabilities) error {
	differ := func(what string, worker, driver any, remedy string) error {
		return fmt.Errorf("%w: %s has %s %v, and the driver has %v; %s", troupe.ErrRefused, address, what, worker, driver, remedy)
	}
	oneRelease := fmt.Sprintf("run the driver's release there (%s)", cmp.Or(asked.Release, "a development build"))
	offers := func(set string) bool { return slices.Contains(offered.InstructionSets, set) }
	switch {
	case offered.GetProtocol() != asked.Protocol:
		return differ("protocol version", offered.GetProtocol(), asked.Protocol, oneRelease)
	case offered.KernelRevision != asked.KernelRevision:
		return differ("kernel revision", offered.KernelRevision, asked.KernelRevision, oneRelease)
	case offered.Architecture != asked.Architecture:
		return differ("architecture", offered.Architecture, asked.Architecture, "use machines of one kind")
	case !slices.ContainsFunc(asked.InstructionSets, offers):
		return differ("the instruction sets", offered.InstructionSets, asked.InstructionSets,
			"give both one that they share, with TROUPE_ISA")
	}
	return nil
}
