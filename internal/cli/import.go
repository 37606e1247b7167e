package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/opentsdb"
)

// A request of weft import ends at either size. With so few lines the reply names every bad one.
const (
	importBytes = 1 << 20
	importLines = opentsdb.MaxLineErrors
)

// importing is one run of weft import.
type importing struct {
	*app
	client       *client.Client
	skipErrors   bool
	stored, left int
}

func (a *app) importFiles() *cobra.Command {
	run := &importing{app: a}
	cmd := a.remote(&cobra.Command{
		Use: "import FILE...", Short: "Write the points of files, or with - of standard input", Args: cobra.MinimumNArgs(1),
		Long: `Write the points of files, or with - of standard input, plain or gzipped.

A line is "metric timestamp value tag=value ...", as OpenTSDB's tsdb import takes it and tsdb scan --import
writes it. Points may come in any order. It waits for a busy server, and is safe to run twice.`,
		Example: "  tsdb scan --import 2015/01/01 sum sys.cpu | weft import -",
	}, func(cmd *cobra.Command, c *client.Client, paths []string) (err error) {
		run.client = c
		for i := 0; i < len(paths) && err == nil; i++ {
			err = run.file(cmd.Context(), paths[i])
		}
		if a.notef("%s points stored, %s lines left out.\n", humanize.Comma(int64(run.stored)), humanize.Comma(int64(run.left))); err == nil && run.stored == 0 {
			err = errors.New("no point was found")
		}
		return err
	})
	cmd.Flags().BoolVar(&run.skipErrors, "skip-errors", false, "report a bad line and go on, instead of stopping")
	return cmd
}

func (run *importing) file(ctx context.Context, path string) (err error) {
	in := run.Stdin
	if path == "-" {
		path = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	bar := run.progress(path, -1, true)
	defer bar.Close()
	buffered := bufio.NewReader(io.TeeReader(in, bar))
	in = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the first read
		if in, err = gzip.NewReader(buffered); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}

	var batch []byte
	var numbers []int
	lines := gts.NewLines(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), -1)
	for more := true; more; {
		if more = lines.Next(); more {
			batch, numbers = append(append(batch, withoutPut(lines.Text())...), '\n'), append(numbers, lines.Number())
		}
		if len(batch) >= importBytes || len(numbers) == importLines || (!more && len(batch) > 0) {
			if err := run.send(ctx, path, batch, numbers); err != nil {
				return err
			}
			batch, numbers = batch[:0], numbers[:0]
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s, after line %d: %w", path, lines.Number(), err)
	}
	return nil
}

// withoutPut lets a capture of telnet be imported. A metric that is named put is followed by a time, and stays.
func withoutPut(line []byte) []byte {
	if word, rest := opentsdb.Word(line); string(word) == "put" && new(opentsdb.Line).Parse(rest) == nil {
		return rest
	}
	return line
}

func (run *importing) send(ctx context.Context, path string, batch []byte, numbers []int) error {
	outcome, err := run.client.PutLines(ctx, batch)
	if err != nil {
		return fmt.Errorf("%s, from line %d: %w", path, numbers[0], err)
	} else if outcome.OverLimit != "" {
		return fmt.Errorf("%s, from line %d: %s", path, numbers[0], outcome.OverLimit)
	}
	run.stored, run.left = run.stored+outcome.Success, run.left+outcome.Failed
	texts := bytes.Split(batch, []byte("\n"))
	for _, bad := range outcome.Errors {
		run.notef("%s, line %d: %s, in %q\n", path, numbers[bad.Line-1], bad.Error, gts.Excerpt(texts[bad.Line-1]))
		if !run.skipErrors {
			return fmt.Errorf("stopped at a bad line; the good ones up to line %d are stored. Mend it, or give --skip-errors", numbers[len(numbers)-1])
		}
	}
	return nil
}
