// Troupe runs NumPy-style scripts on tile actors. See docs/cli.md, or run "troupe help".
package main

import (
	"os"

	"github.com/troupe-array/troupe/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
