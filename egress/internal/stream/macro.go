package stream

import (
	"context"
	"io"
	"net/http"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Macro turns a whole series into any number of others. It must be safe for concurrent use.
type Macro interface {
	// Fits refuses points that have grown past what Run may be given.
	Fits(points *gts.Points) error
	// Run takes over the points, of which there is at least one. It may wait for long.
	Run(ctx context.Context, series *gts.Series, points gts.Points) ([]scripts.Result, error)
}

// macroStage is a format.Writer that gathers each series, and passes on what a macro makes of it.
type macroStage struct {
	ctx   context.Context
	macro Macro
	ring  *keys.Ring
	// pause runs a function without holding a scanner.
	pause func(wait func() error) error
	// cover has the server count that many bytes for the stage.
	cover func(bytes int) error
	next  format.Writer

	series   *record.Series
	gathered gts.Points
}

func (s *macroStage) Begin(series *record.Series) { s.series = series }

func (s *macroStage) Point(p *gts.Point) error {
	s.gathered.Append(p)
	if err := s.macro.Fits(&s.gathered); err != nil {
		return err
	}
	return s.cover(s.gathered.Len()*warpscript.PointBytes + len(s.gathered.Blob))
}

func (s *macroStage) End() error {
	if s.gathered.Len() == 0 {
		return nil
	}
	points := s.gathered
	s.gathered = gts.Points{}
	return s.pause(func() error {
		results, err := s.macro.Run(s.ctx, &s.series.Series, points)
		if err != nil {
			return err
		}
		return writeResults(s.next, s.ring, results)
	})
}

func (s *macroStage) Flush() error { return s.next.Flush() }

func writeResults(to format.Writer, ring *keys.Ring, results []scripts.Result) error {
	for _, result := range results {
		to.Begin(&record.Series{Series: result.Series, ID: ring.ID(&result.Series)})
		for p := range result.Points {
			if err := to.Point(p); err != nil {
				return err
			}
		}
		if err := to.End(); err != nil {
			return err
		}
	}
	return nil
}

// ReplyResults answers a request with what a macro has left.
func (s *Streamer) ReplyResults(reply *api.Reply, r *http.Request, f *format.Format, results []scripts.Result) error {
	startReply(reply, r, f)
	if _, err := io.WriteString(reply, f.Opening); err != nil {
		return err
	}
	chunks := chunkWriter{w: reply, buffers: &s.buffers, skip: len(f.Separator)}
	out := format.NewOutput(&s.buffers, chunks.write)
	writer := f.NewWriter(out)
	if err := writeResults(writer, s.ring, results); err != nil {
		return err
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	if err := out.Close(); err != nil {
		return err
	}
	_, err := io.WriteString(reply, f.Closing)
	return err
}
