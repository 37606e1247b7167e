package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/files/exporter"
	"github.com/weftdb/weft/pkg/client"
)

func (a *app) export() *cobra.Command {
	var file, format, output, start, end, timespan string
	cmd := a.remote(&cobra.Command{
		Use: "export SELECTOR... | --file FILE", Short: "Write points to a file: CSV, JSON Lines, Parquet, GPX or text",
		PreRunE: checkSelectors,
		Long: "Write the points of the series that match, with their labels and attributes, each series oldest first.\n" +
			"Text and Parquet come back through weft import exactly.\n\n" +
			"With --file it writes what weft erase --file would erase: in the directory --output a folder for each case, named after\n" +
			"its ref, with a file for each selector and range.\n\n" + selectorHelp,
		Example: "  weft export '~.*{user=42}' --output export.csv\n  weft export temp --start 2026-01-01T00:00:00Z --format jsonl",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if (file == "") == (len(args) == 0) {
			return errors.New("give either selectors or --file")
		}
		if file != "" {
			return a.exportCases(cmd, c, file, cmp.Or(format, "csv"), output)
		}
		extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(output, ".gz"), ".zst")))
		format = cmp.Or(format, map[string]string{".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".gpx": "gpx", ".gts": "text", ".txt": "text"}[extension], "csv")
		if format == "parquet" && output == "" && isTerminal(a.Stdout) {
			return errors.New("a terminal cannot show Parquet; give --output")
		}
		selectors := make([]string, len(args))
		for i, arg := range args {
			selectors[i] = selectorOf(arg)
		}
		query := url.Values{"selector": {strings.Join(selectors, " ")}}
		for name, value := range map[string]string{"start": start, "end": end, "timespan": timespan} {
			if value != "" {
				query.Set(name, value)
			}
		}
		completeRange(query)

		var result exporter.Result
		err := a.writeOutput(output, func(out io.Writer) (err error) {
			bar := a.progress("exporting", -1, output != "" || !isTerminal(a.Stdout))
			defer bar.Close()
			result, err = exporter.Export(cmd.Context(), c, query, format, io.MultiWriter(out, bar))
			return err
		})
		if err != nil {
			return err
		} else if result.Placeless > 0 {
			a.notef("%s points have no position or no date, and are not in the GPX.\n", humanize.Comma(result.Placeless))
		}
		if output != "" || result.Points == 0 {
			a.notef("%s points of %s series exported.\n", humanize.Comma(result.Points-result.Placeless), humanize.Comma(result.Series))
		}
		return nil
	})
	cmd.Flags().StringVar(&file, "file", "", "`file` of cases, as weft erase takes it")
	cmd.Flags().StringVar(&format, "format", "", "`csv`, jsonl, parquet, gpx or text (default: from the name of --output, or csv)")
	cmd.Flags().StringVarP(&output, "output", "o", "", "`file` to write, compressed if it ends in .gz or .zst (default: standard output)")
	cmd.Flags().StringVar(&start, "start", "", "earliest `time`, such as 2026-01-31T12:00:00Z, or a day in UTC")
	cmd.Flags().StringVar(&end, "end", "", "latest `time`")
	cmd.Flags().StringVar(&timespan, "timespan", "", "`length` of the range, such as 7d; it ends now unless --start or --end is given")
	return addAll(cmd)
}

// writeOutput makes a file that appears only once it is whole, and that only its owner can read.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.Stdout)
	} else if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a pipe, a device or a link must not be replaced
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(compressed(path, file, write), file.Close())
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".part-")
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	if err = errors.Join(compressed(path, file, write), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func compressed(path string, out io.Writer, write func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch filepath.Ext(path) {
	case ".gz":
		packer = gzip.NewWriter(out)
	case ".zst":
		if packer, err = zstd.NewWriter(out); err != nil {
			return err
		}
	default:
		return write(out)
	}
	return errors.Join(write(packer), packer.Close())
}
