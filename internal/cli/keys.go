package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

func (a *app) keys() *cobra.Command {
	change := func(use, short, next string, do func(*keys.Ring) (*keys.Ring, error)) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			ring, err := keys.LoadRing(a.dir)
			if err != nil {
				return err
			}
			changed, err := do(ring)
			if err != nil {
				return err
			}
			return a.saveRing(changed, next)
		}}
	}
	cmd := group("keys", "Rotate the keys that encrypt, make tokens and sign receipts, without downtime",
		change("rotate", "Add new keys, which are not used yet", `Once weft status shows these keys on every server, run "weft keys activate".`, (*keys.Ring).Staged),
		change("activate", "Start using the newest keys", "Older tokens and receipts stay good. Weft encrypts older data again, and weft status says when that is done.",
			func(r *keys.Ring) (*keys.Ring, error) { return r.Activated(), nil }),
		a.retireKeys(),
		change("retire-tokens", "Drop the older token keys, which ends every token made with them", "Tokens from before the last activate are refused from now on.",
			func(r *keys.Ring) (*keys.Ring, error) { return r.WithoutOldTokenKeys(), nil }))
	cmd.Long = cmd.Short + ".\nThese commands change keyring.json in DIR, which servers read again within a second."
	return cmd
}

// saveRing replaces the key ring in DIR, and says what comes next.
func (a *app) saveRing(ring *keys.Ring, next string) error {
	if err := ring.Save(a.dir); err != nil {
		return err
	}
	return a.printf("Keys: %s.\nBack up %s again, and in a cluster copy it to each machine.\n%s\n", ring.Summary(), keys.RingFile, next)
}

func (a *app) retireKeys() *cobra.Command {
	var yes bool
	cmd := a.remote(&cobra.Command{
		Use: "retire", Short: "Drop the encryption keys that nothing needs any more", Args: cobra.NoArgs,
		Long: "Ask the server which encryption keys nothing in the log or the table needs any more, and drop them from the key ring in DIR.\n" +
			"Backups and ledgers that were made with them then need a copy of the older ring. Needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		var status contract.Status
		if err := c.JSON(cmd.Context(), "status", nil, &status); err != nil {
			return err
		}
		ring := a.ringOf(c)
		if ring == nil {
			return fmt.Errorf("%s does not hold the key ring that made the token; give --dir", a.dir)
		}
		if err := checkRetirable(ring.EncryptionKeys(), status.Encryption); err != nil {
			return err
		}
		if !yes {
			if err := a.confirm(retireQuestion(&status), "y", "yes"); err != nil {
				return err
			}
		}
		retired := ring.WithoutEncryptionKeysBefore(status.Encryption.OldestNeeded)
		return a.saveRing(retired, "Keep the older copy as long as the backups that were made with it.")
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

// checkRetirable fails unless a ring holds a key that it does not use, and that the deployment does not need.
func checkRetirable(held keys.Held, e contract.Encryption) error {
	switch {
	case held.Oldest < min(held.Active, e.OldestNeeded):
		return nil
	case held.Oldest < held.Active:
		return fmt.Errorf("key %d is still needed: Weft has yet to encrypt everything with key %d; weft status says when it has", held.Oldest, held.Active)
	default:
		return errors.New("the key ring has no encryption key older than the one in use; weft keys rotate and weft keys activate bring a new one")
	}
}

func retireQuestion(s *contract.Status) string {
	warning := "Older backups and ledgers will need a copy of the key ring as it is now."
	if s.LastBackup <= s.Encryption.Since {
		warning = "No backup has been taken with the new key. Every backup so far will need a copy of the key ring as it is now."
	}
	return warning + " Drop the older keys? [y/N]"
}

// describeEncryption returns a line while the key ring has an older key than the one in use.
func describeEncryption(e contract.Encryption) string {
	switch {
	case e.OldestNeeded < e.InUse:
		return fmt.Sprintf("Encryption key %d is needed until everything has been encrypted with key %d.\n", e.OldestNeeded, e.InUse)
	case e.OldestHeld < e.InUse:
		return fmt.Sprintf("Nothing needs an encryption key older than %d. Run weft keys retire to drop those.\n", e.InUse)
	default:
		return ""
	}
}
