package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
	"github.com/weftdb/weft/pkg/keys"
)

// Purge implements table.Table. A region with dead cells in the ranges gets a major compaction.
func (t *Table) Purge(ctx context.Context, family table.Family, ranges []table.Range, upTo func(row []byte) keys.Version) error {
	left := slices.Clone(ranges)
	for len(left) > 0 {
		region, err := t.locate(ctx, left[0].Start)
		if err != nil {
			return err
		}
		here := slices.Clone(within(region, left))
		if last := &here[len(here)-1]; !region.EndsAfter(last.Stop) {
			last.Stop = region.Stop
		}
		countDead := func() (int, error) { return t.deadCells(ctx, family, here, upTo) }
		if err := t.purgeRegion(ctx, region, countDead); err != nil {
			return err
		}
		left = beyond(region, left)
	}
	return nil
}

// purgeRegion compacts a region that has dead cells, and then looks again.
func (t *Table) purgeRegion(ctx context.Context, region *route.Region, countDead func() (int, error)) error {
	dead, err := countDead()
	if err != nil || dead == 0 {
		return err
	}
	if err := t.compactRegion(ctx, region); err != nil {
		return failure("compaction", err)
	}
	dead, err = countDead()
	if err != nil || dead == 0 {
		return err
	}
	// An older scan is still open, or they were deleted just now.
	return fault.Unavailable.Errorf("HBase's files still hold %d deleted cells after a major compaction", dead)
}

// deadCells counts, with a raw scan, the cells up to a version that lie beneath a tombstone or a later version.
func (t *Table) deadCells(ctx context.Context, family table.Family, ranges []table.Range, upTo func([]byte) keys.Version) (int, error) {
	dead := 0
	var seen rawCells
	s := t.newScanner(ctx, table.Scan{Family: family, Ranges: ranges, KeysOnly: true})
	defer s.Close()
	s.raw = func(c *pb.Cell) {
		if seen.isDead(c) && keys.Version(c.GetTimestamp()) <= upTo(c.Row) {
			dead++
		}
	}
	if _, err := s.Next(); !errors.Is(err, io.EOF) { // a raw scan gives no cell, so one call goes to the end
		return dead, err
	}
	return dead, nil
}

// rawCells follows the cells of a raw scan. Those of a row come by qualifier, then newest first,
// a tombstone before its cell. A tombstone of the family has no qualifier.
type rawCells struct {
	row []byte
	// familyDeletedUpTo is the highest version of the row's tombstones of the family.
	familyDeletedUpTo uint64
	column            rawColumn
}

// rawColumn is what has been seen of one qualifier.
type rawColumn struct {
	qualifier       []byte
	deletedVersions []uint64
	// deletedUpTo is the highest version of its tombstones for all versions.
	deletedUpTo uint64
	hasValue    bool
}

// isDead takes the next cell, and reports whether it is a value that is deleted or overwritten.
func (r *rawCells) isDead(c *pb.Cell) bool {
	if !bytes.Equal(c.Row, r.row) {
		*r = rawCells{row: c.Row}
	}
	if !bytes.Equal(c.Qualifier, r.column.qualifier) {
		r.column = rawColumn{qualifier: c.Qualifier}
	}
	version := c.GetTimestamp()
	switch c.GetCellType() {
	case pb.CellType_PUT:
		overwritten := r.column.hasValue
		r.column.hasValue = true
		return overwritten || version <= max(r.familyDeletedUpTo, r.column.deletedUpTo) || slices.Contains(r.column.deletedVersions, version)
	case pb.CellType_DELETE_FAMILY:
		r.familyDeletedUpTo = max(r.familyDeletedUpTo, version)
	case pb.CellType_DELETE_COLUMN:
		r.column.deletedUpTo = max(r.column.deletedUpTo, version)
	default:
		r.column.deletedVersions = append(r.column.deletedVersions, version)
	}
	return false
}
