package stream

import (
	"math"
	"strconv"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// outlinedAttribute tells how many points a series had before it was reduced.
	outlinedAttribute = ".outlined"
	// toleranceAttribute tells within how many metres a reduced track passes every position.
	toleranceAttribute = ".tolerance"
)

// reducer is a sample.Outline or a sample.Track.
type reducer interface {
	Add(*gts.Point)
	Bytes() int
	Reduced() int64
	Finish(out func(*gts.Point))
}

func newReducer(shape *Shape) reducer {
	if shape.OfTrack {
		return &sample.Track{Most: shape.Outline}
	}
	return &sample.Outline{Most: shape.Outline}
}

// outlineStage is a format.Writer that passes on, at the end of each series, the points that a chart of it needs.
type outlineStage struct {
	next    format.Writer
	outline reducer
	// cover has the server count that many bytes for the stage.
	cover  func(bytes int) error
	series *record.Series
}

func (s *outlineStage) Begin(series *record.Series) { s.series = series }

func (s *outlineStage) Point(p *gts.Point) error {
	s.outline.Add(p)
	return s.cover(s.outline.Bytes())
}

func (s *outlineStage) End() error {
	shown := s.series
	if points := s.outline.Reduced(); points > 0 {
		shown = new(*s.series)
		shown.Attributes = shown.Attributes.With(gts.Label{Key: outlinedAttribute, Value: strconv.FormatInt(points, 10)})
		if track, isTrack := s.outline.(*sample.Track); isTrack {
			metres := strconv.FormatFloat(math.Ceil(track.Tolerance()), 'f', 0, 64)
			shown.Attributes = shown.Attributes.With(gts.Label{Key: toleranceAttribute, Value: metres})
		}
	}
	s.next.Begin(shown)
	var err error
	s.outline.Finish(func(p *gts.Point) {
		if err == nil {
			err = s.next.Point(p)
		}
	})
	if err != nil {
		return err
	}
	return s.next.End()
}

func (s *outlineStage) Flush() error { return s.next.Flush() }
