package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/client"
)

func (a *app) exec() *cobra.Command {
	var presets []string
	cmd := a.remote(&cobra.Command{
		Use: "exec [FILE]", Short: "Run a WarpScript", Args: cobra.MaximumNArgs(1), Annotations: map[string]string{tokenOptional: "yes"},
		Long: `Run a WarpScript on the server, and print the stack that it leaves as JSON, the top first.

Without FILE it reads standard input; on a terminal that is a prompt which shows the stack.
In the script $token is --token. "weft help NAME" describes a function.`,
		Example: "  echo '[ $token \"temp\" {} NOW 1 h ] FETCH' | weft exec\n  weft exec report.mc2 --set days=7",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		script := a.Stdin
		if len(args) == 0 && isTerminal(a.Stdin) {
			return a.prompt(cmd.Context(), &session{client: c, presets: presets})
		} else if len(args) == 1 && args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			script = file
		}
		if err := a.stream(c.Exec(cmd.Context(), io.NopCloser(script), presets...)); err != nil {
			return placedFailure(err)
		}
		return a.printf("\n")
	})
	cmd.Flags().StringArrayVar(&presets, "set", nil, "`name=value` of a variable, the value in WarpScript; may be repeated")
	return cmd
}

// scriptFailure drops the status from a script's own error, since it is not the server that has failed.
func scriptFailure(err error) error {
	if failed := new(client.Error); errors.As(err, &failed) && failed.Status == http.StatusInternalServerError {
		return errors.New(failed.Text)
	}
	return err
}

// placedFailure is scriptFailure with a second line that names the word at fault.
func placedFailure(err error) error {
	if failed := new(client.Error); errors.As(err, &failed) && failed.Line > 0 {
		return fmt.Errorf("%w\nsee line %d, position %d of the script", scriptFailure(err), failed.Line, failed.Position)
	}
	return scriptFailure(err)
}
