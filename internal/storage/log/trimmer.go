package log

import "context"

// Trimmer trims one partition, and keeps it trimmed. It is not safe for concurrent use.
//
// Kafka writes down where a partition starts only once a minute. If all its replicas are killed before that, the trimmed records
// can be read again, and nothing would remove them from a partition that gets no more.
type Trimmer struct {
	Log       Log
	Topic     Topic
	Partition int32

	// The last trim gave up the records below trimmed, in that term or a later one.
	trimmed, term int64
}

// Trimmed returns the offset of the last trim, or 0.
func (t *Trimmer) Trimmed() int64 { return t.trimmed }

// Trim is Log.Trim.
func (t *Trimmer) Trim(ctx context.Context, before int64) error {
	term, err := t.currentTerm(ctx)
	if err != nil {
		return err
	}
	if err := t.Log.Trim(ctx, t.Topic, t.Partition, before); err != nil {
		return err
	}
	t.trimmed, t.term = before, term
	return nil
}

// Renew repeats the last trim if the partition has had a new leader since. Call it at intervals.
func (t *Trimmer) Renew(ctx context.Context) error {
	if t.trimmed == 0 {
		return nil
	}
	term, err := t.currentTerm(ctx)
	if err != nil || term == t.term || term == NoTerm {
		return err
	}
	return t.Trim(ctx, t.trimmed)
}

// currentTerm fails if the log is watched and has lost its tail. Other records may then have the offsets to trim.
func (t *Trimmer) currentTerm(ctx context.Context) (int64, error) {
	tips, err := t.Log.Tips(ctx)
	if err != nil {
		return NoTerm, err
	}
	return tips.Terms[t.Topic][t.Partition], nil
}
