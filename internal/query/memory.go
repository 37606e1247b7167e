package query

import (
	"context"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// smallBytes is the size below which a page of series, or a batch's heads, are not worth a lease.
	smallBytes = 64 << 10
	// What a series and a label take beside their text.
	seriesBytes = 128
	labelBytes  = 32
)

// SeriesBytes returns about the memory that some series take.
func SeriesBytes(all ...*record.Series) int64 {
	var bytes int64
	for _, s := range all {
		bytes += seriesBytes + int64(len(s.Class)) + LabelsBytes(s.Labels) + LabelsBytes(s.Attributes)
	}
	return bytes
}

// LabelsBytes returns about the memory that some labels take.
func LabelsBytes(labels gts.Labels) int64 {
	bytes := labelBytes * len(labels)
	for _, l := range labels {
		bytes += len(l.Key) + len(l.Value)
	}
	return int64(bytes)
}

// lazyLease is a lease that is taken only once it is for more than smallBytes. It is for one goroutine, and must be released.
type lazyLease struct {
	view  *View
	lease *memory.Lease
}

func (l *lazyLease) cover(ctx context.Context, bytes int64) error {
	if bytes < smallBytes {
		return nil
	}
	if l.lease == nil {
		l.lease = l.view.querier.memory.Lease(ctx, l.view.app)
	}
	return l.lease.Cover(ctx, bytes+smallBytes) // so that one of about the same size need not ask again
}

func (l *lazyLease) release() {
	if l.lease != nil {
		l.lease.Release()
	}
}

// Cover grows a lease to at least that many bytes. Like Pause it is for a visitor, and gives up the scanner if it must wait.
func (b *Batch) Cover(ctx context.Context, lease *memory.Lease, bytes int64) error {
	if bytes <= lease.Bytes() {
		return nil
	}
	bytes += smallBytes
	if lease.TryGrow(bytes - lease.Bytes()) {
		return nil
	}
	return b.Pause(ctx, func() error { return lease.Cover(ctx, bytes) })
}
