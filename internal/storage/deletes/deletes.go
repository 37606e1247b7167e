// Package deletes publishes deletes to the log.
//
// A range delete is a record of the data topic. A complete delete, which also unlists its series, takes effect as a record
// of the metadata topic; a data record that is stamped past it then gives it its place among the points.
package deletes

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// seriesPerRecord is how many series one record names, and seriesPerAppend how many go out together.
	seriesPerRecord = 1024
	seriesPerAppend = 64 * seriesPerRecord
	// unlistAttempts bounds the race of Unlist with a partition's announcements.
	unlistAttempts = 20
)

// Publisher is safe for concurrent use.
type Publisher struct {
	Log    log.Log
	Ring   *keys.Ring
	Layout keys.Layout
	Logger *slog.Logger
	// Deadline bounds each append.
	Deadline time.Duration
}

// Publish deletes a span of some series, and with all of time unlists them too. It returns once that is durable.
// After an error any part of it may have been done.
func (p *Publisher) Publish(ctx context.Context, ids []keys.ID, span gts.Span) error {
	for some := range slices.Chunk(ids, seriesPerAppend) {
		if err := p.publish(ctx, some, span); err != nil {
			return err
		}
	}
	return nil
}

func (p *Publisher) publish(ctx context.Context, ids []keys.ID, span gts.Span) error {
	kind := record.RangeDelete
	if span == gts.AllTime() {
		kind = record.CompleteDelete
	}
	var records []log.Record
	for partition, ids := range p.Layout.ByPartition(ids) {
		for some := range slices.Chunk(ids, seriesPerRecord) {
			message := record.Delete{IDs: some, Span: span}.Proto()
			records = append(records, record.SealMessage(p.Ring, kind, partition, message))
		}
	}
	if err := p.append(ctx, records); err != nil {
		return err
	}
	if kind == record.RangeDelete {
		return nil
	}
	return p.stampPast(ctx, records)
}

func (p *Publisher) append(ctx context.Context, records []log.Record) error {
	ctx, cancel := context.WithTimeout(ctx, p.Deadline)
	defer cancel()
	return p.Log.Append(ctx, records)
}

// stampPast gives complete deletes, which have been appended, their places in the data topic.
func (p *Publisher) stampPast(ctx context.Context, deletes []log.Record) error {
	stamps := make([]log.Record, len(deletes))
	for i, r := range deletes {
		stamps[i] = record.Stamp(p.Ring, r.Partition, r.Offset+1)
	}
	return p.append(ctx, stamps)
}

// StillIdle returns those of some series that should be unlisted as of those end offsets.
type StillIdle func(ids []keys.ID, ends log.Offsets) ([]keys.ID, error)

// Unlist deletes completely those of some series that are still idle. The delete counts only if nothing has entered the
// metadata partition since they were found so, and thus cannot take a series that was just announced.
// It returns how many it deleted, which on a busy partition may be none.
func (p *Publisher) Unlist(ctx context.Context, ids []keys.ID, stillIdle StillIdle) (int, error) {
	total := 0
	for partition, ids := range p.Layout.ByPartition(ids) {
		unlisted, err := p.unlistIn(ctx, partition, ids, stillIdle)
		total += unlisted
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

func (p *Publisher) unlistIn(ctx context.Context, partition int32, ids []keys.ID, stillIdle StillIdle) (int, error) {
	for range unlistAttempts {
		ends, err := p.Log.Ends(ctx)
		if err != nil {
			return 0, err
		}
		ids, err = stillIdle(ids, ends)
		if err != nil || len(ids) == 0 {
			return 0, err
		}

		checkedAt := ends[log.Metadata][partition]
		message := record.Delete{IDs: ids, Span: gts.AllTime()}.Proto()
		message.OnlyAt = &checkedAt
		records := []log.Record{record.SealMessage(p.Ring, record.CompleteDelete, partition, message)}
		if err := p.append(ctx, records); err != nil {
			return 0, err
		}
		if records[0].Offset != checkedAt {
			continue
		}
		if err := p.stampPast(ctx, records); err != nil {
			p.Logger.Debug("the Store will give a delete its place", "partition", partition, "error", err)
		}
		return len(ids), nil
	}
	return 0, nil
}
