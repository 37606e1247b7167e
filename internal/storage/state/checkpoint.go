package state

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Consumer names one of a partition's checkpoints.
type Consumer byte

// Each checkpoint is a cell versioned by its offset, so a stale daemon cannot move it back.
const (
	// StoreData: everything below the offset in the data partition is in the table.
	StoreData Consumer = iota
	// StoreMetadata: every complete delete below the offset was applied below StoreData.
	// It must be written after the StoreData it goes with.
	StoreMetadata
	// Directory: everything below the offset in the metadata partition is in family m.
	Directory
)

// Checkpoints holds those of one partition, by Consumer.
type Checkpoints [Directory + 1]proto.Checkpoint

// DeletesFrom returns the offset of the metadata partition from which a Store must follow it.
func (c *Checkpoints) DeletesFrom() int64 { return max(c[StoreData].Fence, c[StoreMetadata].Offset) }

func checkpointRow(partition int32) []byte {
	return binary.BigEndian.AppendUint32([]byte{keys.KindState, 'p'}, uint32(partition))
}

// LoadCheckpoints returns the checkpoints of every partition. Those that were never written are zero.
func LoadCheckpoints(ctx context.Context, t table.Table, layout keys.Layout) ([]Checkpoints, error) {
	all := make([]Checkpoints, layout.Partitions)
	rows := table.Range{Start: checkpointRow(0), Stop: checkpointRow(layout.Partitions)}
	err := table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}}, func(c table.Cell) error {
		if bytes.Equal(c.Qualifier, []byte{lockoutQualifier}) {
			return nil
		}
		if len(c.Row) != len(rows.Start) || len(c.Qualifier) != 1 || Consumer(c.Qualifier[0]) > Directory {
			return fault.Corrupt.Errorf("row %x holds a cell that is not a checkpoint", c.Row)
		}
		if c.Version < layout.Packed(-1) { // of topics that have since been replaced
			return nil
		}
		partition := binary.BigEndian.Uint32(c.Row[2:])
		return Decode(c, &all[partition][c.Qualifier[0]])
	})
	return all, err
}

// PutCheckpoint writes a checkpoint. It is durable after Table.Sync.
func PutCheckpoint(ctx context.Context, t table.Table, layout keys.Layout, partition int32, who Consumer, c proto.Checkpoint) error {
	cell := table.Cell{Row: checkpointRow(partition), Qualifier: []byte{byte(who)}, Version: layout.Delta(c.Offset), Value: Encode(&c)}
	return t.Put(ctx, table.Meta, []table.Cell{cell})
}

// lockoutQualifier is that of no checkpoint. The release of format 1 refuses to load the checkpoints if their rows hold it.
const lockoutQualifier = 0xff

// LockOutFormatOne keeps a daemon that reads only format 1, and was thought to be gone, from taking up a data partition
// and from trimming the metadata topic. It is durable after Table.Sync.
func LockOutFormatOne(ctx context.Context, t table.Table) error {
	return t.Put(ctx, table.Meta, []table.Cell{{Row: checkpointRow(0), Qualifier: []byte{lockoutQualifier}, Version: 1}})
}
