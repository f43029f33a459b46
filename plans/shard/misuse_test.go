package shard_test

import (
	"errors"
	"testing"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

func TestLinearWithoutAnInputIsRefused(t *testing.T) {
	root := &shard.Module{
		Children: []*shard.Module{linear(expr.NewRandom(1), "plain", 2, hidden)},
		Forward:  func(s *shard.Scope, _ ...expr.Array) []expr.Array { return s.Call("plain") },
	}
	_, err := shard.Derive(root, shard.Options{AllowUnclaimed: true, Example: []expr.Array{input}})
	if !errors.Is(err, shard.ErrPlan) {
		t.Errorf("got %v, want ErrPlan", err)
	}
}

func TestVerifyWithoutChecksIsRefused(t *testing.T) {
	if err := new(shard.Pass).Verify(tiles.NewDense(tiles.Bool, 0)); !errors.Is(err, tiles.ErrValue) {
		t.Errorf("got %v, want a ValueError", err)
	}
}
