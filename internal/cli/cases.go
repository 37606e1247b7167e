package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
)

const casesHelp = `A file holds cases one after the other, such as
  {"ref": "DSR-7", "selectors": [{"selector": "~.*{driver=7}"},
    {"selector": "~.*{car=12}", "ranges": [{"start": "2026-03-02T06:00:00Z", "end": "2026-03-02T14:00:00Z"}]}]}`

// filedCase is a case of a file.
type filedCase struct {
	request contract.ErasureRequest
	parts   []contract.Part
	// line is where it begins.
	line int
}

// place names the case for a message.
func (c *filedCase) place() string {
	if c.request.Ref == "" {
		return fmt.Sprintf("line %d", c.line)
	}
	return fmt.Sprintf("line %d (%q)", c.line, c.request.Ref)
}

// readCaseFile returns the cases of a file, if all are well formed. It refuses the flags that each case gives for itself.
func readCaseFile(cmd *cobra.Command, path string, own ...string) ([]filedCase, error) {
	for _, name := range own {
		if cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s cannot go with --file, where each case has its own", name)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	cases, err := parseCases(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

// parseCases reads JSON objects, one after the other.
func parseCases(text []byte) ([]filedCase, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	decoder := json.NewDecoder(bytes.NewReader(text))
	var cases []filedCase
	line, counted := 1, 0
	for {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		line += bytes.Count(text[counted:start], []byte("\n"))
		counted = start

		var object json.RawMessage
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("the case at line %d is not JSON: %w", line, err)
		}
		c := filedCase{line: line}
		if err := c.parse(object); err != nil {
			return nil, fmt.Errorf("the case at line %d: %w", line, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errors.New("there is no case in it")
	}
	return cases, nil
}

func (c *filedCase) parse(object []byte) (err error) {
	if object[0] != '{' {
		return errors.New("want an object; cases follow one another without a list around them")
	}
	if err := api.DecodeStrictly(object, &c.request); err != nil {
		return err
	}
	if c.request.DryRun {
		return errors.New("'dryRun' is for the whole file: give --dry-run")
	}
	if err := contract.CheckRef(c.request.Ref); err != nil {
		return err
	}
	c.parts, err = c.request.Parts("")
	return err
}
