package store

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// stamper appends data records without points, whose stamps give complete deletes their places (listing rule 4).
// The place has to come from the log: one that a Store chose by itself would be another in a replay.
// It is safe for concurrent use.
type stamper struct {
	partition int32
	log       log.Log
	ring      *keys.Ring
	deadline  time.Duration
	// after is how long a delete may wait for someone else's record.
	after   time.Duration
	pending *pendingDeletes
}

// stampOverdue sends a stamp past every queued delete, if one has waited too long. That finishes the work of an Ingress that
// died between its two records.
func (s *stamper) stampOverdue(ctx context.Context) error {
	if !s.pending.hasWaited(s.after) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.deadline)
	defer cancel()
	_, err := s.send(ctx, s.pending.followed())
	return err
}

// stampAll sends a stamp past every delete that is in the log, and returns its offset in the data partition.
func (s *stamper) stampAll(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, s.deadline)
	defer cancel()
	ends, err := s.log.Ends(ctx)
	if err != nil {
		return 0, err
	}
	return s.send(ctx, ends[log.Metadata][s.partition])
}

func (s *stamper) send(ctx context.Context, stamp int64) (offset int64, err error) {
	records := []log.Record{record.Stamp(s.ring, s.partition, stamp)}
	if err := s.log.Append(ctx, records); err != nil {
		return 0, err
	}
	return records[0].Offset, nil
}
