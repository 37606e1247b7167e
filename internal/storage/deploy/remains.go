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
func (d *Deployment) Remains(ctx context.Context, logID string) (Remains, error) {
	tips, err := log.TipsOf(ctx, d.Log, log.Data, log.Metadata, log.Control)
	if err != nil {
		return Remains{}, err
	}
	starts, err := d.Log.Starts(ctx)
	if err != nil {
		return Remains{}, err
	}
	r := Remains{Starts: starts, Ends: tips.Ends}
	idsBefore := strings.Split(logID, "+")
	idsNow := strings.Split(d.Log.ID(), "+")
	replaced := func(topic log.Topic) bool { return idsBefore[topic] != idsNow[topic] }
	for topic := range log.Presence {
		if replaced(topic) { // whatever it holds is not what the table's offsets speak of
			partitions := int(topic.Partitions(d.Layout.Partitions))
			r.Starts[topic] = make([]int64, partitions)
			r.Ends[topic] = slices.Repeat([]int64{-1}, partitions)
			r.Lost = append(r.Lost, topic)
			tips.Terms[topic] = make([]int64, partitions)
		}
		r.Forks[topic] = slices.Clone(r.Ends[topic])
	}

	recorded, err := d.Reached(ctx, tips.Terms)
	if err != nil {
		return Remains{}, err
	}
	for _, reached := range recorded {
		if replaced(reached.Topic) {
			continue
		}
		held, err := reached.Held(ctx, d.Log, tips)
		if err != nil {
			return Remains{}, err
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
