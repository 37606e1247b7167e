package cli

import (
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/keys"
)

func (a *app) keys() *cobra.Command {
	change := func(use, short, next string, do func(*keys.Ring) (*keys.Ring, error)) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			ring, err := keys.LoadRing(a.dir)
			if err == nil {
				ring, err = do(ring)
			}
			if err == nil {
				err = ring.Save(a.dir)
			}
			if err != nil {
				return err
			}
			return a.printf("Keys: %s.\nBack up %s again, and in a cluster copy it to each machine.\n%s\n", ring.Summary(), keys.RingFile, next)
		}}
	}
	cmd := group("keys", "Rotate the keys that encrypt, make tokens and sign receipts, without downtime",
		change("rotate", "Add new keys, which are not used yet", `Once weft status shows these keys on every server, run "weft keys activate".`, (*keys.Ring).Staged),
		change("activate", "Start using the newest keys", "Older tokens, data and receipts stay good. weft fsck --reseal encrypts the table with the new key.",
			func(r *keys.Ring) (*keys.Ring, error) { return r.Activated(), nil }),
		change("retire-tokens", "Drop the older token keys, which ends every token made with them", "Tokens from before the last activate are refused from now on.",
			func(r *keys.Ring) (*keys.Ring, error) { return r.WithoutOldTokenKeys(), nil }))
	cmd.Long = cmd.Short + ".\nThese commands change keyring.json in DIR, which servers read again within a second."
	return cmd
}
