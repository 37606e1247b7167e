package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/files/exporter"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
)

// exportedPart describes a file that an access request has written.
type exportedPart struct {
	Ref    string `json:"ref"`
	File   string `json:"file"`
	Series int64  `json:"series"`
	Points int64  `json:"points"`
}

// exportCases writes a folder for each case of a file, with a file for each of its parts.
func (a *app) exportCases(cmd *cobra.Command, c *client.Client, path, format, output string) error {
	cases, err := readCaseFile(cmd, path, "start", "end", "timespan")
	if err != nil {
		return err
	}
	all, err := cmd.Flags().GetBool("all")
	if err != nil {
		return err
	}
	folders, err := foldersFor(cases, output, all)
	if err != nil {
		return err
	}
	for i := range cases {
		if err := a.exportCase(cmd.Context(), c, &cases[i], format, folders[i]); err != nil {
			return fmt.Errorf("%s: %w", cases[i].place(), err)
		}
	}
	return nil
}

// foldersFor returns where each case goes, if none would take too much and none of the folders exists. What is handed to one
// person must not lie among another's files.
func foldersFor(cases []filedCase, output string, all bool) ([]string, error) {
	if output == "" || output == "-" {
		return nil, errors.New("--file needs --output, the directory to write to")
	}
	var folders []string
	lines := map[string]int{} // by folder, in lower case as some file systems take it
	for _, c := range cases {
		for _, part := range c.parts {
			key, absent := part.Selector.AbsentKey()
			if absent && !all && !c.request.All {
				return nil, fmt.Errorf("%s: %s; if that is meant, give --all", c.place(), contract.WithoutValue(key))
			}
		}
		folder := filepath.Join(output, folderName(&c))
		if line, taken := lines[strings.ToLower(folder)]; taken {
			return nil, fmt.Errorf("%s would go to the same folder as the case at line %d; give each a ref of its own", c.place(), line)
		}
		if _, err := os.Lstat(folder); err == nil {
			return nil, fmt.Errorf("%s: %s exists; remove it, or give another --output", c.place(), folder)
		}
		lines[strings.ToLower(folder)] = c.line
		folders = append(folders, folder)
	}
	return folders, nil
}

// folderName returns the case's ref with only letters, digits, hyphens and underscores.
func folderName(c *filedCase) string {
	if c.request.Ref == "" {
		return fmt.Sprint("line-", c.line)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, c.request.Ref)
}

func (a *app) exportCase(ctx context.Context, c *client.Client, filed *filedCase, format, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	extension := format
	if format == "text" {
		extension = "gts"
	}
	for i, part := range filed.parts {
		query := url.Values{
			"selector":   {selectorOf(part.Text)},
			"start":      {strconv.FormatInt(part.Span.First, 10)},
			"end":        {strconv.FormatInt(part.Span.Last, 10)},
			"labelsonly": {strconv.FormatBool(!part.Attributes)},
		}
		path := filepath.Join(folder, fmt.Sprintf("part-%d.%s", i+1, extension))
		var result exporter.Result
		err := a.writeOutput(path, func(out io.Writer) (err error) {
			result, err = exporter.Export(ctx, c, query, format, out)
			return err
		})
		if err != nil {
			return err
		}
		exported := exportedPart{Ref: filed.request.Ref, File: path, Series: result.Series, Points: result.Points - result.Placeless}
		if err := a.printLine(exported); err != nil {
			return err
		}
	}
	return nil
}
