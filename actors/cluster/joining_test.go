package cluster

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

func TestCapabilitiesThatDifferAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*messages.Capabilities)
		words  []string
	}{
		"protocol":        {func(o *messages.Capabilities) { o.Protocol = 99 }, []string{"protocol version 99", "driver has 2"}},
		"kernels":         {func(o *messages.Capabilities) { o.KernelRevision = "0" }, []string{"kernel revision 0", "v1.0.0"}},
		"architecture":    {func(o *messages.Capabilities) { o.Architecture = "vax" }, []string{"vax", ownCapabilities(false).Architecture}},
		"instruction set": {func(o *messages.Capabilities) { o.InstructionSets = []string{"go"} }, []string{"[go]", "[avx2]", "TROUPE_ISA"}},
	} {
		t.Run(name, func(t *testing.T) {
			capabilities := func() *messages.Capabilities {
				o := ownCapabilities(false)
				o.Release, o.Functions, o.InstructionSets = "v1.0.0", []string{"a@1", "b@1"}, []string{"avx2"}
				return o
			}
			offered := capabilities()
			offered.Release, offered.Functions = "v1.1.0", []string{"c@1"}
			check(t, membership.Check(capabilities(), "there:1", offered))
			tc.change(offered)
			wantError(t, membership.Check(capabilities(), "there:1", offered), ErrRefused, append(tc.words, "there:1")...)
		})
	}
}

func TestAProgramOfALaterBuildIsNoticed(t *testing.T) {
	op := &messages.Op{}
	program := &messages.Program{Nodes: []*messages.Node{{Steps: []*messages.Step{{}, {Op: op}}}}}
	before := isNewer(program.ProtoReflect())
	op.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))
	if before || !isNewer(program.ProtoReflect()) {
		t.Errorf("without the field it counts as newer: %t", before)
	}
}

func TestADriverWaitsForItsWorkersAndAdvertises(t *testing.T) {
	t.Parallel()
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{})
	workers[1].kill()
	config := Config{Workers: addresses, WaitFor: 2, Listen: "127.0.0.1:0", Advertise: "localhost:0"}
	ctx, cancel := context.WithTimeout(t.Context(), lastAnswerLimit+time.Second)
	defer cancel()
	_, err := Start(ctx, config, smallTiles)
	wantError(t, err, context.DeadlineExceeded)
	late := workers[1].restart(t)
	drive(t, config, smallTiles).run(t, mixing(quickly))
	late.log.await(t, "joined a driver", `"driver":"localhost:`)
	config.WaitFor = 3
	_, err = Start(t.Context(), config, smallTiles)
	wantError(t, err, nil, "only 2 are named")
}

func TestANameStandsForAllItsAddresses(t *testing.T) {
	var answer []netip.Addr
	n := newNames([]string{"pods.invalid:7", "127.0.0.9:8"}, func(context.Context, string, string) ([]netip.Addr, error) {
		if answer == nil {
			return nil, &net.DNSError{IsNotFound: true}
		}
		return answer, nil
	})
	for _, step := range []struct{ found, want []string }{
		{nil, []string{"127.0.0.9:8", "pods.invalid:7"}},
		{[]string{"127.0.0.1", "::1"}, []string{"127.0.0.9:8", "pods.invalid:7"}},
		{[]string{"127.0.0.2", "::1", "127.0.0.1"}, []string{"127.0.0.1:7", "127.0.0.2:7", "127.0.0.9:8"}},
		{nil, []string{"127.0.0.1:7", "127.0.0.2:7", "127.0.0.9:8"}},
		{[]string{"127.0.0.3"}, []string{"127.0.0.3:7", "127.0.0.9:8"}},
	} {
		answer = nil
		for _, ip := range step.found {
			answer = append(answer, netip.MustParseAddr(ip))
		}
		if got := n.resolve(t.Context()); !slices.Equal(got, step.want) {
			t.Errorf("after the answer %v the workers are %v, want %v", step.found, got, step.want)
		}
	}
}

func TestAPingOfAnotherVersionIsAnsweredWithCapabilities(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{})
	peer, arrived := newPeer(t)
	self := &messages.Member{Address: peer.address()}
	peer.send(w.address, &messages.Envelope{Version: 99, Driver: self, From: self, Ping: &messages.Ping{}})
	if got := (<-arrived).GetPong().GetCapabilities().GetProtocol(); got != link.ProtocolVersion {
		t.Errorf("it claims version %d", got)
	}
}

// It is not parallel, since it changes the instruction set of this process.
func TestInstructionSetsAreAgreedForEachDriver(t *testing.T) {
	best := tiles.InstructionSet()
	if best == "go" {
		t.Skip("there is only one instruction set here")
	}
	t.Cleanup(func() { check(t, tiles.UseInstructionSet(best)) })
	fast, slow := spawnWorker(t, part{}), spawnWorker(t, part{Env: []string{"TROUPE_ISA=go"}})
	x := normal(48, 48).Exp()
	x = x.Dot(x).Sum(0)

	_, err := Start(t.Context(), Config{Workers: []string{slow.address}}, smallTiles)
	wantError(t, err, ErrRefused, slow.address, "TROUPE_ISA")
	d := drive(t, Config{Workers: []string{fast.address, slow.address}, WaitFor: 1}, smallTiles)
	d.log.await(t, passed, slow.address, "instruction sets")
	if d.run(t, x); tiles.InstructionSet() != best {
		t.Fatal("the process's other runtimes have lost their instruction set")
	}

	drive(t, Config{Workers: []string{fast.address, slow.address}, WaitFor: 2, OwnsProcess: true}, smallTiles).run(t, x)
	if got := tiles.InstructionSet(); got != "go" {
		t.Errorf("they have agreed on %s", got)
	}
	check(t, tiles.UseInstructionSet(best))
	drive(t, Config{Workers: []string{fast.address}}, smallTiles).run(t, x)
}
