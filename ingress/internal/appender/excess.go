package appender

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// ShownRefusals is how many of the lines or series that were refused a reply names.
const ShownRefusals = 10

// Excess is the points that a partial write has dropped because their series are new and past the app's limit.
// A front reports them as bad input: an agent that is told to come back later sends the same batch for ever.
type Excess struct {
	Points int
	// Examples holds a point of each of the first series.
	Examples []Example

	limit int64
}

// Example is a point that was dropped.
type Example struct {
	Series record.Series
	Point  gts.Point
}

// Reason says why each point was dropped.
func (e *Excess) Reason() string {
	return fmt.Sprintf("the app is at its limit of %d series written to within %v", e.limit, limits.ActiveFor)
}

// Summary gives the reason, the number of points and the names of the examples.
func (e *Excess) Summary() string {
	var names []string
	for _, example := range e.Examples {
		names = append(names, gts.Excerpt(gts.AppendName(nil, example.Series.Class, example.Series.Labels)))
	}
	return fmt.Sprintf("%s, so %d points of new series were dropped, such as those of %s", e.Reason(), e.Points, strings.Join(names, " "))
}

// takeFrom takes some series out of a chunk, adds their points to e, and returns how many those are.
func (e *Excess) takeFrom(c *chunk.Chunk, ids []keys.ID) (int, error) {
	refused := map[keys.ID]bool{}
	for _, id := range ids {
		refused[id] = true
	}
	isRefused := func(id keys.ID) bool { return refused[id] }
	isRefusedPoint := func(_ int, point *record.PointsReader) bool { return refused[point.ID] }

	dropped := 0
	for _, part := range c.Parts() {
		if err := e.noteExamples(part, refused); err != nil {
			return 0, err
		}
		dropped += part.DropPoints(isRefusedPoint, isRefused)
	}
	e.Points += dropped
	return dropped, nil
}

// noteExamples keeps a point of each refused series in a part, while there is room.
func (e *Excess) noteExamples(part *chunk.Part, refused map[keys.ID]bool) error {
	if len(part.Points.Payload) == 0 {
		return nil
	}
	var points record.PointsReader
	points.Reset(part.Points.Payload)
	isNoted := func(example Example) bool { return example.Series.ID == points.ID }
	for len(e.Examples) < ShownRefusals && points.Next() {
		if !refused[points.ID] || slices.ContainsFunc(e.Examples, isNoted) {
			continue
		}
		series, err := seriesOf(part, points.ID)
		if err != nil {
			return err
		}
		example := Example{Series: series}
		points.Get(&example.Point)
		example.Point.Bytes = slices.Clone(example.Point.Bytes) // the payload is used again
		e.Examples = append(e.Examples, example)
	}
	return points.Err()
}

// seriesOf returns a series that a part has points of.
func seriesOf(part *chunk.Part, id keys.ID) (record.Series, error) {
	for _, u := range part.Uses {
		i := slices.Index(u.Classes.IDs, id.Class)
		if u.Name.LabelsID != id.Labels || i < 0 {
			continue
		}
		all, err := u.Series()
		if err != nil {
			return record.Series{}, err
		}
		return all[i], nil
	}
	return record.Series{}, errors.New("a write has points of a series that it has not named")
}
