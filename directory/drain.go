package directory

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// DrainParts is what Drain works with.
type DrainParts struct {
	Log    log.Log
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	Logger *slog.Logger
}

// Drain writes to the table all that remains of the metadata topic, while no daemon runs and before the topic is replaced.
// The data topic must have been drained. What came after a fork goes into the next epoch. It reports whether records that the table lacked may be gone.
func Drain(ctx context.Context, p DrainParts, remains *deploy.Remains) (lossy bool, err error) {
	starts := remains.Starts[log.Metadata]
	forks := remains.Forks[log.Metadata]
	ends := remains.Ends[log.Metadata]

	l := loader{
		log: p.Log, table: p.Table, ring: p.Ring, layout: p.Layout, logger: p.Logger,
		shard: service.Shard{Of: 1}, holders: newHolders(nil), metrics: newMetrics(nil), now: time.Now,
	}
	r, err := l.load(ctx)
	if err != nil {
		return false, err
	}
	defer r.retire()

	// drain applies what the log has of some offsets, and writes the outcome in the versions of the replica's layout.
	drain := func(partition int32, from, end int64) error {
		from = max(from, starts[partition])
		apply := func(next log.Record) error { return r.apply(ctx, next) }
		if err := log.Replay(ctx, p.Log, log.Metadata, partition, from, end, apply); err != nil {
			return fmt.Errorf("replaying metadata partition %d: %w", partition, err)
		}
		w := writer{table: p.Table, ring: p.Ring}
		return w.write(ctx, r, partition, allActivity)
	}

	for partition, checkpoint := range r.offsets() {
		if checkpoint < starts[partition] || r.partitions[partition].written > ends[partition] {
			lossy = true
		}
	}
	// This comes first, since a run that is cut off later leaves no sign of the loss.
	if lossy || remains.Forked() || slices.Contains(remains.Lost, log.Metadata) {
		if err := postStoredPoints(ctx, p.Table, p.Layout); err != nil {
			return false, fmt.Errorf("recording when each series has points: %w", err)
		}
	}

	for partition, checkpoint := range r.offsets() {
		if err := drain(int32(partition), checkpoint, forks[partition]); err != nil {
			return false, err
		}
	}

	r.layout.Epoch++
	for partition, fork := range forks {
		r.restartAt(int32(partition), fork)
		if err := drain(int32(partition), fork, ends[partition]); err != nil {
			return false, err
		}
	}
	return lossy, nil
}

// postStoredPoints posts every label set for the times of its cells, in place of the announcements that were lost.
func postStoredPoints(ctx context.Context, t table.Table, layout keys.Layout) error {
	for salt := range layout.Salts {
		spans := datesBySet{}
		err := table.Each(ctx, t, table.Scan{
			Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues, byte(salt)})}, KeysOnly: true,
		}, func(c table.Cell) error {
			h, damage := cells.ParseHeader(&c) // which is for fsck to report
			if damage == nil && !h.IsMarker() {
				spans.add(h.ID.Labels, h.Span)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := post(ctx, t, layout, spans); err != nil {
			return err
		}
	}
	return nil
}

// post puts the postings for some spans by labels id, above every version of the layout's epoch.
func post(ctx context.Context, t table.Table, layout keys.Layout, spans datesBySet) error {
	version := keys.Layout{Epoch: layout.Epoch + 1}.Delta(-1)
	var postings []table.Cell
	for labelsID, span := range spans {
		for _, period := range periods.Covering(span, span) {
			postings = append(postings, periods.Posting{Period: period, LabelsID: labelsID}.Cell(layout, version))
		}
	}
	for some := range slices.Chunk(postings, putSets) {
		if err := t.Put(ctx, table.Meta, some); err != nil {
			return err
		}
	}
	return nil
}
