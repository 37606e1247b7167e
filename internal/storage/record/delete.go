package record

import (
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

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
	return Delete{IDs: ids, Span: gts.Span{First: p.First, Last: p.Last}}, err
}

// Delete reads a RangeDelete or a CompleteDelete record. One that was meant for another offset is empty.
func (o *Opened) Delete() (Delete, error) {
	var p proto.Delete
	if err := o.Decode(&p); err != nil {
		return Delete{}, err
	}
	if p.OnlyAt != nil && *p.OnlyAt != o.Offset {
		return Delete{}, nil
	}
	d, err := DeleteOf(&p)
	return d, o.Corrupt(err)
}

// Deleted returns the series that a record of the metadata topic deletes, if any.
func Deleted(ring *keys.Ring, r log.Record) ([]keys.ID, error) {
	o, err := Open(ring, r)
	if err != nil || o.Kind != CompleteDelete {
		return nil, err
	}
	d, err := o.Delete()
	return d.IDs, err
}
