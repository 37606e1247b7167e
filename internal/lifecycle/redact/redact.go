// Package redact takes names out of the control topic once they are of no more use: the selector of a block that is lifted,
// and the labels of an adopted token that has ended.
package redact

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/proto"
)

// A pass reads every control record. The next waits restFactor times as long as it took, up to longestRest.
const (
	restFactor  = 10
	longestRest = time.Hour
)

// repeatInterval is how often a pass is made without a cause. It trims the topic again, so that Kafka can unlink a segment that has rolled since.
const repeatInterval = 24 * time.Hour

// Parts is what a Driver works with.
type Parts struct {
	Topic  *control.Topic
	Format *format.InUse
	// Rewrite is the topic's Rewrite, with every redactor.
	Rewrite func(context.Context) error
	Logger  *slog.Logger
}

// Driver has the control topic rewritten after each record that may leave a name without a use. A deployment should run one.
type Driver struct {
	format  *format.InUse
	rewrite func(context.Context) error
	topic   *control.Topic
	logger  *slog.Logger
	// due is the offset after the last such record, and applied is notified of every record.
	due     atomic.Int64
	applied wait.Signal
}

// New returns a Driver that does nothing before Run. The topic must not be running yet.
func New(p Parts) *Driver {
	d := &Driver{format: p.Format, rewrite: p.Rewrite, topic: p.Topic, logger: p.Logger}
	p.Topic.Subscribe(func(offset int64, c *proto.Control) error {
		if mayEndAName(c) {
			d.due.Store(offset + 1)
		}
		d.applied.Notify()
		return nil
	})
	return d
}

func mayEndAName(c *proto.Control) bool {
	switch {
	case c.Lifted != nil, c.Withdrawn != nil:
		return true
	default:
		return c.Revoked != nil || c.Revocation != nil || c.Adopted != nil
	}
}

// Run works until ctx ends. It may be called again once it has returned.
func (d *Driver) Run(ctx context.Context) {
	var done int64
	wait.Restart(ctx, func() error {
		for {
			due := d.awaitCause(ctx, done)
			if err := ctx.Err(); err != nil {
				return err
			}
			if due == 0 || d.format.Get() < format.Two {
				continue
			}
			if err := d.topic.Await(ctx, due); err != nil {
				return err
			}
			began := time.Now()
			if err := d.rewrite(ctx); err != nil {
				return err
			}
			done = due
			wait.Sleep(ctx, min(longestRest, restFactor*time.Since(began)))
		}
	}, func(err error) {
		d.logger.Warn("lifted blocks and ended tokens keep their labels for now", "reason", err)
	})
}

// awaitCause returns d.due once it is past done in format 2, or after repeatInterval.
func (d *Driver) awaitCause(ctx context.Context, done int64) int64 {
	ctx, cancel := context.WithTimeout(ctx, repeatInterval)
	defer cancel()
	_ = d.applied.Until(ctx, func() bool { return d.due.Load() > done && d.format.Get() >= format.Two }) // or else the time is up
	return d.due.Load()
}
