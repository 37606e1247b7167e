package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

func (a *app) ledger() *cobra.Command {
	return a.remote(&cobra.Command{
		Use: "ledger", Short: "Print what a new deployment must know so that a backup brings nobody back", Args: cobra.NoArgs,
		Long: "Write every app's erasures, blocks, holds and revocations to standard output, encrypted with the key ring.\n" +
			"Keep the latest apart from the backups, for weft restore --ledger. Needs the admin scope.",
		Example: "  weft erasures ledger >weft.ledger",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		if isTerminal(a.Stdout) {
			return errors.New("a terminal cannot show a ledger; send it to a file with >")
		}
		return a.stream(c.Ledger(cmd.Context()))
	})
}

// isLedger reports whether a file can be read, and starts as a ledger does.
func isLedger(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	return err == nil && backup.IsLedger(start)
}

// restoring is the flags of weft restore, and the key rings that it has found.
type restoring struct {
	ringFile, ledger    string
	noLedger, checkOnly bool
	// source is nil unless the files are of another key ring, and target unless DIR holds the server's.
	source, target *keys.Ring
}

// files returns those to send, in order.
func (r *restoring) files(path string) ([]string, error) {
	if r.ledger == "" {
		return []string{path}, nil
	}
	if r.noLedger {
		return nil, errors.New("give --ledger or --no-ledger, not both")
	}
	if _, err := os.Stat(r.ledger); err != nil {
		return nil, fmt.Errorf("--ledger: %w", err)
	}
	if !isLedger(r.ledger) {
		return nil, fmt.Errorf("%s is not a ledger; weft erasures ledger writes one", r.ledger)
	}
	return []string{r.ledger, path}, nil
}

func (a *app) restore() *cobra.Command {
	var r restoring
	cmd := a.remote(&cobra.Command{
		Use: "restore FILE", Short: "Add a backup to a running deployment", Args: cobra.ExactArgs(1),
		Long: `Add a backup to a running standalone server or cluster. Its points overwrite those at the same times. What erasures
made since the backup have erased is left out, and its own erasures are applied to older backups' data. It is safe to run again. Needs the admin scope.

Any deployment but the one that was backed up needs that one's --ledger to know of those erasures, or else --no-ledger.

With the key ring in DIR the files are checked whole before any is sent. A backup of a deployment with
another key ring needs that one as --keyring too.`,
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return a.restoreFiles(cmd.Context(), c, &r, args[0])
	})
	askServer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.ringFile != "" {
			r.source, err = keys.LoadRingFile(r.ringFile)
		} else if r.checkOnly {
			r.source, err = keys.LoadRing(a.dir)
		}
		if err != nil {
			return err
		}
		if r.checkOnly {
			return a.checkFiles(&r, args[0])
		}
		return askServer(cmd, args)
	}
	f := cmd.Flags()
	f.StringVar(&r.ringFile, "keyring", "", "the keyring.json `file` of the deployment that was backed up, if it is another")
	f.StringVar(&r.ledger, "ledger", "", "the latest ledger `file` of the deployment that was backed up")
	f.BoolVar(&r.noLedger, "no-ledger", false, "accept that whoever was erased after the backup comes back, as do revoked tokens")
	f.BoolVar(&r.checkOnly, "check", false, "only check that the file is whole; needs no server")
	return cmd
}

func (a *app) checkFiles(r *restoring, path string) error {
	paths, err := r.files(path)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := a.requireComplete(path, r.source); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) restoreFiles(ctx context.Context, c *client.Client, r *restoring, path string) error {
	paths, err := r.files(path)
	if err != nil {
		return err
	}
	r.target = a.ringOf(c)
	if r.source != nil && r.target == nil {
		return fmt.Errorf("--keyring needs the server's own key ring too, and %s does not hold it; give --dir", a.dir)
	}
	if r.target != nil {
		for _, path := range paths {
			if _, err := a.checkBackup(path, cmp.Or(r.source, r.target)); err != nil {
				return err
			}
		}
	}

	var ledgerTime int64
	for _, path := range paths {
		outcome, err := a.send(ctx, c, r, path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := a.printf("%s", describeRestore(outcome, ledgerTime)); err != nil {
			return err
		}
		ledgerTime = outcome.Time
	}
	return nil
}

// send restores a file, which it encrypts anew on the way if it is of another key ring.
func (a *app) send(ctx context.Context, c *client.Client, r *restoring, path string) (client.RestoreOutcome, error) {
	file, err := os.Open(path)
	if err != nil {
		return client.RestoreOutcome{}, err
	}
	defer file.Close()
	bar := a.progress("restoring", -1, true)
	defer bar.Close()
	body := io.TeeReader(file, bar)
	if r.source != nil {
		resealed, w := io.Pipe()
		defer resealed.Close()
		go func(original io.Reader) { w.CloseWithError(backup.Reseal(w, r.target, original, r.source)) }(body)
		body = resealed
	}
	if r.noLedger {
		return c.RestoreWithoutLedger(ctx, body)
	}
	return c.Restore(ctx, body)
}

// describeRestore returns whole lines. ledgerTime is that of the ledger which went before, or 0.
func describeRestore(o client.RestoreOutcome, ledgerTime int64) string {
	var text strings.Builder
	if o.Ledger {
		fmt.Fprintf(&text, "The ledger is restored, with what was erased and revoked up to %s.\n", dateOf(o.Time*1000))
	} else {
		fmt.Fprintf(&text, "Restored. %d later erasures were applied again, and left out %s points.\n", o.Erasures, humanize.Comma(o.ErasedPoints))
	}
	if ledgerTime != 0 && ledgerTime < o.Time {
		text.WriteString("The ledger is older than the backup. Unless a server kept it current, make again the erasures from after the backup.\n")
	}
	if o.Reapplied > 0 {
		fmt.Fprintf(&text, "%d of the backup's erasures erased older data that was here.\n", o.Reapplied)
	}
	if o.Gaps > 0 {
		gaps := english.Plural(int(o.Gaps), "gap", "")
		fmt.Fprintf(&text, "The backup has %s where damaged points were left out; an older one may hold them.\n", gaps)
	}
	if o.SkippedTokens > 0 {
		fmt.Fprintf(&text, "%d adopted tokens do not work under this key ring; adopt them again.\n", o.SkippedTokens)
	}
	return text.String()
}
