package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/pkg/client"
)

// tokenOptional annotates a command that a server may answer without a token.
const tokenOptional = "token optional"

// remote makes cmd a client of a server, with the flags that say which.
func (a *app) remote(cmd *cobra.Command, run func(cmd *cobra.Command, c *client.Client, args []string) error) *cobra.Command {
	var c client.Client
	var ca string
	cmd.Flags().StringVar(&c.URL, "url", "http://127.0.0.1:8080", "`address` of a standalone server or an Egress")
	cmd.Flags().StringVar(&c.Token, "token", "", "the `token` to act with; better given as WEFT_TOKEN")
	cmd.Flags().StringVar(&ca, "tls-ca", "", "PEM `file` of the authorities that sign the server's certificate (default: the system's)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.Token = strings.TrimSpace(c.Token); c.Token == "" && cmd.Annotations[tokenOptional] == "" {
			return errors.New("no token: give --token or set WEFT_TOKEN; weft token create makes one")
		} else if !strings.Contains(c.URL, "://") {
			c.URL = "http://" + c.URL
		}
		tlsConfig, err := certs.Client(ca)
		if err != nil {
			return fmt.Errorf("--tls-ca: %w", err)
		}
		transport := http.DefaultTransport.(*http.Transport).Clone()
		defer transport.CloseIdleConnections()
		transport.TLSClientConfig, c.HTTP = tlsConfig, &http.Client{Transport: transport}

		err = run(cmd, &c, args)
		if errors.As(err, new(*client.Unanswered)) {
			return err
		}
		if unreached := new(url.Error); errors.As(err, &unreached) && cmd.Context().Err() == nil {
			return fmt.Errorf("no answer from %s; is a server running there, or is --url wrong? %w", c.URL, unreached.Err)
		}
		return err
	}
	return cmd
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns a bar on standard error, which shows only on a terminal. A total of -1 counts bytes.
func (a *app) progress(description string, total int64, wanted bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(a.Stderr), progressbar.OptionSetVisibility(wanted && isTerminal(a.Stderr)),
		progressbar.OptionSetDescription(description), progressbar.OptionShowBytes(total < 0), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// stream copies a reply to standard output.
func (a *app) stream(body io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	defer body.Close()
	bar := a.progress("receiving", -1, !isTerminal(a.Stdout))
	defer bar.Close()
	if _, err := io.Copy(io.MultiWriter(a.Stdout, bar), body); err != nil {
		return fmt.Errorf("the output is incomplete: %w", err)
	}
	return nil
}

// printJSONUnless prints the answer to a call that did not fail.
func (a *app) printJSONUnless(failure error, v any) error {
	if failure != nil {
		return nil
	}
	return a.printJSON(v)
}

func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
