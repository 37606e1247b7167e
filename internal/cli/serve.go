package cli

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/server"
)

// logging is the flags that shape the log, which goes to standard error.
type logging struct{ level, format string }

func (l *logging) register(f *pflag.FlagSet) {
	f.StringVar(&l.level, "log-level", "info", "least `level` logged: debug, info, warn or error")
	f.StringVar(&l.format, "log-format", "text", "`format` of the log: text or json")
}

func (a *app) logger(l logging) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(l.level)); err != nil {
		return nil, fmt.Errorf("--log-level is %q; want debug, info, warn or error", l.level)
	}
	options := &slog.HandlerOptions{Level: level}
	var logger *slog.Logger
	switch l.format {
	case "text":
		logger = slog.New(slog.NewTextHandler(a.Stderr, options))
	case "json":
		logger = slog.New(slog.NewJSONHandler(a.Stderr, options))
	default:
		return nil, fmt.Errorf("--log-format is %q; want text or json", l.format)
	}
	if a.OnLogger != nil {
		a.OnLogger(logger)
	}
	return logger, nil
}

func (a *app) serve(role, short string) *cobra.Command {
	s := &server.Server{Config: server.DefaultConfig(role)}
	var l logging
	var profile string
	cmd := &cobra.Command{Use: role, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) (err error) {
		if s.Logger, err = a.logger(l); err != nil {
			return err
		}
		s.Dir = a.dir
		s.LimitHeap = a.LimitHeap
		if a.NotifyHangup != nil {
			hangups := make(chan os.Signal, 1)
			a.NotifyHangup(hangups)
			s.Reload = hangups
		}
		return profiled(profile, func() error { return s.Run(cmd.Context()) })
	}}
	if role == service.RoleStandalone {
		s.Started = a.welcome
		cmd.Long = short + ".\n\nThe first start creates DIR and its key ring, and prints a token with a write and a read to try."
	} else {
		cmd.Long = short + ".\n\nDIR is a copy of the one that weft init wrote. Run any number of each daemon, in any order:\nthey find one another through Kafka."
	}
	s.Register(cmd.Flags())
	l.register(cmd.Flags())
	cmd.Flags().StringVar(&profile, "cpu-profile", "", "`file` to write a CPU profile of the whole run to, for go tool pprof")
	return cmd
}

func profiled(path string, run func() error) error {
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err == nil {
		defer file.Close()
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		return fmt.Errorf("--cpu-profile: %w", err)
	}
	defer pprof.StopCPUProfile()
	return run()
}

// welcome tells a new user what to try.
func (a *app) welcome(info server.Info) {
	if !info.Created {
		return
	}
	grant, _ := auth.NewGrant("default", auth.Scopes(), nil, 0) // fails only for bad arguments
	_ = a.printf(`
Weft is ready, and keeps its data in %[2]s.
Back up %[3]s: the data cannot be read without it.

This token may do everything in the app "default". It is shown once; "weft token create" makes others.

  export WEFT_TOKEN=%[4]s

Write a point, then read it back:

  curl -H "X-Warp10-Token: $WEFT_TOKEN" --data-binary '// temperature{room=kitchen} 21.5' %[1]s/api/v0/update
  curl -H "X-Warp10-Token: $WEFT_TOKEN" -g '%[1]s/api/v0/fetch?selector=temperature{}&end=now&count=10'

The console is at %[1]s/ and takes the same token. "weft demo" makes up data to look at.

`, info.URL, a.dir, filepath.Join(a.dir, "keyring.json"), grant.Token(info.Ring))
}

func (a *app) initCluster() *cobra.Command {
	var setup server.Setup
	var l logging
	cmd := &cobra.Command{
		Use: "init", Short: "Create a cluster's topics, table and key ring", Args: cobra.NoArgs,
		Long: `Create a cluster's topics, table and key ring.

It writes the key ring and weft.toml to DIR, which you then copy to each machine. It is safe to
run again: what exists is checked and kept.`,
		Example: "  weft init --dir /etc/weft --kafka kafka-1:9092,kafka-2:9092 --zookeeper zk-1:2181",
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(setup.Kafka.Brokers) == 0 || len(setup.HBase.ZooKeeper) == 0 {
			return fmt.Errorf("give --kafka and --zookeeper, as in:\n%s", cmd.Example)
		} else if _, err := a.logger(l); err != nil {
			return err
		}
		layout, err := server.Init(cmd.Context(), a.dir, setup)
		if err != nil {
			return err
		} else if cmd.Flags().Changed("partitions") && layout.Partitions != setup.Partitions {
			return fmt.Errorf("the deployment exists with %d partitions, which init does not change", layout.Partitions)
		} else if err := a.recordSettings(a.connectionFlags(cmd.Flags())); err != nil {
			return err
		}
		return a.printf("Deployment %s is ready, with %s.\n%sCopy %s to each machine, keep it secret and back it up. "+
			"Then start weft ingress, directory, store and egress with that --dir.\n",
			setup.Name, describePartitions(layout.Partitions, layout.Replicas), replicaWarning(layout.Replicas), a.dir)
	}
	setup.Register(cmd.Flags())
	l.register(cmd.Flags())
	return cmd
}

// connectionFlags returns the flags that were given and that the daemons need too, with files named in full.
// A password from the environment is left there.
func (a *app) connectionFlags(flags *pflag.FlagSet) (kept []*pflag.Flag) {
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(server.Cluster).Register(shared)
	flags.VisitAll(func(f *pflag.Flag) {
		secret := f.Name == "kafka-password" && a.Getenv(variableOf(f.Name)) == f.Value.String()
		if (shared.Lookup(f.Name) == nil && f.Name != "encrypt-values") || secret || (!f.Changed && f.Name != "name") {
			return
		}
		if path, err := filepath.Abs(f.Value.String()); err == nil && strings.Contains(f.Usage, "`file`") {
			_ = f.Value.Set(path) // a string
		}
		kept = append(kept, f)
	})
	return kept
}
