package deploy

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// deleteSeries is how many series one delete message names, and appendSeries how many go out together.
	deleteSeries = 1024
	appendSeries = 64 * deleteSeries
	// unlistAttempts bounds the race of Unlist with a partition's announcements.
	unlistAttempts = 20
)

// PublishDelete deletes a span of some series. With all of time it unlists them too: that takes
// effect on the metadata topic, and a stamp past it then gives it its place among the points.
func (d *Deployment) PublishDelete(ctx context.Context, ids []keys.ID, span gts.Span) error {
	kind := record.RangeDelete
	if span == gts.AllTime() {
		kind = record.CompleteDelete
	}
	for some := range slices.Chunk(ids, appendSeries) {
		var records []log.Record
		for partition, ids := range d.Layout.ByPartition(some) {
			for ids := range slices.Chunk(ids, deleteSeries) {
				records = append(records, record.SealMessage(d.Ring, kind, partition, record.Delete{IDs: ids, Span: span}.Proto()))
			}
		}
		if err := d.append(ctx, records); err != nil {
			return err
		} else if kind == record.CompleteDelete {
			if err := d.place(ctx, records); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Deployment) append(ctx context.Context, records []log.Record) error {
	ctx, cancel := d.Within(ctx)
	defer cancel()
	return d.Log.Append(ctx, records)
}

func (d *Deployment) place(ctx context.Context, deletes []log.Record) error {
	stamps := make([]log.Record, len(deletes))
	for i, r := range deletes {
		stamps[i] = record.Stamp(d.Ring, r.Partition, r.Offset+1)
	}
	return d.append(ctx, stamps)
}

// Unlist deletes those of some series that still reports as of the metadata offsets it is given. The delete
// counts only if nothing has entered the partition since, so it cannot take a series that was just announced.
// It returns how many it deleted, which on a busy partition may be none.
func (d *Deployment) Unlist(ctx context.Context, ids []keys.ID, still func(ids []keys.ID, metadataEnds []int64) ([]keys.ID, error)) (n int, err error) {
	for partition, ids := range d.Layout.ByPartition(ids) {
		for range unlistAttempts {
			ends, err := d.Log.Ends(ctx)
			if err == nil {
				ids, err = still(ids, ends[log.Metadata])
			}
			if err != nil {
				return n, err
			} else if len(ids) == 0 {
				break
			}
			message := record.Delete{IDs: ids, Span: gts.AllTime()}.Proto()
			message.OnlyAt = &ends[log.Metadata][partition]
			records := []log.Record{record.SealMessage(d.Ring, record.CompleteDelete, partition, message)}
			if err := d.append(ctx, records); err != nil {
				return n, err
			} else if records[0].Offset == *message.OnlyAt {
				if n += len(ids); d.place(ctx, records) != nil {
					d.Logger.Debug("the Store will give a delete its place", "partition", partition)
				}
				break
			}
		}
	}
	return n, nil
}
