package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/plans"
)

// A sizeFlag is a positive number of bytes, such as 64B, 1MiB or 2GB.
type sizeFlag int64

func (s *sizeFlag) Type() string { return "SIZE" }

func (s *sizeFlag) String() string {
	if *s == 0 {
		return ""
	}
	return strconv.FormatInt(int64(*s), 10) + "B"
}

func (s *sizeFlag) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("give a size such as 64B, 1MiB or 2GB")
	}
	*s = sizeFlag(n)
	return nil
}

// A countFlag is a positive number.
type countFlag int

func (c *countFlag) Type() string { return "N" }

func (c *countFlag) String() string { return strconv.Itoa(int(*c)) }

func (c *countFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("give a whole number from 1 up")
	}
	*c = countFlag(n)
	return nil
}

// A passesFlag is names of optimizer passes, separated by commas.
type passesFlag []string

func (p *passesFlag) Type() string { return "PASS,..." }

func (p *passesFlag) String() string { return strings.Join(*p, ",") }

func (p *passesFlag) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		if err := oneOf(name, append(plans.PassNames(), "all")...); err != nil {
			return err
		}
		*p = append(*p, name)
	}
	return nil
}

func oneOf(word string, choices ...string) error {
	if !slices.Contains(choices, word) {
		return fmt.Errorf("%q is not one of %s", word, strings.Join(choices, ", "))
	}
	return nil
}
