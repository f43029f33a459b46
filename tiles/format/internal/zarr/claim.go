package zarr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// This file is a claim's stored form, which docs/stores.md describes.
const (
	// drafts is the folder, within an array's, that has its claim and its staged versions.
	drafts      = ".troupe-draft/"
	claimFile   = drafts + "claim.json"
	claimFormat = 1

	// A save renews its claim at intervals, and touches the array only while the claim is young. Another takes over one that is old.
	renewEvery, youngClaim, oldClaim = 2 * time.Second, 5 * time.Second, 10 * time.Second
)

var errRival = errors.New("another program is saving to it")

// A claim keeps two saves to one array apart, and tells the next what a killed one has left.
type claim struct {
	Format int `json:"format"`
	// Owner is the token of the save's local draft. It is empty once the save has given up.
	Owner   string `json:"owner"`
	Renewal int    `json:"renewal"`
	// Staged names the folder of drafts that has a whole array, which is to take the place of the old one.
	Staged string `json:"staged,omitempty"`
	// Keyings name the chunks that may be in the array's own folder.
	Keyings []keying `json:"keyings,omitempty"`
}

// parseClaim gives an empty claim for a file that is absent.
func parseClaim(f smallFile) (c claim, _ error) {
	switch {
	case errors.Is(f.err, fs.ErrNotExist):
		return claim{Format: claimFormat}, nil
	case f.err != nil:
		return c, f.err
	}
	err := json.Unmarshal(f.text, &c)
	if c.Format > claimFormat {
		return c, fmt.Errorf("an unfinished save there has format %d, and this troupe knows up to %d; use a later release", c.Format, claimFormat)
	}
	if err != nil || c.Staged != "" && CheckKey(c.Staged) != nil {
		return c, fmt.Errorf("%s is damaged; remove it", f.At)
	}
	return c, nil
}

// A lease is a claim that this process holds.
type lease struct {
	at    remote.Location
	owner string
	stop  func()
	// These are held across requests. Of the many that find the claim no longer young, one revives it.
	amending, reviving sync.Mutex

	mutex sync.Mutex
	claim
	renewed time.Time
}

// takeLease waits until the claim of a save that has been killed is old, unless that ran here.
func takeLease(ctx context.Context, array remote.Location, owner string) (*lease, error) {
	l := &lease{at: array.Child(claimFile), owner: owner}
	for first, held, began := "", true, time.Now(); held; {
		l.renewed = time.Now()
		err := replaceSmall(ctx, l.at, func(f smallFile) (_ []byte, err error) {
			if l.claim, err = parseClaim(f); err != nil {
				return nil, err
			}
			held = l.Owner != "" && l.Owner != owner && max(f.Now.Sub(f.Modified), time.Since(began)) < oldClaim &&
				!disk.IsAbandoned(disk.TempDir(), l.Owner)
			switch {
			case held && first != "" && first != string(f.text):
				return nil, errRival
			case held:
				first = string(f.text)
				return nil, nil
			}
			l.Owner = owner
			return json.Marshal(l.claim)
		})
		if err == nil && held {
			err = remote.Sleep(ctx, renewEvery/4)
		}
		if err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for remote.Sleep(ctx, renewEvery) == nil && !errors.Is(l.amend(ctx, func(*claim) {}), errRival) {
		}
	})
	l.stop = func() {
		cancel()
		renewing.Wait()
	}
	return l, nil
}

// amend changes the claim and renews it, unless another save has taken it over.
func (l *lease) amend(ctx context.Context, change func(*claim)) error {
	var amended claim
	var began time.Time
	l.amending.Lock()
	defer l.amending.Unlock()
	err := replaceSmall(ctx, l.at, func(f smallFile) (_ []byte, err error) {
		if amended, err = parseClaim(f); err != nil {
			return nil, err
		}
		if amended.Owner != l.owner {
			return nil, errRival
		}
		amended.Renewal, began = amended.Renewal+1, time.Now()
		change(&amended)
		return json.Marshal(amended)
	})
	if err == nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.claim, l.renewed = amended, began
	}
	return err
}

// current is the claim as it was last written.
func (l *lease) current() (c claim, young bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.claim, time.Since(l.renewed) < youngClaim
}

// hold must come before each change to the array.
func (l *lease) hold(ctx context.Context) error {
	if _, young := l.current(); young {
		return nil
	}
	l.reviving.Lock()
	defer l.reviving.Unlock()
	if _, young := l.current(); young {
		return nil
	}
	return l.amend(ctx, func(*claim) {})
}
