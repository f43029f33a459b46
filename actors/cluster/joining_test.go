package cluster

import (
	"testing"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

func TestTermsThatDifferAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*messages.Terms)
		words  []string
	}{
		"protocol":        {func(o *messages.Terms) { o.Protocol = 99 }, []string{"protocol version 99", "driver has 1"}},
		"release":         {func(o *messages.Terms) { o.Release = "v1.1.0" }, []string{"v1.1.0", "v1.0.0"}},
		"architecture":    {func(o *messages.Terms) { o.Architecture = "vax" }, []string{"vax", ownTerms().Architecture}},
		"functions":       {func(o *messages.Terms) { o.Functions = []string{"a@1", "b@2"} }, []string{"b@2", "b@1"}},
		"instruction set": {func(o *messages.Terms) { o.InstructionSets = []string{"go"} }, []string{"[go]", "[avx2]", "TROUPE_ISA"}},
	} {
		t.Run(name, func(t *testing.T) {
			terms := func() *messages.Terms {
				o := ownTerms()
				o.Release, o.Functions, o.InstructionSets = "v1.0.0", []string{"a@1", "b@1"}, []string{"avx2"}
				return o
			}
			offered := terms()
			check(t, troupe.CheckTerms(terms(), "there:1", offered))
			tc.change(offered)
			wantError(t, troupe.CheckTerms(terms(), "there:1", offered), ErrRefused, append(tc.words, "there:1")...)
		})
	}
}

func TestOtherFunctionsAreRefusedAtTheStartAndLater(t *testing.T) {
	inParallel(t)
	sound, odd := spawnWorker(t, part{}), spawnWorker(t, part{Extra: "extra"})
	config := Config{Workers: []string{sound.address, odd.address}}
	_, err := Start(t.Context(), config, smallTiles)
	wantError(t, err, ErrRefused, odd.address, "extra@2")

	odd.kill()
	d := drive(t, config, smallTiles)
	odd = odd.restart(t)
	d.log.await(t, "refusing", odd.address, "extra@2")
	if d.run(t, mixing(quickly)); odd.metric(t, "tiles_computed_total") > 0 {
		t.Error("it has had a share")
	}
}

func TestAPingOfAnotherVersionIsAnsweredWithTerms(t *testing.T) {
	inParallel(t)
	w := spawnWorker(t, part{})
	peer, arrived := newPeer(t)
	self := &messages.Member{Address: peer.address()}
	peer.send(w.address, &messages.Envelope{Version: 99, Driver: self, From: self, Ping: &messages.Ping{}})
	if got := (<-arrived).GetPong().GetTerms().GetProtocol(); got != troupe.ProtocolVersion {
		t.Errorf("it claims version %d", got)
	}
}

// It is not parallel, since it changes the instruction set of this process.
func TestInstructionSetsAreAgreedForEachDriver(t *testing.T) {
	alone(t)
	best := tiles.InstructionSet()
	if best == "go" {
		t.Skip("there is only one instruction set here")
	}
	t.Cleanup(func() { check(t, tiles.UseInstructionSet(best)) })
	fast, slow := spawnWorker(t, part{}), spawnWorker(t, part{Env: []string{"TROUPE_ISA=go"}})
	x := normal(48, 48).Exp()
	x = x.Dot(x).Sum(0)

	drive(t, Config{Workers: []string{fast.address, slow.address}}, smallTiles).run(t, x)
	if got := tiles.InstructionSet(); got != "go" {
		t.Errorf("they have agreed on %s", got)
	}
	check(t, tiles.UseInstructionSet(best))
	drive(t, Config{Workers: []string{fast.address}}, smallTiles).run(t, x)
}
