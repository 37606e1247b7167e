package record

import (
	"errors"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Classes is some classes of one app, with their ids. It is shared, and never changed.
type Classes struct {
	Names []string
	IDs   []uint64
}

// Announcement lists the series that have these labels and any of these classes.
type Announcement struct {
	LabelsID uint64
	// Labels is the app and the labels, as encoder.AppendLabels writes them.
	Labels  string
	Classes *Classes
	// Span holds the times of the points that it stands for, unless it is undated, as those of format 1 are.
	Span    gts.Span
	Undated bool
}

// Series returns the announced series, which share their labels.
func (a *Announcement) Series() ([]Series, error) {
	app, labels, err := encoder.ParseLabels(a.Labels)
	if err != nil {
		return nil, err
	}
	all := make([]Series, len(a.Classes.IDs))
	for i, class := range a.Classes.IDs {
		all[i].ID = keys.ID{Class: class, Labels: a.LabelsID}
		all[i].Series = gts.Series{App: app, Class: a.Classes.Names[i], Labels: labels}
	}
	return all, nil
}

// Change sets or merges the attributes of a series.
type Change struct {
	ID         keys.ID
	Attributes gts.Labels
	Merge      bool
}

// Applied returns the attributes that a series which had those has after the change.
func (c *Change) Applied(attributes gts.Labels) gts.Labels {
	if c.Merge {
		return attributes.Merged(c.Attributes)
	}
	return c.Attributes
}

// Dating says within which times a series has all the points that undated announcements stood for.
type Dating struct {
	ID   keys.ID
	Span gts.Span
}

// Metadata is a record of the metadata topic. Its parts apply in the order of the fields.
type Metadata struct {
	Time      int64 // of the announcements and changes, in milliseconds
	Announced []Announcement
	Changes   []Change
	Datings   []Dating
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
	m, err := MetadataOf(&listing)
	return m, o.Corrupt(err)
}

// MetadataOf is the inverse of Metadata.Listing.
func MetadataOf(listing *proto.Listing) (Metadata, error) {
	m := Metadata{Time: listing.Time}
	classes := make([]Classes, len(listing.Classes))
	for i, c := range listing.Classes {
		if len(c.Names) != len(c.Ids) {
			return m, errors.New("a class lacks its id")
		}
		classes[i].Names = c.Names
		for _, id := range c.Ids {
			classes[i].IDs = append(classes[i].IDs, uint64(id))
		}
	}
	for _, a := range listing.Announced {
		if a.Classes < 0 || int(a.Classes) >= len(classes) {
			return m, errors.New("an announcement lacks its classes")
		}
		m.Announced = append(m.Announced, Announcement{
			LabelsID: uint64(a.LabelsID), Labels: a.Labels, Classes: &classes[a.Classes],
			Span: gts.Span{First: a.First, Last: a.Last}, Undated: !a.Dated,
		})
	}
	for _, c := range listing.Changes {
		id, err := keys.ParseID(c.ID)
		if err != nil {
			return m, err
		}
		m.Changes = append(m.Changes, Change{ID: id, Attributes: gts.FromFlat(c.Attributes), Merge: c.Merge})
	}
	for _, d := range listing.Datings {
		id, err := keys.ParseID(d.ID)
		if err != nil {
			return m, err
		}
		m.Datings = append(m.Datings, Dating{ID: id, Span: gts.Span{First: d.First, Last: d.Last}})
	}
	return m, nil
}

// Listing returns the Thrift form of all but the deletes. Classes that announcements share are written once.
func (m *Metadata) Listing() *proto.Listing {
	listing := &proto.Listing{Time: m.Time}
	indexOf := map[*Classes]int32{}
	for _, a := range m.Announced {
		index, written := indexOf[a.Classes]
		if !written {
			index = int32(len(listing.Classes))
			indexOf[a.Classes] = index
			listing.Classes = append(listing.Classes, a.Classes.proto())
		}
		listing.Announced = append(listing.Announced, &proto.Announcement{
			LabelsID: int64(a.LabelsID), Labels: a.Labels, Classes: index, Dated: !a.Undated, First: a.Span.First, Last: a.Span.Last,
		})
	}
	for _, c := range m.Changes {
		change := &proto.AttributeChange{ID: c.ID.Append(nil), Attributes: c.Attributes.Flat(), Merge: c.Merge}
		listing.Changes = append(listing.Changes, change)
	}
	for _, d := range m.Datings {
		listing.Datings = append(listing.Datings, &proto.Dating{ID: d.ID.Append(nil), First: d.Span.First, Last: d.Span.Last})
	}
	return listing
}

func (c *Classes) proto() *proto.Classes {
	classes := &proto.Classes{Names: c.Names}
	for _, id := range c.IDs {
		classes.Ids = append(classes.Ids, int64(id))
	}
	return classes
}

// Seal makes a Listing record of all but the deletes.
func (m *Metadata) Seal(ring *keys.Ring, partition int32) log.Record {
	return SealMessage(ring, Listing, partition, m.Listing())
}
