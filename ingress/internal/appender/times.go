package appender

import (
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// goesByClock reports whether the write's times are those that a device's clock gave, unlike a backup's or an annotation's.
func (w *Write) goesByClock() bool {
	return w.options.Protocol != restored && w.options.Protocol != reserved
}

// admitTimes refuses a chunk with a point that is further from now than the app's limits allow. A partial write loses only those points.
func (w *Write) admitTimes() error {
	if (w.limit.Past == 0 && w.limit.Future == 0) || !w.goesByClock() {
		return nil
	}
	allowed := w.limit.Times(w.appender.publisher.now())
	for _, part := range w.chunk.Parts() {
		examples, err := w.untimelyExamples(part, allowed)
		if err != nil {
			return err
		}
		if len(examples) == 0 {
			continue
		}
		if w.excess == nil {
			w.appender.metrics.limited.Inc()
			w.excess = new(Excess)
		}
		if !w.options.Partial {
			return fault.Invalid.Errorf("%s: %s", examples[0].name(), examples[0].Reason)
		}
		dropped := part.DropOutside(allowed)
		w.excess.addUntimely(dropped, examples)
		w.points -= dropped
	}
	return nil
}

// untimelyExamples returns the first points of a part that lie outside the allowed times.
func (w *Write) untimelyExamples(part *chunk.Part, allowed gts.Span) ([]Example, error) {
	var examples []Example
	for point := range part.Outside(allowed) {
		example, err := exampleOf(part, point, untimelyReason(point.Time, allowed, w.limit))
		if err != nil {
			return nil, err
		}
		examples = append(examples, example)
		if len(examples) == ShownRefusals {
			break
		}
	}
	return examples, nil
}

func untimelyReason(micros int64, allowed gts.Span, limit limits.Limit) string {
	bound := fmt.Sprintf("%v into the future", limit.Future)
	if micros < allowed.First {
		bound = fmt.Sprintf("%v into the past", limit.Past)
	}
	date := time.UnixMicro(micros).UTC().Format(time.RFC3339)
	return fmt.Sprintf("a point dated %s is beyond the app's limit of %s; check the clock and the unit of time", date, bound)
}

// exampleOf returns the current point of a reader of a part.
func exampleOf(part *chunk.Part, point *record.PointsReader, reason string) (Example, error) {
	series, err := seriesOf(part, point.ID)
	if err != nil {
		return Example{}, err
	}
	example := Example{Series: series, Reason: reason}
	point.Get(&example.Point)
	example.Point.Bytes = slices.Clone(example.Point.Bytes) // the payload is used again
	return example, nil
}

// countFar adds the chunk's points that are far from now to those of the write.
func (w *Write) countFar() {
	if !w.goesByClock() {
		return
	}
	near := limits.Near(w.appender.publisher.now())
	for _, part := range w.chunk.Parts() {
		past, future := part.CountOutside(near)
		w.farPast += past
		w.farFuture += future
	}
}
