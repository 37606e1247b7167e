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

// Excess is the points that a partial write has dropped for the app's limits: those of new series that do not fit, and those
// that are dated too far from now. A front reports them as bad input: an agent that is told to come back later sends the same batch for ever.
type Excess struct {
	Points int
	// Examples holds the first few, and of a series that does not fit only one.
	Examples []Example

	// seriesLimit is the app's, once a series did not fit.
	seriesLimit int64
	// untimely counts those of the Points that were dropped for their times, of which firstUntimely is one.
	untimely      int
	firstUntimely Example
}

// Example is a point that was dropped.
type Example struct {
	Series record.Series
	Point  gts.Point
	Reason string
}

func (e *Example) name() string {
	return gts.Excerpt(gts.AppendName(nil, e.Series.Class, e.Series.Labels))
}

func (e *Excess) seriesReason() string {
	return fmt.Sprintf("the app is at its limit of %d series written to within %v", e.seriesLimit, limits.ActiveFor)
}

// Summary gives the reasons, the numbers of points and the names of examples.
func (e *Excess) Summary() string {
	var sentences []string
	if e.untimely > 0 {
		sentences = append(sentences, fmt.Sprintf("%d points were dropped for their times, such as one of %s: %s",
			e.untimely, e.firstUntimely.name(), e.firstUntimely.Reason))
	}
	if e.seriesLimit > 0 {
		sentences = append(sentences, e.seriesSummary())
	}
	return strings.Join(sentences, "; ")
}

func (e *Excess) seriesSummary() string {
	reason := e.seriesReason()
	var names []string
	for _, example := range e.Examples {
		if example.Reason == reason {
			names = append(names, example.name())
		}
	}
	summary := fmt.Sprintf("%s, so %d points of new series were dropped", reason, e.Points-e.untimely)
	if len(names) == 0 {
		return summary
	}
	return summary + ", such as those of " + strings.Join(names, " ")
}

// addUntimely adds points that were dropped for their times. There must be an example.
func (e *Excess) addUntimely(points int, examples []Example) {
	if e.untimely == 0 {
		e.firstUntimely = examples[0]
	}
	e.Points += points
	e.untimely += points
	room := ShownRefusals - len(e.Examples)
	e.Examples = append(e.Examples, examples[:min(room, len(examples))]...)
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
		example, err := exampleOf(part, &points, e.seriesReason())
		if err != nil {
			return err
		}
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
