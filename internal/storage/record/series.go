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
	return &Series{id, gts.Series{
		App: p.App, Class: p.ClassName,
		Labels: gts.FromFlat(p.Labels), Attributes: gts.FromFlat(p.Attributes), LastActivity: p.LastActivity,
	}}, err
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
	var stored proto.Series
	plain, err := ring.Open(nil, keys.ForSeries, c.Value, c.Row)
	if err == nil {
		err = proto.Unmarshal(plain, &stored)
	}
	if err != nil {
		return nil, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	stored.ID = id.Append(nil)
	return SeriesOf(&stored)
}
