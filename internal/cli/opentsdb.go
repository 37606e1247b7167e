package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/client"
)

func (a *app) mkmetric() *cobra.Command {
	return a.remote(&cobra.Command{
		Use: "mkmetric NAME...", Short: "Register metrics, which a server run with --opentsdb-strict needs", Args: cobra.MinimumNArgs(1),
		Long: "Register metrics, which a server run with --opentsdb-strict needs before it takes their points.\nOne that exists is left as it is. Needs the write scope.",
	}, func(cmd *cobra.Command, c *client.Client, names []string) error {
		for _, name := range names {
			request, _ := json.Marshal(map[string][]string{"metric": {name}})
			body, err := c.Do(cmd.Context(), http.MethodPost, "/api/uid/assign", "application/json", bytes.NewReader(request))
			outcome := "registered"
			if refusal := new(client.Error); errors.As(err, &refusal) {
				var answer struct {
					Errors map[string]string `json:"metric_errors"`
				}
				if json.Unmarshal([]byte(refusal.Text), &answer) != nil || answer.Errors[name] == "" {
					return err
				} else if outcome = "exists already"; !strings.HasPrefix(answer.Errors[name], "Name already exists") {
					return fmt.Errorf("%q is not registered: %s", name, answer.Errors[name])
				}
			} else if err != nil {
				return err
			} else if err := body.Close(); err != nil {
				return err
			}
			if err := a.printf("%s: %s\n", name, outcome); err != nil {
				return err
			}
		}
		return nil
	})
}
