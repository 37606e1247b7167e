// Command weft is Weft's one binary: its servers and its tools. Run weft --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/pkg/table/hbasetable"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	process := cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, OnLogger: hbasetable.RouteLogs}
	os.Exit(process.Run(ctx, os.Args[1:]))
}
