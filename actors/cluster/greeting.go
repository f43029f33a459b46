package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// A driver waits so long for its first worker, and so long for them all.
	firstAnswerLimit = 8 * time.Second
	lastAnswerLimit  = 2 * time.Second
	greetEvery       = 100 * time.Millisecond
)

// ownTerms describes this process.
func ownTerms() *messages.Terms {
	return &messages.Terms{
		Protocol: troupe.ProtocolVersion, Release: release(), Architecture: runtime.GOARCH,
		InstructionSets: tiles.InstructionSets(), Functions: tiles.Registered(),
	}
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

// A greeting asks the workers for their terms. It comes before the runtime, whose plans depend on the outcome.
type greeting struct {
	// news has a token after an answer.
	news chan struct{}

	mu       sync.Mutex
	offers   map[string]*messages.Terms
	failures map[string]error
}

func newGreeting() *greeting {
	return &greeting{news: make(chan struct{}, 1), offers: map[string]*messages.Terms{}, failures: map[string]error{}}
}

func (g *greeting) hear(e *messages.Envelope) {
	if e.Pong == nil || e.Pong.Leaving {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.offers[e.From.GetAddress()] = e.Pong.Terms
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
	for began := time.Now(); !enough(time.Since(began)) && time.Since(began) < firstAnswerLimit; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-g.news:
		case <-time.After(greetEvery):
		}
	}
	return nil
}

// agree returns the terms that the driver and all the workers that answer can meet, and adopts them.
func (g *greeting) agree(ctx context.Context, t *transport, workers func() []string) (*messages.Terms, error) {
	var offers map[string]*messages.Terms
	var silent []string
	self, due := &messages.Member{Address: t.address()}, time.Duration(0)
	err := g.await(ctx, func(waited time.Duration) bool {
		if offers, silent = g.answers(workers()); waited >= due {
			due = waited + greetEvery
			for _, address := range silent {
				t.send(address, &messages.Envelope{
					Version: troupe.ProtocolVersion, Driver: self, From: self, Ping: &messages.Ping{Address: address},
				})
			}
		}
		return len(offers) > 0 && (len(silent) == 0 || waited > lastAnswerLimit)
	})
	if err != nil {
		return nil, err
	}
	if len(offers) == 0 {
		return nil, fmt.Errorf("%w: %s; check that `troupe worker` runs there, with the same --tls, and can reach %s",
			actors.ErrNoWorkers, g.explain(silent), self.Address)
	}
	if len(silent) > 0 {
		t.log.Warn().Msg("starting without some workers: " + g.explain(silent))
	}
	terms, err := commonTerms(offers)
	if err != nil {
		return nil, err
	}
	if set := terms.InstructionSets[0]; set != tiles.InstructionSet() {
		t.log.Warn().Msgf("using the instruction set %s, the best that every worker has", set)
		err = tiles.UseInstructionSet(set)
	}
	return terms, err
}

func (g *greeting) answers(workers []string) (offers map[string]*messages.Terms, silent []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	offers = map[string]*messages.Terms{}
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

// commonTerms never raises the instruction set in use, which another runtime may count on.
func commonTerms(offers map[string]*messages.Terms) (*messages.Terms, error) {
	terms := ownTerms()
	sets := terms.InstructionSets[:slices.Index(terms.InstructionSets, tiles.InstructionSet())+1]
	for _, address := range slices.Sorted(maps.Keys(offers)) {
		offer := offers[address]
		terms.InstructionSets = sets
		if err := troupe.CheckTerms(terms, address, offer); err != nil {
			return nil, err
		}
		sets = slices.DeleteFunc(sets, func(set string) bool { return !slices.Contains(offer.InstructionSets, set) })
		terms.Memory = min(cmp.Or(terms.Memory, offer.Memory), offer.Memory)
		terms.Checkpoint = terms.Checkpoint || offer.Checkpoint
	}
	terms.InstructionSets = sets[len(sets)-1:]
	return terms, nil
}
