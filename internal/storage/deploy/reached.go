package deploy

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// The table records how far each partition of the log has reached, before it takes any cell that is versioned by
// those offsets. Each such cell is itself versioned by its offset, so that it never goes back.

// Reached says that a partition has held the records below an offset, in a term.
type Reached struct {
	Topic     log.Topic
	Partition int32
	proto.Position
	// Lost says that a server has found some of them gone.
	Lost bool
}

func (r Reached) place() place { return place{r.Topic, r.Partition} }

// The qualifiers of a partition's row.
const (
	qualifierReached = 0
	qualifierLost    = 1
)

func reachedPrefix() []byte { return []byte{keys.KindState, 'h'} }

func (d *Deployment) putReached(ctx context.Context, all []Reached) error {
	cells := make([]table.Cell, len(all))
	for i, r := range all {
		qualifier := byte(qualifierReached)
		if r.Lost {
			qualifier = qualifierLost
		}
		cells[i] = table.Cell{
			Row:       binary.BigEndian.AppendUint32(append(reachedPrefix(), byte(r.Topic)), uint32(r.Partition)),
			Qualifier: []byte{qualifier},
			Version:   d.Layout.Delta(r.Offset),
			Value:     state.Encode(&r.Position),
		}
	}
	if err := d.Table.Put(ctx, table.Meta, cells); err != nil {
		return fmt.Errorf("recording how far the log has reached: %w", err)
	}
	return nil
}

// Reached returns how far the table knows the partitions to have reached. Where only a checkpoint
// says so, the term is unknown, and that in terms stands in for it.
func (d *Deployment) Reached(ctx context.Context, terms log.Offsets) ([]Reached, error) {
	var all []Reached
	recorded := map[Reached]bool{}
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(reachedPrefix())}}
	err := table.Each(ctx, d.Table, scan, func(c table.Cell) error {
		if c.Version < d.Layout.Packed(-1) { // of topics that have since been replaced
			return nil
		}
		r, err := d.parseReached(c)
		all = append(all, r)
		recorded[Reached{Topic: r.Topic, Partition: r.Partition}] = true
		return err
	})
	if err != nil {
		return nil, err
	}

	checkpoints, err := state.LoadCheckpoints(ctx, d.Table, d.Layout)
	if err != nil {
		return nil, err
	}
	for partition, c := range checkpoints {
		offsets := [...]int64{log.Data: c[state.StoreData].Offset, log.Metadata: max(c[state.Directory].Offset, c.DeletesFrom())}
		for topic, offset := range offsets {
			r := Reached{Topic: log.Topic(topic), Partition: int32(partition)}
			if offset > 0 && !recorded[r] {
				r.Position = proto.Position{Offset: offset, Term: terms[topic][partition]}
				all = append(all, r)
			}
		}
	}
	return all, nil
}

func (d *Deployment) parseReached(c table.Cell) (Reached, error) {
	key := c.Row[len(reachedPrefix()):]
	if len(key) != 5 || len(c.Qualifier) != 1 {
		return Reached{}, fault.Corrupt.Errorf("row %x is not that of a partition", c.Row)
	}
	r := Reached{Topic: log.Topic(key[0]), Partition: int32(binary.BigEndian.Uint32(key[1:])), Lost: c.Qualifier[0] == qualifierLost}
	if r.Topic >= log.Presence || r.Partition < 0 || r.Partition >= r.Topic.Partitions(d.Layout.Partitions) {
		return Reached{}, fault.Corrupt.Errorf("row %x names a partition that the log does not have", c.Row)
	}
	err := state.Decode(c, &r.Position)
	return r, err
}
