package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

func (a *app) backup() *cobra.Command {
	return a.remote(&cobra.Command{
		Use: "backup FILE", Short: "Write every app's series and points to one encrypted file", Args: cobra.ExactArgs(1),
		Long: `Write every app's series and points, with receipts, blocks, holds, retention rules and revocations, to FILE, or with - to
standard output. The server goes on serving. FILE appears only once it is whole. Needs the admin scope.

Damaged points are left out and listed. FILE then holds the rest, and the command fails.

The backup is encrypted with the key ring, which is not in it: keep a copy of keyring.json elsewhere.`,
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return a.takeBackup(cmd.Context(), c, args[0])
	})
}

// takeBackup fails if the backup has gaps, once it has been written.
func (a *app) takeBackup(ctx context.Context, c *client.Client, path string) error {
	body, err := c.StartBackup(ctx)
	if err != nil {
		return err
	}
	if path == "-" {
		if err := a.stream(body, nil); err != nil {
			return err
		}
		return gapsError(body.Gaps())
	}
	defer body.Close()
	bar := a.progress("backing up", -1, true)
	defer bar.Close()
	if err := atomic.WriteFile(path, io.TeeReader(body, bar)); err != nil {
		return fmt.Errorf("no backup was written; if the server broke off, its log says why: %w", err)
	}
	ring := a.ringOf(c)
	if ring == nil {
		return gapsError(body.Gaps())
	}
	return a.requireComplete(path, ring)
}

// gapsError returns nil for a backup without gaps.
func gapsError(gaps int64) error {
	if gaps == 0 {
		return nil
	}
	return fmt.Errorf("the backup is incomplete: it has %s where damaged points were left out, which weft restore --check lists. "+
		"The rest is saved, and can be restored. Keep your older backups, and see weft fsck", english.Plural(int(gaps), "gap", ""))
}

// requireComplete is checkBackup, and also fails if there are gaps.
func (a *app) requireComplete(path string, ring *keys.Ring) error {
	gaps, err := a.checkBackup(path, ring)
	if err != nil {
		return err
	}
	return gapsError(gaps)
}

// checkBackup reads a backup through, and prints its gaps and what it holds.
func (a *app) checkBackup(path string, ring *keys.Ring) (gaps int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	bar := a.progress("checking", -1, true)
	s, err := backup.Check(io.TeeReader(file, bar), ring, func(gap backup.Gap) error {
		return a.printf("Left out: %s from %d to %d: %s\n", gap.Series.AppendText(nil, false), gap.Span.First, gap.Span.Last, gap.Cause)
	})
	if _ = bar.Close(); err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	if isLedger(path) {
		return 0, a.printf("%s is a whole ledger, as of %s.\n", path, dateOf(s.Time*1000))
	}
	state := "is whole"
	if s.Gaps > 0 {
		state = "holds the rest"
	}
	return s.Gaps, a.printf("%s %s: %s series and %s points, as of %s.\n",
		path, state, humanize.Comma(s.Series), humanize.Comma(s.Points), time.UnixMilli(s.Time).UTC().Format(time.RFC3339))
}
