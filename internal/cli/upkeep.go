package cli

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/client"
)

func (a *app) compact() *cobra.Command {
	return a.remote(&cobra.Command{
		Use: "compact", Short: "Flush, pack and compact everything now", Args: cobra.NoArgs,
		Long: "Flush every head, pack cells, trim the log and compact the table, and return when that is done.\n" +
			"Servers do this by themselves over time. Needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		bar := a.progress("compacting", 1, true)
		defer bar.Close()
		return c.Compact(cmd.Context(), func(done, total int) {
			bar.ChangeMax(total)
			_ = bar.Set(done) // it is only shown
		})
	})
}

func (a *app) upgrade() *cobra.Command {
	var request contract.UpgradeRequest
	cmd := a.remote(&cobra.Command{
		Use: "upgrade", Short: "Have a cluster write this release's format", Args: cobra.NoArgs,
		Long: "Have a cluster write this release's format, once every daemon has been replaced. Earlier releases then no longer\n" +
			"start on it. It is safe to run again. A standalone server does this as it starts. Needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		var upgraded contract.Upgraded
		if err := c.JSON(cmd.Context(), "upgrade", request, &upgraded); err != nil {
			return err
		}
		if upgraded.From == upgraded.Format {
			return a.printf("The format is %d already.\n", upgraded.Format)
		}
		return a.printf("The format was %d, and is now %d.\n", upgraded.From, upgraded.Format)
	})
	cmd.Flags().BoolVar(&request.SilentAreGone, "silent-are-gone", false,
		"confirm that the old daemons which fell silent without saying that they stop will never run again")
	return cmd
}

func (a *app) status() *cobra.Command {
	var asJSON bool
	cmd := a.remote(&cobra.Command{
		Use: "status", Short: "Show the daemons, their lag and the sizes", Args: cobra.NoArgs,
		Long: "Show the daemons, their lag and the sizes. Names every problem, and fails if there is one.\nNeeds the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		var s contract.Status
		err := c.JSON(cmd.Context(), "status", nil, &s)
		if err == nil && asJSON {
			err = a.printJSON(s)
		} else if err == nil {
			err = a.printStatus(&s)
		}
		if err == nil && len(s.Problems) > 0 {
			return errors.New(strings.Join(s.Problems, "\nweft: "))
		}
		return err
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printTable(rows []string) error {
	table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(rows, "\n"))
	return errors.Join(err, table.Flush())
}

func stateOf(d contract.Daemon) string {
	switch {
	case d.Problem != "":
		return "not ready"
	case len(d.Problems) > 0:
		return "impaired"
	default:
		return "ready"
	}
}

// describePartitions leaves out standalone's replicas, which are 0.
func describePartitions(partitions int32, replicas int16) string {
	text := english.Plural(int(partitions), "partition", "")
	if replicas == 0 {
		return text
	}
	return text + " of " + english.Plural(int(replicas), "replica", "")
}

// replicaWarning returns a line for a replication factor that does not outlast a broker, and otherwise nothing.
func replicaWarning(replicas int16) string {
	switch replicas {
	case 1:
		return "With 1 replica, a broker that is away stops its partitions, and one that loses its disk loses their latest points.\n"
	case 2:
		return "With 2 replicas, writes stop while either is away. Three outlast a broker's restart.\n"
	default:
		return ""
	}
}

// describeFormat says, until the latest format is written, what is left to do for that.
func describeFormat(s *contract.Status) string {
	if s.Format == 0 {
		return "This server is of the first release, and does not tell the format."
	}
	text := fmt.Sprintf("The format is %d.", s.Format)
	if s.Format >= int32(format.Latest) {
		return text
	}
	var behind []string
	for _, d := range s.Daemons {
		if d.ReadsFormat < int32(format.Latest) {
			behind = append(behind, fmt.Sprintf("the %s at %s", d.Role, d.URL))
		}
	}
	if len(behind) == 0 {
		return text + " Run weft upgrade to finish the upgrade."
	}
	return text + " Replace " + english.OxfordWordSeries(behind, "and") + ", then run weft upgrade."
}

func describeSizes(s *contract.Status) string {
	text := "the table takes " + humanize.IBytes(uint64(s.TableBytes))
	if s.LogBytes != nil {
		text += ", and the log " + humanize.IBytes(uint64(*s.LogBytes))
	}
	return text
}

func describeLastBackup(s *contract.Status) string {
	if s.LastBackup == 0 {
		return "No backup is on record."
	}
	text := "The last backup began at " + time.UnixMilli(s.LastBackup).UTC().Format(time.RFC3339)
	if s.LastBackupGaps > 0 {
		text += ", and has " + english.Plural(int(s.LastBackupGaps), "gap", "") + " where damaged points were left out"
	}
	return text + "."
}

// describeFar returns a line for each server that has stored points which are far from the present.
func describeFar(s *contract.Status) string {
	var lines strings.Builder
	for _, d := range s.Daemons {
		if d.Far != nil {
			fmt.Fprintf(&lines, "Check the clocks: the %s at %s has stored %s points dated over ten years back and %s over a day ahead, last from token %s.\n",
				d.Role, d.URL, humanize.Comma(d.Far.Past), humanize.Comma(d.Far.Future), d.Far.Token)
		}
	}
	return lines.String()
}

func (a *app) printStatus(s *contract.Status) error {
	rows := []string{"ROLE\tADDRESS\tSTATE\tWRITTEN/S\tREAD/S\tPARTITIONS\tLAG\tUNCOMMITTED\tHEADS\tTO SWEEP\tKEYS"}
	for _, d := range s.Daemons {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%.0f\t%.0f\t%d\t%d\t%d\t%s\t%d\t%s",
			strings.TrimSpace(d.Role+" "+d.Shard), d.URL, stateOf(d), d.Written, d.Read, len(d.Partitions), d.Lag, d.Uncommitted, humanize.IBytes(uint64(d.HeadBytes)), d.PendingSweeps, d.Keys))
	}
	if err := a.printTable(rows); err != nil {
		return err
	}
	return a.printf("\n%s series in %s; %s.\n%s%s\n%s\n%sErasures under way: %d requested, %d hidden, %d removed.\n%s"+
		"Series counts those in memory. Lag and uncommitted count log records; to sweep counts series whose deleted points are hidden and not yet removed.\n",
		humanize.Comma(s.Series), describePartitions(s.Partitions, s.Replicas), describeSizes(s),
		replicaWarning(s.Replicas), describeFormat(s), describeLastBackup(s), describeEncryption(s.Encryption),
		s.Erasures[receipt.Requested], s.Erasures[receipt.Hidden], s.Erasures[receipt.Removed], describeFar(s))
}
