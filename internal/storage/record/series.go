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

// SealSeries returns the value of a series' cell in family m.
func SealSeries(ring *keys.Ring, row []byte, s *Series) []byte {
	stored := s.Proto()
	stored.ID = nil
	return ring.Seal(nil, keys.ForSeries, proto.Append(make([]byte, 0, 256), stored), row)
}

// OpenSeries reads a cell of family m that is not empty.
func OpenSeries(ring *keys.Ring, c *table.Cell) (*Series, error) {
	id, _, err := keys.ParseRow(c.Row)
	if err != nil {
		return nil, err
	}
	plain, err := ring.Open(nil, keys.ForSeries, c.Value, c.Row)
	if err != nil {
		return nil, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	var stored proto.Series
	if err := proto.Unmarshal(plain, &stored); err != nil {
		return nil, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	return seriesOf(id, &stored), nil
}
