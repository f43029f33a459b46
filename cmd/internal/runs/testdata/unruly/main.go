// Unruly is a model that misbehaves as its mode says. It takes the example's arguments.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"time"
)

func main() {
	scan, mode := flag.String("i", "", ""), flag.String("m", "", "")
	flag.Int("level", 0, "")
	flag.Parse()
	switch *mode {
	case "fail":
		must(os.WriteFile(flag.Arg(0), []byte("half a mask"), 0o666))
		fmt.Fprint(os.Stderr, "Traceback:\nout of luck\n")
		os.Exit(3)
	case "hang":
		child := exec.Command(os.Args[0], "-m", "sleep")
		must(child.Start())
		fmt.Println("pids", os.Getpid(), child.Process.Pid)
		fallthrough
	case "sleep":
		time.Sleep(5 * time.Minute)
	case "link":
		must(os.Symlink(*scan, flag.Arg(0)))
	default:
		fmt.Println("mode", *mode)
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
