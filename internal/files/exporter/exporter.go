// Package exporter writes a server's points as CSV, JSON Lines, Parquet, GPX or Warp 10 text.
//
// Each series comes oldest first. Memory is bounded: a long series waits in a temporary file.
package exporter

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

// Result counts what was read.
type Result struct {
	Series, Points int64
	// Placeless is the number of points that GPX cannot hold.
	Placeless int64
}

// writer is a format. Finish is called only if all went well.
type writer interface {
	Begin(s *gts.Series) error
	Point(p *gts.Point) error
	Finish() error
}

// Export writes the points that query, the parameters of a fetch, selects.
func Export(ctx context.Context, c *client.Client, query url.Values, format string, to io.Writer) (result Result, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	var w writer
	switch format {
	case "text", "warp10":
		w = &textWriter{out: out}
	case "jsonl":
		w = &jsonWriter{out: out}
	case "gpx":
		g, err := newGPX(out, &result)
		if err != nil {
			return result, err
		}
		defer g.file.Close()
		w = g
	case "csv", "parquet":
		columns, err := findColumns(ctx, c, query.Get("selector"))
		if err != nil {
			return result, err
		} else if format == "csv" {
			table := sheet.NewCSV(out, columns)
			table.Header()
			w = table
		} else {
			w = newParquet(out, columns)
		}
	default:
		return result, fmt.Errorf("--format %s: want csv, jsonl, parquet, gpx or text", format)
	}

	query = maps.Clone(query)
	query.Set("format", "exact")
	query.Set("showattr", "true")
	body, err := c.Form(ctx, "fetch", query)
	if err != nil {
		return result, err
	}
	defer body.Close()
	if err := convert(body, w, &result); err != nil {
		return result, fmt.Errorf("the export is incomplete: %w", err)
	}
	return result, errors.Join(w.Finish(), out.Flush())
}

func parseName(name, attributes []byte) (s gts.Series, err error) {
	if s, err = gts.ParseSeries(name, "", nil); err == nil {
		s.Attributes, err = new(gts.Series).ParseAttributes(attributes)
	}
	return s, err
}

func convert(body io.Reader, w writer, result *Result) error {
	var held stack
	defer held.close()
	var line gts.Line
	parser := gts.Parser{Now: func() int64 { return 0 }}
	write := func(text []byte) error {
		if syntax := parser.Parse(text, &line); syntax != nil {
			return syntax
		}
		result.Points++
		return w.Point(&line.Point)
	}
	lines := gts.NewLines(body, -1)
	for lines.Next() {
		if text := lines.Text(); text[0] != '=' {
			if err := held.drain(write); err != nil {
				return err
			} else if syntax := parser.Parse(text, &line); syntax != nil {
				return syntax
			}
			s, err := parseName(line.Series, line.Attributes)
			if err == nil {
				err = w.Begin(&s)
			}
			if result.Series++; err != nil {
				return err
			}
		}
		if err := held.push(lines.Text()); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return held.drain(write)
}
