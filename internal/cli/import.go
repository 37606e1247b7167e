package cli

import (
	"bufio"
	"cmp"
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
	// left counts the bad rows that gave no point, and partial the others.
	left, partial int64
	rejects       *os.File
	written       *bufio.Writer
	heading       string
}

func (a *app) importFiles() *cobra.Command {
	run := &importing{app: a}
	cmd := a.remote(&cobra.Command{
		Use: "import FILE...", Short: "Write the points of files, or with - of standard input", Args: cobra.MinimumNArgs(1),
		Long: `Write the points of files, of the files in a directory, or with - of standard input: CSV and TSV, Excel,
JSON Lines, Parquet, GPX, and the text of Warp 10, InfluxDB, OpenTSDB and Prometheus, each plain, gzip or zstd.

A column becomes the class named by its header, in lower case. One of a few repeating names becomes a label.
Beside a column named value, one named class or metric gives the class. --dry-run shows how a file is understood.

Every file is checked before anything is sent. What can be read in two ways stops the import, as does a point
that would replace another. It waits for a busy server, and is safe to run twice.`,
		Example: `  weft import weather.csv --label station=brest --zone Europe/Paris
  weft import readings.csv --label sensor --dry-run
  weft import tracks/*.gpx --label 'trip={file}'
  tsdb scan --import 2015/01/01 sum sys.cpu | weft import - --keep-last`,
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

func (run *importing) all(ctx context.Context, c *client.Client, paths []string) error {
	options, err := run.options()
	if err != nil {
		return err
	}
	options.SkipsBad = run.skips()
	options.Progress = func(doing string, size int64) io.WriteCloser { return run.byteProgress(doing, size) }
	im, err := importer.Open(run.Stdin, options, paths...)
	if err != nil {
		return err
	}
	defer im.Close()
	for _, path := range im.Paths() {
		if sameFile(path, run.skipBad) {
			return fmt.Errorf("--skip-bad would overwrite %s, which is being imported", path)
		}
	}
	if run.dryRun || im.NeedsCheck() {
		if err := run.check(ctx, im); err != nil {
			return fmt.Errorf("%w\nNothing was sent", err)
		}
	}
	if run.dryRun {
		return im.ListSeries(run.Stdout)
	}
	return run.send(ctx, c, im)
}

func (run *importing) send(ctx context.Context, c *client.Client, im *importer.Import) error {
	sender := importer.NewSender(ctx, c, run.leaveOut)
	readErr := im.Read(ctx, sender, run.leaveOut)
	err := cmp.Or(readErr, sender.Flush())
	stored := sender.Stored()
	if err == nil {
		stored = max(0, stored-im.Repeats())
		err = im.ListSeries(run.Stderr)
	}
	if run.partial > 0 {
		run.notef("Lines with a bad cell, whose other cells are stored: %s.\n", humanize.Comma(run.partial))
	}
	run.notef("%s points stored, %s lines left out.\n", humanize.Comma(stored), humanize.Comma(run.left))
	if err == nil && stored == 0 {
		return errors.New("no point was found")
	}
	return err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func (run *importing) skips() bool { return run.skipBad != "" || run.skipErrors }

func (run *importing) check(ctx context.Context, im *importer.Import) error {
	shown := map[string]bool{}
	err := im.Check(ctx, func(row *importer.BadRow) error {
		if !run.skips() {
			return stoppedAt(row)
		}
		if run.dryRun && len(shown) < shownBadRows && !shown[row.Error()] {
			shown[row.Error()] = true
			run.notef("%v\n", row)
		}
		return nil
	})
	if run.dryRun {
		err = errors.Join(err, im.Describe(run.Stdout))
	}
	for _, note := range im.Notes() {
		run.notef("%s.\n", note)
	}
	return err
}

func stoppedAt(row *importer.BadRow) error {
	return fmt.Errorf("%w\nMend the row, or give --skip-bad FILE to set such rows aside", row)
}

func (run *importing) leaveOut(row *importer.BadRow) error {
	if !run.skips() {
		return stoppedAt(row)
	}
	if row.Partly {
		run.partial++
	} else {
		run.left++
	}
	if run.left+run.partial <= shownBadRows || run.skipBad == "" {
		run.notef("%v\n", row)
	}
	if run.skipBad == "" {
		return nil
	}
	return run.setAside(row)
}

// setAside writes a row to the file of --skip-bad, under its heading.
func (run *importing) setAside(row *importer.BadRow) (err error) {
	if run.rejects == nil {
		run.rejects, err = os.OpenFile(run.skipBad, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return fmt.Errorf("--skip-bad: %w", err)
		}
		run.written = bufio.NewWriter(run.rejects)
	}
	text := row.Text + "\n"
	if row.Heading != run.heading {
		text = row.Heading + "\n" + text
		run.heading = row.Heading
	}
	_, err = run.written.WriteString(text)
	return err
}
