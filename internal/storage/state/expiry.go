package state

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// PutTime is how long after its look at the cutoff a guarded Put may still be sent.
const PutTime = 2 * time.Minute

// ErrStale is the error of a write that comes from below its partition's cutoff.
var ErrStale = errors.New("the write is out of date: another daemon has since taken the partition past it")

// The qualifiers of a partition's row. Each cell is versioned by an offset, so a stale daemon cannot move it back.
const (
	qualifierValuesCutoff = iota
	qualifierNamesCutoff
	qualifierHorizon
	qualifierRound
)

// Expiry is how far the markers and the empty name cells of a partition have expired. All is zero before the first round.
type Expiry struct {
	// ValuesCutoff and NamesCutoff are the versions from below which nothing may be written to the series' points and names.
	ValuesCutoff, NamesCutoff keys.Version
	// Horizon says that the markers of the complete deletes up to its fence may be gone, and that the checkpoint has reached its
	// offset. No record from there on whose stamp is below the fence was acknowledged.
	Horizon proto.Checkpoint
	// Round is the one under way, or nil.
	Round *proto.ExpiryRound
}

// CutoffsOf returns the versions below which a round removes markers, and empty name cells.
func CutoffsOf(layout keys.Layout, round *proto.ExpiryRound) (values, names keys.Version) {
	return layout.Packed(round.DataOffset - 1), layout.Delta(round.MetadataOffset)
}

func expiryCell(partition int32, qualifier byte, version keys.Version, value []byte) table.Cell {
	row := binary.BigEndian.AppendUint32([]byte{keys.KindState, 'e'}, uint32(partition))
	return table.Cell{Row: row, Qualifier: []byte{qualifier}, Version: version, Value: value}
}

// LoadExpiry reads that of a partition.
func LoadExpiry(ctx context.Context, t table.Table, layout keys.Layout, partition int32) (Expiry, error) {
	var e Expiry
	row := table.Row(expiryCell(partition, 0, 0, nil).Row)
	err := table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{row}}, func(c table.Cell) error {
		if len(c.Qualifier) != 1 || c.Qualifier[0] > qualifierRound {
			return fault.Corrupt.Errorf("row %x holds a cell that is not of expiry", c.Row)
		}
		if c.Version < layout.Packed(-1) { // of topics that have since been replaced
			return nil
		}
		switch c.Qualifier[0] {
		case qualifierValuesCutoff:
			e.ValuesCutoff = c.Version
		case qualifierNamesCutoff:
			e.NamesCutoff = c.Version
		case qualifierHorizon:
			return Decode(c, &e.Horizon)
		case qualifierRound:
			e.Round = new(proto.ExpiryRound)
			return Decode(c, e.Round)
		}
		return nil
	})
	if err != nil {
		return Expiry{}, fmt.Errorf("reading the cutoffs of partition %d: %w", partition, err)
	}
	return e, nil
}

// PutCutoffs makes those of a round durable. The round's age counts from its return.
func PutCutoffs(ctx context.Context, t table.Table, layout keys.Layout, partition int32, round *proto.ExpiryRound) error {
	values, names := CutoffsOf(layout, round)
	cells := []table.Cell{expiryCell(partition, qualifierValuesCutoff, values, nil), expiryCell(partition, qualifierNamesCutoff, names, nil)}
	if err := t.Put(ctx, table.Meta, cells); err != nil {
		return err
	}
	return t.Sync(ctx)
}

// PutRound records how far a round has got. If a stale daemon overwrites that, the round only takes longer.
func PutRound(ctx context.Context, t table.Table, layout keys.Layout, partition int32, round *proto.ExpiryRound) error {
	return t.Put(ctx, table.Meta, []table.Cell{expiryCell(partition, qualifierRound, layout.Delta(round.DataOffset), Encode(round))})
}

// PutHorizon records that a round's fence holds from an offset of the data partition on.
func PutHorizon(ctx context.Context, t table.Table, layout keys.Layout, partition int32, round *proto.ExpiryRound, offset int64) error {
	horizon := Encode(&proto.Checkpoint{Offset: offset, Fence: round.Fence})
	return t.Put(ctx, table.Meta, []table.Cell{expiryCell(partition, qualifierHorizon, layout.Delta(round.DataOffset), horizon)})
}

// Guarded is a table for writing the points or the names of one partition. Its Put fails with ErrStale for cells below the cutoff,
// since what would hide them may be about to expire. It asks the table each time, so no clock can make it miss a cutoff.
type Guarded struct {
	table.Table
	Layout    keys.Layout
	Partition int32
	// AsOf, unless 0, says that the writer has heeded every delete below that version, whatever the versions of its cells.
	AsOf keys.Version
}

// Put implements table.Table.
func (g Guarded) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if len(cells) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, PutTime)
	defer cancel()
	expiry, err := LoadExpiry(ctx, g.Table, g.Layout, g.Partition)
	if err != nil {
		return err
	}
	cutoff := expiry.ValuesCutoff
	if family == table.Meta {
		cutoff = expiry.NamesCutoff
	}
	if max(g.AsOf, lowestVersion(cells)) < cutoff {
		return ErrStale
	}
	if wait.Overdue(ctx) {
		return fault.Unavailable.Errorf("a write was held up after its look at the cutoff: %w", context.DeadlineExceeded)
	}
	return g.Table.Put(ctx, family, cells)
}

func lowestVersion(cells []table.Cell) keys.Version {
	lowest := keys.Version(math.MaxUint64)
	for i := range cells {
		lowest = min(lowest, cells[i].Version)
	}
	return lowest
}
