// Command weft is Weft's one binary: its servers and its tools. Run weft --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
)

// version is set by the linker in make dist. Without it the command goes by the version of its module.
var version string

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	ballast := tuneCollector()
	defer runtime.KeepAlive(ballast)
	process := cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, OnLogger: hbasetable.RouteLogs, Version: version}
	process.NotifyHangup = func(c chan<- os.Signal) { signal.Notify(c, syscall.SIGHUP) }
	if os.Getenv("GOMEMLIMIT") == "" {
		uncounted := int64(len(ballast))
		process.LimitHeap = func(bytes int64) { debug.SetMemoryLimit(bytes + uncounted) }
	}
	return process.Run(ctx, os.Args[1:])
}

// tuneCollector, unless GOGC is set, lets the heap grow between collections by half of what is live plus 32 MiB, where
// Go would let it double. That is less memory for a large heap, and fewer collections for a small one. The ballast that
// it returns gives the second part. It is never written to, and so takes no memory.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(50)
	return make([]byte, 64<<20)
}
