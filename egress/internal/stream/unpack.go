package stream

import (
	"errors"
	"strings"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// mostUnpacked bounds the points of one packed value, as they would be in memory.
const mostUnpacked = 64 << 20

// unpackStage is a format.Writer that passes on the points inside the values that the format pack made,
// under the class without its suffix.
type unpackStage struct {
	next   format.Writer
	suffix string
	// cover has the server count that many bytes for the stage.
	cover func(bytes int) error

	stored *record.Series
	// hasSuffix may be false only of a series without points.
	hasSuffix bool
}

func (s *unpackStage) Begin(series *record.Series) {
	shown := *series
	shown.Class, s.hasSuffix = strings.CutSuffix(series.Class, s.suffix)
	s.stored = series
	s.next.Begin(&shown)
}

func (s *unpackStage) Point(packed *gts.Point) error {
	if !s.hasSuffix {
		return fault.Invalid.Errorf("Cannot unpack %s: its class does not end in '%s'.", s.stored.AppendText(nil, false), s.suffix)
	}
	var writeErr error // which is not the value's fault
	limit := wrapper.Limit(mostUnpacked)
	budget := func(bytes int) error {
		if err := limit(bytes); err != nil {
			return err
		}
		writeErr = s.cover(bytes)
		return writeErr
	}
	err := eachPacked(packed.Value, budget, func(p *gts.Point) error {
		writeErr = s.next.Point(p)
		return writeErr
	})
	if writeErr != nil {
		return writeErr
	}
	if err != nil {
		return fault.Invalid.Errorf("Cannot unpack the value at %d of %s: %v.", packed.Time, s.stored.AppendText(nil, false), err)
	}
	return nil
}

func (s *unpackStage) End() error { return s.next.End() }

func (s *unpackStage) Flush() error { return s.next.Flush() }

// eachPacked visits the points of a wrapper, which is bytes or their text.
func eachPacked(v gts.Value, budget wrapper.Budget, visit func(*gts.Point) error) error {
	if v.Kind == gts.KindHistogram {
		return errors.New("it is a histogram")
	}
	data := v.Bytes
	if v.Kind == gts.KindString {
		decoded, err := wrapper.Text().AppendDecode(nil, data)
		if err != nil {
			return err
		}
		data = decoded
	}
	w, err := wrapper.Parse(data, budget)
	if err != nil {
		return err
	}
	return w.Each(budget, visit)
}
