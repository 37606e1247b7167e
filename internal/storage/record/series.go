package record

import (
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Series is a series with its id.
type Series struct {
	ID keys.ID
	gts.Series
}

// IDs returns the ids of some series.
func IDs(series []*Series) []keys.ID {
	ids := make([]keys.ID, len(series))
	for i, s := range series {
		ids[i] = s.ID
	}
	return ids
}

// Proto returns the Thrift form of s.
func (s *Series) Proto() *proto.Series {
	return &proto.Series{
		ID: s.ID.Append(nil), App: s.App, ClassName: s.Class,
		Labels: s.Labels.Flat(), Attributes: s.Attributes.Flat(), LastActivity: s.LastActivity,
	}
}

// SeriesOf is the inverse of Series.Proto.
func SeriesOf(p *proto.Series) (*Series, error) {
	id, err := keys.ParseID(p.ID)
	if err != nil {
		return nil, err
	}
	return seriesOf(id, p), nil
}

func seriesOf(id keys.ID, p *proto.Series) *Series {
	return &Series{ID: id, Series: gts.Series{
		App: p.App, Class: p.ClassName,
		Labels: gts.FromFlat(p.Labels), Attributes: gts.FromFlat(p.Attributes), LastActivity: p.LastActivity,
	}}
}

// Apart is a series that has a cell of its own in family m, as one with attributes does, and as all of format 1 do.
type Apart struct {
	Series *Series
	// Dated says that the postings of its label set tell when it has points.
	Dated bool
}

// SealSeries returns the value of a series' own cell.
func SealSeries(ring *keys.Ring, row []byte, s Apart) []byte {
	stored := s.Series.Proto()
	stored.ID = nil
	if s.Dated {
		stored.Dated = &s.Dated
	}
	return ring.Seal(nil, keys.ForSeries, proto.Append(make([]byte, 0, 256), stored), row)
}

// OpenSeries reads a series' own cell that is not empty.
func OpenSeries(ring *keys.Ring, c *table.Cell) (Apart, error) {
	id, _, err := keys.ParseRow(c.Row)
	if err != nil {
		return Apart{}, err
	}
	plain, err := ring.Open(nil, keys.ForSeries, c.Value, c.Row)
	if err != nil {
		return Apart{}, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	var stored proto.Series
	if err := proto.Unmarshal(plain, &stored); err != nil {
		return Apart{}, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	return Apart{Series: seriesOf(id, &stored), Dated: stored.GetDated()}, nil
}
