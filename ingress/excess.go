package ingress

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// excess is the points that a partial write has dropped because their series are new and past the app's limit.
// It is an error of kind fault.Invalid: an agent that is told to come back later sends the same batch for ever.
type excess struct {
	limit  int64
	points int
	// examples holds a point of each of the first series.
	examples []droppedPoint
}

type droppedPoint struct {
	id     keys.ID
	series gts.Series
	point  gts.Point
}

func (e *excess) reason() string {
	return fmt.Sprintf("the app is at its limit of %d series written to within %v", e.limit, limits.ActiveFor)
}

func (e *excess) Error() string {
	var names []string
	for _, dropped := range e.examples {
		names = append(names, gts.Excerpt(gts.AppendName(nil, dropped.series.Class, dropped.series.Labels)))
	}
	return fmt.Sprintf("%s, so %d points of new series were dropped, such as those of %s", e.reason(), e.points, strings.Join(names, " "))
}

func (e *excess) Unwrap() error { return fault.Invalid }

// noteExamples keeps a point of each refused series in a part, while there is room.
func (e *excess) noteExamples(p *part, refused map[keys.ID]bool) error {
	if len(p.points.Payload) == 0 {
		return nil
	}
	var points record.PointsReader
	points.Reset(p.points.Payload)
	for len(e.examples) < shownBadLines && points.Next() {
		noted := func(d droppedPoint) bool { return d.id == points.ID }
		if !refused[points.ID] || slices.ContainsFunc(e.examples, noted) {
			continue
		}
		series, err := p.seriesOf(points.ID)
		if err != nil {
			return err
		}
		dropped := droppedPoint{id: points.ID, series: series}
		points.Get(&dropped.point)
		dropped.point.Bytes = slices.Clone(dropped.point.Bytes) // the payload is used again
		e.examples = append(e.examples, dropped)
	}
	return points.Err()
}

// seriesOf returns the name of a series that the part has points of.
func (p *part) seriesOf(id keys.ID) (gts.Series, error) {
	for _, u := range p.uses {
		i := slices.Index(u.classes.IDs, id.Class)
		if u.name.id != id.Labels || i < 0 {
			continue
		}
		announcement := u.announcement()
		all, err := announcement.Series()
		if err != nil {
			return gts.Series{}, err
		}
		return all[i].Series, nil
	}
	return gts.Series{}, errors.New("a write has points of a series that it has not named")
}

// dropExcess takes those series out of the chunk, and adds their points to the write's refusal.
func (w *write) dropExcess(ids []keys.ID) error {
	var e *excess
	if !errors.As(w.refusal, &e) {
		e = &excess{limit: w.limit.Series}
		w.refusal = e
	}
	refused := map[keys.ID]bool{}
	for _, id := range ids {
		refused[id] = true
	}
	isRefused := func(id keys.ID) bool { return refused[id] }
	for _, partition := range w.chunk.touched {
		p := &w.chunk.partitions[partition]
		if err := e.noteExamples(p, refused); err != nil {
			return err
		}
		dropped := p.dropPoints(func(_ int, point *record.PointsReader) bool { return isRefused(point.ID) }, isRefused)
		e.points += dropped
		w.count -= dropped
	}
	return nil
}

// commitWhatFits commits a partial write. It returns what the limit on series left out, or nil if everything fitted.
func (w *write) commitWhatFits() (*excess, error) {
	err := w.commit()
	var e *excess
	if errors.As(err, &e) {
		return e, nil
	}
	return nil, err
}
