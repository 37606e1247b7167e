package store

import (
	"context"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// read appends the heads that a read asks for, once the consumer has reached its end offsets and the table has the markers of its
// series. It returns errConsumerEnded, and appends nothing, if the consumer ends first. After another error it may have appended.
func (c *consumer) read(ctx context.Context, dst []service.Head, read service.PartitionRead) ([]service.Head, error) {
	if err := c.await(ctx, read.DataEnd, read.MetadataEnd); err != nil {
		return dst, err
	}
	// The heads are taken before the wait, so that the deletes which come meanwhile do not prolong it.
	heads, awaited := c.appendHeads(dst, read.IDs, read.Wanted.Times())
	if awaited == 0 {
		return heads, nil
	}

	ctx, cancel := wait.AlsoEndedBy(ctx, c.ctx)
	defer cancel()
	err := c.heads.awaitWritten(ctx, awaited)
	switch {
	case err == nil:
		return heads, nil
	case c.ended():
		return dst, errConsumerEnded
	default:
		return heads, c.explain(fault.Unavailable.Errorf("the Store lags: the table lacks changes of partition %d: %w", c.partition, err))
	}
}

// appendHeads appends what the table does not show yet of some series. One whose complete delete has no place yet reads as
// empty (listing rule 4). The table may be scanned once it holds the backlog's changes up to awaited.
//
// The queue is asked before the heads. The placer removes a head before it takes the delete off the queue, so a series that is
// no longer queued has no deleted points in its head.
func (c *consumer) appendHeads(dst []service.Head, ids []keys.ID, span gts.Span) (_ []service.Head, awaited int64) {
	deleted, others := c.pending.split(ids)
	for _, id := range deleted {
		dst = append(dst, service.Head{ID: id, Deleted: true})
	}
	return c.heads.appendUnflushed(dst, others, span)
}
