package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/pkg/client"
)

// shownBadRows is how many rows that go to the file of --skip-bad are also named on the terminal.
const shownBadRows = 20

// importing is one run of weft import.
type importing struct {
	*app
	importFlags
	bar     io.Writer
	left    int64
	rejects *os.File
	written *bufio.Writer
	heading string
}

func (a *app) importFiles() *cobra.Command {
	run := &importing{app: a}
	cmd := a.remote(&cobra.Command{
		Use: "import FILE...", Short: "Write the points of files, or with - of standard input", Args: cobra.MinimumNArgs(1),
		Long: `Write the points of files, or with - of standard input: CSV and TSV, Parquet, GPX, and the text of
Warp 10, InfluxDB and OpenTSDB, each plain, gzip or zstd.

A column becomes the class named by its header, in lower case. Beside a column named value, columns of text
are labels, and one named class or metric gives the class. --dry-run shows how a file is understood.

Every file is checked before anything is sent. It waits for a busy server, and is safe to run twice.`,
		Example: `  weft import weather.csv --label station=brest --zone Europe/Paris
  weft import readings.csv --label sensor --dry-run
  weft import tracks/*.gpx --label 'trip={file}'
  tsdb scan --import 2015/01/01 sum sys.cpu | weft import -`,
		Annotations: map[string]string{},
		PreRun: func(cmd *cobra.Command, _ []string) {
			if run.dryRun {
				cmd.Annotations[tokenOptional] = "yes"
			}
		},
	}, func(cmd *cobra.Command, c *client.Client, paths []string) error {
		err := run.all(cmd.Context(), c, paths)
		if run.rejects != nil {
			err = errors.Join(err, run.written.Flush(), run.rejects.Close())
		}
		return err
	})
	run.register(cmd.Flags())
	return cmd
}

// Write shows progress on the bar of the moment.
func (run *importing) Write(p []byte) (int, error) { return run.bar.Write(p) }

func (run *importing) watch(doing string, f *importer.File, work func() error) error {
	size := f.Size()
	if size == 0 || f.Format == "parquet" {
		size = -1
	}
	bar := run.byteProgress(doing+" "+f.Name, size)
	defer bar.Close()
	run.bar = bar
	return work()
}

func (run *importing) all(ctx context.Context, c *client.Client, paths []string) error {
	options, err := run.options()
	if err != nil {
		return err
	}
	options.Progress = run
	var files []*importer.File
	for _, path := range paths {
		if sameFile(path, run.skipBad) {
			return fmt.Errorf("--skip-bad would overwrite %s, which is being imported", path)
		}
		run.bar = io.Discard
		f, err := importer.Open(path, run.Stdin, options)
		if err != nil {
			return err
		}
		defer f.Close()
		if files = append(files, f); f.IsLines() && run.skips() && !run.dryRun { // nothing in it can stop the import
			continue
		} else if err := run.check(ctx, f); err != nil {
			return fmt.Errorf("%w\nNothing was sent", err)
		}
	}
	if run.dryRun {
		return nil
	}

	sender := importer.NewSender(ctx, c, run.leaveOut)
	for i := 0; i < len(files) && err == nil; i++ {
		err = run.watch("sending", files[i], func() error { return files[i].Read(ctx, sender, run.leaveOut) })
	}
	if flushed := sender.Flush(); err == nil {
		err = flushed
	}
	if run.notef("%s points stored, %s lines left out.\n", humanize.Comma(sender.Stored()), humanize.Comma(run.left)); err == nil && sender.Stored() == 0 {
		err = errors.New("no point was found")
	}
	return err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func (run *importing) skips() bool { return run.skipBad != "" || run.skipErrors }

func (run *importing) check(ctx context.Context, f *importer.File) error {
	bad := 0
	err := run.watch("checking", f, func() error {
		return f.Check(ctx, func(row *importer.BadRow) error {
			if !run.skips() {
				return stoppedAt(row)
			} else if bad++; run.dryRun && bad <= shownBadRows {
				run.notef("%v\n", row)
			}
			return nil
		})
	})
	if run.dryRun {
		err = errors.Join(err, f.Describe(run.Stdout))
	}
	for _, note := range f.Notes {
		run.notef("%s: %s.\n", f.Name, note)
	}
	return err
}

func stoppedAt(row *importer.BadRow) error {
	return fmt.Errorf("%w\nMend the row, or give --skip-bad FILE to set such rows aside", row)
}

func (run *importing) leaveOut(row *importer.BadRow) (err error) {
	if !run.skips() {
		return stoppedAt(row)
	} else if run.left++; run.left <= shownBadRows || run.skipBad == "" {
		run.notef("%v\n", row)
	}
	if run.skipBad == "" {
		return nil
	} else if run.rejects == nil {
		if run.rejects, err = os.OpenFile(run.skipBad, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return fmt.Errorf("--skip-bad: %w", err)
		}
		run.written = bufio.NewWriter(run.rejects)
	}
	text := row.Text + "\n"
	if row.Heading != run.heading {
		text, run.heading = row.Heading+"\n"+text, row.Heading
	}
	_, err = run.written.WriteString(text)
	return err
}
