// Package cli is the weft command line.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/cluster/service"
)

// Process is what a run of the command sees of its surroundings.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// OnLogger, if set, is given the logger, for libraries that log through a global one.
	OnLogger func(*slog.Logger)
	// NotifyHangup, if set, sends SIGHUP to a channel from then on. Only servers ask; the signal ends any other command.
	NotifyHangup func(chan<- os.Signal)
	// LimitHeap, if set, is told by a server what size the Go heap should keep within.
	LimitHeap func(bytes int64)
	// Version, if set, is printed instead of the module's.
	Version string
}

// app is one run of the command.
type app struct {
	Process
	dir string
	// typedURL says that --url is on the command line, and not just in the settings.
	typedURL bool
}

// Run runs the command that args name, and returns its exit status.
func (p Process) Run(ctx context.Context, args []string) int {
	root := (&app{Process: p}).root()
	root.SetArgs(args)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(p.Stderr, "weft:", err)
		return 1
	}
	return 0
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Weft stores time series: durably, exactly, and erasably",
		Long: `Weft stores time series: durably, exactly, and erasably.

Start with "weft standalone", which needs nothing else and prints what to try next.

Every flag is also an environment variable (--flush-age is WEFT_FLUSH_AGE) and a key in
DIR/weft.toml (flush-age = "10m"). A flag overrides a variable, which overrides the file.`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if isCompletion(cmd) { // which must work whatever state DIR is in
				return nil
			}
			return a.applySettings(cmd)
		},
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.dir, "dir", "weft-data", "`directory` of the key ring, weft.toml and standalone's data")

	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	section("One machine", a.serve(service.RoleStandalone, "Run all of Weft in one process, with no Kafka or HBase"))
	section("A cluster", a.initCluster(),
		a.serve(service.RoleIngress, "Take writes and deletes, and publish them to Kafka"),
		a.serve(service.RoleDirectory, "Keep the list of series and answer selectors"),
		a.serve(service.RoleStore, "Move points from Kafka to HBase"),
		a.serve(service.RoleEgress, "Answer reads, and pass writes on to an Ingress"))
	section("Data", a.find(), a.fetch(), a.exec(), a.cardinality(), a.importFiles(), a.export(), a.mkmetric(), a.demo())
	section("Erasing", a.erase(), a.erasures(), a.blocks(), a.holds(), a.retention(), a.audit())
	section("Upkeep", a.token(), a.limits(), a.status(), a.compact(), a.fsck(), a.backup(), a.restore(), a.keys(),
		a.upgrade(), a.repartition(), a.recover())
	root.SetHelpCommand(a.help())
	root.AddCommand(&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return a.printf("weft %s %s %s/%s\n", cmp.Or(a.Version, moduleVersion()), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	}})
	guardBounds(root)
	addCompletion(root)
	return root
}

func (a *app) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(a.Stdout, format, args...)
	return err
}

// notef writes for the person at the terminal, and keeps standard output for the result.
func (a *app) notef(format string, args ...any) { _, _ = fmt.Fprintf(a.Stderr, format, args...) }

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
