package cli

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/server"
)

func (a *app) fsck() *cobra.Command {
	var options contract.FsckOptions
	var yes bool
	cmd := a.remote(&cobra.Command{
		Use: "fsck", Short: "Check that every cell decodes and belongs to a listed series", Args: cobra.NoArgs,
		Long: "Check that every cell decodes, belongs to a listed series and can be found by its time, while the server goes on serving.\nFails if a problem is left. Needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		s, err := a.runFsck(cmd, c, options)
		if err != nil {
			return err
		}
		if options.Repair && s.UnlistedPoints > 0 {
			a.notef("%s points belong to %s series whose names are lost. They can be read again once their series is written to.\n",
				humanize.Comma(s.UnlistedPoints), humanize.Comma(s.UnlistedSeries))
			if !yes && !a.agrees("Delete them? This cannot be undone. [y/N]", "y", "yes") {
				return errors.New("not confirmed, so those points stay; --yes confirms in a script")
			}
			if s, err = a.runFsck(cmd, c, contract.FsckOptions{Repair: true, DeleteUnlisted: s.UnlistedPoints}); err != nil {
				return err
			}
		}
		if s.Problems > s.Repaired {
			return fmt.Errorf("%d problems are left; docs/failures.md says what to do", s.Problems-s.Repaired)
		}
		return nil
	})
	cmd.Flags().BoolVar(&options.Repair, "repair", false, "remove what cannot be read, and ask whether to delete the points of series that are not listed")
	cmd.Flags().BoolVar(&options.Reseal, "reseal", false, "encrypt the table's cells again with the key now in use")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

// runFsck prints each problem as it is found, and then the summary.
func (a *app) runFsck(cmd *cobra.Command, c *client.Client, options contract.FsckOptions) (contract.FsckSummary, error) {
	bar := a.progress("checking", 1, true)
	s, err := c.Fsck(cmd.Context(), options, func(e contract.FsckEvent) {
		switch {
		case e.Total > 0:
			bar.ChangeMax(e.Total)
			_ = bar.Set(e.Done) // it is only shown
		case e.Repaired != "":
			_ = a.printf("%s\n  repaired: %s\n", e.Problem, e.Repaired)
		default:
			_ = a.printf("%s\n", e.Problem)
		}
	})
	_ = bar.Close()
	if err != nil {
		return s, err
	}
	return s, a.printf("%s series, %s cells, %s points: %d problems, %d repaired, %s cells resealed.\n",
		humanize.Comma(s.Series), humanize.Comma(s.Cells), humanize.Comma(s.Points), s.Problems, s.Repaired, humanize.Comma(s.Resealed))
}

// rebuild returns a command that replaces the topics, of a cluster if Kafka is set and otherwise of standalone.
func (a *app) rebuild(cmd *cobra.Command, repartition bool) *cobra.Command {
	s := &server.Server{Config: server.DefaultConfig(service.RoleStore)}
	var l logging
	var partitions int32
	var replicas int16
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if s.Logger, err = a.logger(l); err != nil {
			return err
		} else if repartition && partitions == 0 {
			return errors.New("give --partitions")
		}
		if s.Dir = a.dir; len(s.Cluster.Kafka.Brokers) == 0 {
			s.Role = service.RoleStandalone
		}
		done, err := s.Rebuild(cmd.Context(), partitions, replicas)
		if err != nil {
			return err
		}
		if len(done.Lost) > 0 {
			a.notef("These topics were lost, wholly or in part: %v. What only they held is gone; docs/failures.md says what to do next.\n", done.Lost)
		}
		if replicas > done.Replicas && done.Replicas > 0 {
			a.notef("The control and presence topics were kept. Give them %d replicas with Kafka's tools, then run weft init --replicas %[1]d.\n", replicas)
		}
		return a.printf("The topics are made anew, with %s. Start the servers.\n%s",
			describePartitions(done.Partitions, done.Replicas), replicaWarning(done.Replicas))
	}
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	s.Register(all)
	cmd.Flags().AddFlag(all.Lookup("encrypt-values"))
	s.Cluster.Register(cmd.Flags())
	l.register(cmd.Flags())
	cmd.Flags().Int16Var(&replicas, "replicas", 0, "`number` of replicas of each new topic (default: as many as before)")
	if repartition {
		cmd.Flags().Int32Var(&partitions, "partitions", 0, "the new `number` of partitions")
	}
	return cmd
}

func (a *app) repartition() *cobra.Command {
	return a.rebuild(&cobra.Command{
		Use: "repartition", Short: "Change the number of partitions",
		Long: "Change the number of partitions. Stop every server first. It moves all that the log holds to the table, and\nreplaces the data and metadata topics. Nothing is lost, and no row moves.",
	}, true)
}

func (a *app) recover() *cobra.Command {
	return a.rebuild(&cobra.Command{
		Use: "recover", Short: "Go on after a topic, or standalone's log, was lost",
		Long: "Go on after a topic, or standalone's log, was lost or cut short. Stop every server first. It moves all that is\n" +
			"left of the log to the table, makes the topics anew, and fills a lost control topic from its copy in the table.",
	}, false)
}
