package troupe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/messages"
)

// ErrRefused is wrapped by the error about a worker that could not give its driver's bits.
var ErrRefused = errors.New("refusing a worker")

// CheckTerms compares what a driver asks with what the worker at an address offers.
func CheckTerms(asked *messages.Terms, address string, offered *messages.Terms) error {
	differ := func(what string, worker, driver any, remedy string) error {
		return fmt.Errorf("%w: %s has %s %v, and the driver has %v; %s", ErrRefused, address, what, worker, driver, remedy)
	}
	const oneRelease = "run one release of troupe everywhere"
	offers := func(set string) bool { return slices.Contains(offered.InstructionSets, set) }
	switch {
	case offered.GetProtocol() != asked.Protocol:
		return differ("protocol version", offered.GetProtocol(), asked.Protocol, oneRelease)
	case offered.Release != asked.Release && offered.Release != "" && asked.Release != "":
		return differ("release", offered.Release, asked.Release, oneRelease)
	case offered.Architecture != asked.Architecture:
		return differ("architecture", offered.Architecture, asked.Architecture, "use machines of one kind")
	case !slices.Equal(offered.Functions, asked.Functions):
		return differ("other registered functions: it has", surplus(offered.Functions, asked.Functions),
			surplus(asked.Functions, offered.Functions), "build both with the same functions")
	case !slices.ContainsFunc(asked.InstructionSets, offers):
		return differ("the instruction sets", offered.InstructionSets, asked.InstructionSets,
			"start it before the driver, or lower the driver's with TROUPE_ISA")
	}
	return nil
}

// surplus names the functions that only one side has.
func surplus(side, other []string) string {
	own := slices.DeleteFunc(slices.Clone(side), func(name string) bool { return slices.Contains(other, name) })
	return cmp.Or(strings.Join(own, ", "), "none") + " of its own"
}
