package record

import (
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/proto"
)

// Series is a series with its id.
type Series struct {
	ID keys.ID
	gts.Series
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

// Delete is some series and a range of time.
type Delete struct {
	IDs  []keys.ID
	Span gts.Span
}

// Proto returns the Thrift form of d.
func (d Delete) Proto() *proto.Delete {
	return &proto.Delete{Ids: keys.AppendIDs(nil, d.IDs), First: d.Span.First, Last: d.Span.Last}
}

// DeleteOf is the inverse of Delete.Proto.
func DeleteOf(p *proto.Delete) (Delete, error) {
	ids, err := keys.ParseIDs(p.Ids)
	return Delete{ids, gts.Span{First: p.First, Last: p.Last}}, err
}

// Delete reads a RangeDelete or a CompleteDelete record.
func (o *Opened) Delete() (Delete, error) {
	var p proto.Delete
	if err := o.Decode(&p); err != nil {
		return Delete{}, err
	}
	d, err := DeleteOf(&p)
	return d, o.Corrupt(err)
}

// Change sets or merges the attributes of a series.
type Change struct {
	ID         keys.ID
	Attributes gts.Labels
	Merge      bool
}

// Metadata is a record of the metadata topic. Its parts apply in the order of the fields.
type Metadata struct {
	Time      int64 // of the announcements and changes, in milliseconds
	Announced []*Series
	Changes   []Change
	Deleted   []keys.ID
}

// OpenMetadata reads a record of either kind that the metadata topic holds.
func OpenMetadata(ring *keys.Ring, r log.Record) (Metadata, error) {
	o, err := Open(ring, r)
	if err != nil {
		return Metadata{}, err
	}
	if o.Kind == CompleteDelete {
		d, err := o.Delete()
		return Metadata{Deleted: d.IDs}, err
	}
	var listing proto.Listing
	if err := o.Decode(&listing); err != nil {
		return Metadata{}, err
	}
	m := Metadata{Time: listing.Time}
	for _, p := range listing.Announced {
		s, err := SeriesOf(p)
		if err != nil {
			return m, o.Corrupt(err)
		}
		m.Announced = append(m.Announced, s)
	}
	for _, p := range listing.Changes {
		id, err := keys.ParseID(p.ID)
		if err != nil {
			return m, o.Corrupt(err)
		}
		m.Changes = append(m.Changes, Change{id, gts.FromFlat(p.Attributes), p.Merge})
	}
	return m, nil
}

// SealListing makes a Listing record.
func SealListing(ring *keys.Ring, partition int32, time int64, announced []*Series, changes []Change) log.Record {
	listing := proto.Listing{Time: time}
	for _, s := range announced {
		listing.Announced = append(listing.Announced, s.Proto())
	}
	for _, c := range changes {
		listing.Changes = append(listing.Changes, &proto.AttributeChange{ID: c.ID.Append(nil), Attributes: c.Attributes.Flat(), Merge: c.Merge})
	}
	return SealMessage(ring, Listing, partition, &listing)
}
