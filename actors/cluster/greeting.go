package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// A driver waits so long for its first worker, and for those that may still be starting.
	firstAnswerLimit = 8 * time.Second
	lastAnswerLimit  = 2 * time.Second
	// One that takes the connection and says nothing gets so many times as long as the others took, and so much more.
	stragglerFactor, stragglerLimit = 3, 250 * time.Millisecond
	greetEvery                      = 100 * time.Millisecond
)

// ownCapabilities describes this process. Unless that may switch, it has the one instruction set that is in use.
func ownCapabilities(maySwitch bool) *messages.Capabilities {
	capabilities := &messages.Capabilities{
		Protocol: link.ProtocolVersion, KernelRevision: plans.KernelRevision, Release: release(), Architecture: runtime.GOARCH,
		InstructionSets: []string{tiles.InstructionSet()}, Functions: tiles.Registered(),
	}
	if maySwitch {
		capabilities.InstructionSets = tiles.InstructionSets()
	}
	return capabilities
}

// release is empty in a build from a working tree that Go knows no version of.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/troupe-array/troupe" && module.Replace == nil && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return ""
}

// A greeting asks the workers for their capabilities. It comes before the runtime, whose plans depend on the outcome.
type greeting struct {
	// news has a token after an answer.
	news   chan struct{}
	config Config
	log    zerolog.Logger

	mu       sync.Mutex
	offers   map[string]*messages.Capabilities
	failures map[string]error
}

func newGreeting(config Config, log zerolog.Logger) *greeting {
	return &greeting{
		news: make(chan struct{}, 1), config: config, log: log, offers: map[string]*messages.Capabilities{}, failures: map[string]error{},
	}
}

func (g *greeting) hear(e *messages.Envelope) {
	if e.Pong == nil || e.Pong.Leaving {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.offers[e.From.GetAddress()] = e.Pong.Capabilities
	select {
	case g.news <- struct{}{}:
	default:
	}
}

func (g *greeting) fail(address string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures[address] = err
}

// await asks enough now and then, until it is true or the wait for a first answer is over.
func (g *greeting) await(ctx context.Context, enough func(waited time.Duration) bool) error {
	for began, warned := time.Now(), false; !enough(time.Since(began)); {
		if late := time.Since(began) > firstAnswerLimit; late && g.config.WaitFor == 0 {
			break
		} else if late && !warned {
			g.log.Warn().Msgf("still waiting until %d workers have joined", g.config.WaitFor)
			warned = true
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-g.news:
		case <-time.After(greetEvery):
		}
	}
	return nil
}

// agree returns the capabilities that the driver and the workers share, and adopts them.
func (g *greeting) agree(ctx context.Context, t *transport, address string, workers func() []string) (*messages.Capabilities, error) {
	var (
		silent          []string
		capabilities    *messages.Capabilities
		refusal         error
		heard, suitable int
		due, lastHeard  time.Duration
	)
	self := &messages.Member{Address: address}
	err := g.await(ctx, func(waited time.Duration) bool {
		var offers map[string]*messages.Capabilities
		if offers, silent = g.answers(workers()); len(offers) != heard {
			heard, lastHeard = len(offers), waited
			capabilities, suitable, refusal = commonCapabilities(offers, g.config.OwnsProcess)
		}
		if waited >= due {
			due = waited + greetEvery
			for _, address := range silent {
				t.send(address, &messages.Envelope{
					Version: link.ProtocolVersion, Driver: self, From: self, Ping: &messages.Ping{Address: address},
				})
			}
		}
		if suitable < max(g.config.WaitFor, 1) {
			return g.config.WaitFor == 0 && heard > 0 && len(silent) == 0
		}
		return len(silent) == 0 || waited > lastAnswerLimit || waited > stragglerFactor*lastHeard+stragglerLimit && !g.anyFailed(silent)
	})
	switch {
	case err != nil:
		return nil, err
	case heard == 0:
		return nil, fmt.Errorf("%w: %s; check that `troupe worker` runs there, with the same --tls, and can reach %s",
			actors.ErrNoWorkers, g.explain(silent), self.Address)
	case suitable == 0:
		return nil, refusal
	case len(silent) > 0:
		t.log.Warn().Msg("starting without some workers: " + g.explain(silent))
	}
	if set := capabilities.InstructionSets[0]; set != tiles.InstructionSet() {
		t.log.Warn().Msgf("using the instruction set %s, the best that every worker has", set)
		err = tiles.UseInstructionSet(set)
	}
	return capabilities, err
}

func (g *greeting) anyFailed(addresses []string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(addresses, func(address string) bool { return g.failures[address] != nil })
}

func (g *greeting) answers(workers []string) (offers map[string]*messages.Capabilities, silent []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	offers = map[string]*messages.Capabilities{}
	for _, address := range workers {
		if offer, ok := g.offers[address]; ok {
			offers[address] = offer
		} else {
			silent = append(silent, address)
		}
	}
	return offers, silent
}

func (g *greeting) explain(silent []string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	causes := make([]string, len(silent))
	for i, address := range silent {
		if causes[i] = address + " is silent"; g.failures[address] != nil {
			causes[i] = fmt.Sprintf("%s cannot be reached (%v)", address, g.failures[address])
		}
	}
	return strings.Join(causes, ", ")
}

// commonCapabilities leaves out the workers that cannot meet the driver's, and says why. It never raises the instruction set in use.
func commonCapabilities(offers map[string]*messages.Capabilities, maySwitch bool) (capabilities *messages.Capabilities, suitable int, refusal error) {
	capabilities = ownCapabilities(maySwitch)
	sets := capabilities.InstructionSets[:slices.Index(capabilities.InstructionSets, tiles.InstructionSet())+1]
	for _, address := range slices.Sorted(maps.Keys(offers)) {
		offer := offers[address]
		capabilities.InstructionSets = sets
		if err := membership.Check(capabilities, address, offer); err != nil {
			refusal = errors.Join(refusal, err)
			continue
		}
		sets = slices.DeleteFunc(sets, func(set string) bool { return !slices.Contains(offer.InstructionSets, set) })
		capabilities.Memory = min(cmp.Or(capabilities.Memory, offer.Memory), offer.Memory)
		capabilities.Checkpoint = capabilities.Checkpoint || offer.Checkpoint
		suitable++
	}
	capabilities.InstructionSets = sets[len(sets)-1:]
	return capabilities, suitable, refusal
}
