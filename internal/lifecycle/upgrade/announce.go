package upgrade

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/proto"
)

// Announcements is the control topic's records of a new format. It is safe for concurrent use.
type Announcements struct {
	topic *control.Topic
	inUse *format.InUse
	// announced is the latest that the topic holds. inUse may be later, since it starts at what the table records.
	announced format.InUse
}

// Follow has inUse raised by the topic's records, so that a request which has caught up finds it raised. The topic must not be running yet.
func Follow(topic *control.Topic, inUse *format.InUse) *Announcements {
	a := &Announcements{topic: topic, inUse: inUse}
	topic.Subscribe(a.apply)
	return a
}

func (a *Announcements) apply(offset int64, c *proto.Control) error {
	if c.Format == nil {
		return nil
	}
	n := format.Number(*c.Format)
	if n > format.Latest {
		return fault.Mismatch.Errorf("record %d raises the format to %d, which this release cannot read", offset, n)
	}
	a.announced.Raise(n)
	a.inUse.Raise(n)
	return nil
}

// publish announces a format, unless that has been done.
func (a *Announcements) publish(ctx context.Context, n format.Number) error {
	if a.announced.Get() >= n {
		return nil
	}
	if err := a.topic.Publish(ctx, &proto.Control{Format: new(int32(n))}); err != nil {
		return fmt.Errorf("telling the daemons: %w", err)
	}
	return nil
}
