package cli

import (
	"cmp"
	"context"
	"errors"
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
	state := "is whole"
	if s.Gaps > 0 {
		state = "holds the rest"
	}
	return s.Gaps, a.printf("%s %s: %s series and %s points, as of %s.\n",
		path, state, humanize.Comma(s.Series), humanize.Comma(s.Points), time.UnixMilli(s.Time).UTC().Format(time.RFC3339))
}

func (a *app) restore() *cobra.Command {
	var ringFile string
	var checkOnly bool
	var source *keys.Ring
	cmd := a.remote(&cobra.Command{
		Use: "restore FILE", Short: "Add a backup to a running deployment", Args: cobra.ExactArgs(1),
		Long: `Add a backup to a running standalone server or cluster. Its points overwrite those at the same times. What erasures
made since the backup have erased is left out, and its own erasures are applied to older backups' data. It is safe to run again. Needs the admin scope.

With the key ring in DIR the file is checked whole before any of it is sent. A backup of a deployment with
another key ring needs that one as --keyring too.`,
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		target := a.ringOf(c)
		if source != nil && target == nil {
			return fmt.Errorf("--keyring needs the server's own key ring too, and %s does not hold it; give --dir", a.dir)
		} else if target != nil {
			if _, err := a.checkBackup(args[0], cmp.Or(source, target)); err != nil {
				return err
			}
		}
		return a.send(cmd, c, args[0], source, target)
	})
	askServer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if ringFile != "" {
			source, err = keys.LoadRingFile(ringFile)
		} else if checkOnly {
			source, err = keys.LoadRing(a.dir)
		}
		if err != nil {
			return err
		} else if checkOnly {
			return a.requireComplete(args[0], source)
		}
		return askServer(cmd, args)
	}
	cmd.Flags().StringVar(&ringFile, "keyring", "", "the keyring.json `file` of the deployment that was backed up, if it is another")
	cmd.Flags().BoolVar(&checkOnly, "check", false, "only check that the file is whole; needs no server")
	return cmd
}

// send restores a file, which it encrypts anew on the way if source is not nil.
func (a *app) send(cmd *cobra.Command, c *client.Client, path string, source, target *keys.Ring) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	bar := a.progress("restoring", -1, true)
	body := io.TeeReader(file, bar)
	if source != nil {
		resealed, w := io.Pipe()
		defer resealed.Close()
		go func(original io.Reader) { w.CloseWithError(backup.Reseal(w, target, original, source)) }(body)
		body = resealed
	}
	outcome, err := c.Restore(cmd.Context(), body)
	if _ = bar.Close(); err != nil {
		return err
	}
	err = a.printf("Restored. %d later erasures were applied again, and left out %s points.\n", outcome.Erasures, humanize.Comma(outcome.ErasedPoints))
	if outcome.Reapplied > 0 {
		err = errors.Join(err, a.printf("%d of the backup's erasures erased older data that was here.\n", outcome.Reapplied))
	}
	if outcome.Gaps > 0 {
		gaps := english.Plural(int(outcome.Gaps), "gap", "")
		err = errors.Join(err, a.printf("The backup has %s where damaged points were left out; an older one may hold them.\n", gaps))
	}
	if outcome.SkippedTokens > 0 {
		err = errors.Join(err, a.printf("%d adopted tokens do not work under this key ring; adopt them again.\n", outcome.SkippedTokens))
	}
	return err
}
