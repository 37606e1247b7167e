package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

// show returns a command that prints the JSON answer to a request. An argument is appended to the path.
func (a *app) show(method, endpoint string, cmd *cobra.Command) *cobra.Command {
	return a.remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		path := endpoint
		for _, arg := range args {
			path += "/" + url.PathEscape(arg)
		}
		var answer json.RawMessage
		err := c.Call(cmd.Context(), method, path, nil, &answer)
		return errors.Join(err, a.printJSONUnless(err, answer))
	})
}

func (a *app) erasures() *cobra.Command {
	chain := a.remote(&cobra.Command{
		Use: "chain", Short: "Print every entry of the app's chain, for an auditor", Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error { return a.stream(c.Chain(cmd.Context())) })
	return group("erasures", "List and verify receipts",
		a.erasuresList(),
		a.show(http.MethodGet, "erasures", &cobra.Command{Use: "show ID", Short: "Print a receipt in its latest state", Args: cobra.ExactArgs(1)}),
		a.show(http.MethodDelete, "erasures", &cobra.Command{
			Use: "withdraw ID", Short: "Settle an erase that got no answer: it is either recorded, or now never will be", Args: cobra.ExactArgs(1),
		}),
		chain, a.verify(), a.ledger())
}

func (a *app) erasuresList() *cobra.Command {
	var ref string
	cmd := a.remote(&cobra.Command{
		Use: "list", Short: "Print the app's receipts, oldest first", Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		endpoint := "erasures"
		if cmd.Flags().Changed("ref") {
			endpoint += "?ref=" + url.QueryEscape(ref)
		}
		var answer json.RawMessage
		if err := c.JSON(cmd.Context(), endpoint, nil, &answer); err != nil {
			return err
		}
		return a.printJSON(answer)
	})
	cmd.Flags().StringVar(&ref, "ref", "", "only those that were made with this `text` as their reference")
	return cmd
}

func (a *app) blocks() *cobra.Command {
	return group("blocks", "List and lift the blocks that erasures made",
		a.show(http.MethodGet, "blocks", &cobra.Command{Use: "list", Short: "Print the app's blocks", Args: cobra.NoArgs}),
		a.show(http.MethodDelete, "blocks", &cobra.Command{Use: "lift ID", Short: "Let matching writes in again", Args: cobra.ExactArgs(1)}))
}

// readReceipts reads receipts one after the other, each alone or in a list.
func readReceipts(from io.Reader) (all []receipt.Receipt, err error) {
	for decoder := json.NewDecoder(from); ; {
		items := make([]json.RawMessage, 1)
		if err = decoder.Decode(&items[0]); errors.Is(err, io.EOF) {
			return all, nil
		} else if err == nil && items[0][0] == '[' {
			err = json.Unmarshal(bytes.Clone(items[0]), &items)
		}
		for i := 0; i < len(items) && err == nil; i++ {
			var r receipt.Receipt
			if r, err = receipt.Parse(items[i]); err == nil {
				all = append(all, r)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("receipt %d: %w", len(all)+1, err)
		}
	}
}

func readReceiptFiles(paths ...string) (all []receipt.Receipt, err error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		some, err := readReceipts(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF"))))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		} else if len(some) == 0 {
			return nil, fmt.Errorf("%s holds no receipt", path)
		}
		all = append(all, some...)
	}
	return all, nil
}

func (a *app) verify() *cobra.Command {
	var chainFile, key string
	check := func(chain []receipt.Receipt, files []string) error {
		saved, err := readReceiptFiles(files...)
		if err != nil {
			return err
		}
		all := slices.Concat(chain, saved)
		if len(all) == 0 {
			return a.printf("The chain is empty.\n")
		}
		key = cmp.Or(key, all[0].FirstKey())
		if key == "" {
			return errors.New("the first receipt was altered: it has no key")
		}
		if err := receipt.Verify(key, chain, saved); err != nil {
			return err
		}
		report := fmt.Sprintf("The chain is whole: %d entries, among them the %d saved receipts given.\nKey:  %s\nHead: %s\n",
			len(chain), len(saved), key, chain[len(chain)-1].Hash())
		if latest := chain[len(chain)-1].Key; latest != key {
			report += fmt.Sprintf("It is now signed with the key %s; give that as --key from now on.\n", latest)
		}
		isForeign := func(r receipt.Receipt) bool {
			return r.Key != key && !slices.ContainsFunc(chain, func(entry receipt.Receipt) bool { return entry.Key == r.Key })
		}
		if i := slices.IndexFunc(saved, isForeign); i >= 0 {
			report += fmt.Sprintf("Saved receipts came here in a backup of a deployment with another key: %s\n", saved[i].Key)
		}
		return a.printf("%s", report)
	}
	cmd := a.remote(&cobra.Command{
		Use: "verify [SAVED-RECEIPT]...", Short: "Check that no receipt was altered or dropped",
		Long: `Check that no receipt of the app was altered or dropped. Give the receipts that you saved: only they can
show that the chain's last entries are still there. The signatures are checked against --key, or the key
ring in DIR, or else the chain's own key, which it prints. A receipt from before a restore verifies too.`,
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if ring := a.ringOf(c); ring != nil {
			key = cmp.Or(key, receipt.PublicKey(ring))
		}
		body, err := c.Chain(cmd.Context())
		if err != nil {
			return err
		}
		defer body.Close()
		chain, err := readReceipts(body)
		if err != nil {
			return err
		}
		return check(chain, args)
	})
	askServer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if chainFile == "" {
			return askServer(cmd, args)
		}
		chain, err := readReceiptFiles(chainFile)
		if err != nil {
			return err
		}
		return check(chain, args)
	}
	cmd.Flags().StringVar(&chainFile, "chain", "", "`file` that weft erasures chain wrote, to check without a server")
	cmd.Flags().StringVar(&key, "key", "", "the deployment's public `key`, as an earlier verify printed it")
	return cmd
}

// ringOf returns the key ring in DIR if it is that of the client's server, or else nil.
func (a *app) ringOf(c *client.Client) *keys.Ring {
	ring, err := keys.LoadRing(a.dir)
	if err == nil {
		_, err = auth.Inspect(ring, c.Token)
	}
	if err != nil {
		return nil
	}
	return ring
}
