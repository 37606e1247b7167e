package deploy

import (
	"context"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/storage/log"
)

// Remains is what is left of a stopped deployment's log.
//
// In each partition the records from Starts up to Forks are those that the table's offsets speak of. Those from Forks
// up to Ends were written after a tail was lost, and must outrank every cell, though their offsets may be lower.
type Remains struct {
	Starts, Forks, Ends log.Offsets
	// Lost is the topics that are gone, or have lost a tail.
	Lost []log.Topic
}

// Remains describes d.Log, whose ID was logID when the table last saw it.
func (d *Deployment) Remains(ctx context.Context, logID string) (r Remains, err error) {
	tips, err := d.Log.Tips(ctx)
	if err != nil {
		return r, err
	}
	if r.Starts, err = d.Log.Starts(ctx); err != nil {
		return r, err
	}
	before, now := strings.Split(logID, "+"), strings.Split(d.Log.ID(), "+")
	for topic := range log.Presence {
		r.Ends[topic] = tips.Ends[topic]
		if before[topic] != now[topic] { // whatever it holds is not what the table's offsets speak of
			n := int(topic.Partitions(d.Layout.Partitions))
			r.Starts[topic], r.Ends[topic] = make([]int64, n), slices.Repeat([]int64{-1}, n)
			tips.Terms[topic] = make([]int64, n)
			r.Lost = append(r.Lost, topic)
		}
		r.Forks[topic] = slices.Clone(r.Ends[topic])
	}

	recorded, err := d.Reached(ctx, tips.Terms)
	if err != nil {
		return r, err
	}
	for _, reached := range recorded {
		if before[reached.Topic] != now[reached.Topic] {
			continue
		}
		held, err := reached.Held(ctx, d.Log, tips)
		if err != nil {
			return r, err
		}
		if held < reached.Offset || reached.Lost {
			fork := &r.Forks[reached.Topic][reached.Partition]
			*fork = min(*fork, held)
			r.Lost = append(r.Lost, reached.Topic)
		}
	}
	return r, nil
}

// Forked reports whether points or names were written after a tail was lost.
func (r *Remains) Forked() bool {
	return !slices.Equal(r.Forks[log.Data], r.Ends[log.Data]) || !slices.Equal(r.Forks[log.Metadata], r.Ends[log.Metadata])
}

// InEpoch returns the same log, table and key ring, with a layout of its own in that epoch.
func (d *Deployment) InEpoch(epoch int32) *Deployment {
	other := &Deployment{Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline}
	other.Layout.Epoch = epoch
	return other
}
