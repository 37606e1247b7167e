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
	"github.com/weftdb/weft/pkg/keys"
)

// Purge implements table.Table. A region with dead cells in the ranges gets a major compaction.
func (t *Table) Purge(ctx context.Context, family table.Family, ranges []table.Range, upTo func(row []byte) keys.Version) error {
	for left := slices.Clone(ranges); len(left) > 0; {
		region, err := t.locate(ctx, left[0].Start)
		if err != nil {
			return err
		}
		here := slices.Clone(within(region, left))
		if last := &here[len(here)-1]; !endsAfter(region, last.Stop) {
			last.Stop = region.StopKey()
		}
		dead, err := t.deadCells(ctx, family, here, upTo)
		if err == nil && dead > 0 {
			if err = t.compactRegion(ctx, region); err != nil {
				return failure("compaction", err)
			}
			dead, err = t.deadCells(ctx, family, here, upTo)
		}
		if err != nil {
			return err
		} else if dead > 0 { // an older scan is still open, or they were deleted just now
			return fault.Unavailable.Errorf("HBase's files still hold %d deleted cells after a major compaction", dead)
		}
		left = beyond(region, left)
	}
	return nil
}

// deadCells counts, with a raw scan, the cells that lie beneath a tombstone or a later version. Those of a row
// come by qualifier, then newest first, a tombstone before its cell; a tombstone of the family has no qualifier.
func (t *Table) deadCells(ctx context.Context, family table.Family, ranges []table.Range, upTo func(row []byte) keys.Version) (dead int, err error) {
	var row, qualifier []byte
	var familyUpTo uint64
	var versions []uint64 // of this qualifier's tombstones
	var shadowed bool
	s := &scanner{Scan: table.Scan{Family: family, Ranges: slices.Clone(ranges), KeysOnly: true}, ctx: ctx, t: t, raw: func(c *pb.Cell) {
		if !bytes.Equal(c.Row, row) {
			row, qualifier, familyUpTo, versions, shadowed = c.Row, c.Qualifier, 0, nil, false
		} else if !bytes.Equal(c.Qualifier, qualifier) {
			qualifier, versions, shadowed = c.Qualifier, nil, false
		}
		switch version := c.GetTimestamp(); c.GetCellType() {
		case pb.CellType_PUT:
			beneath := shadowed || version <= familyUpTo || slices.Contains(versions, version)
			if beneath && keys.Version(version) <= upTo(c.Row) {
				dead++
			}
			shadowed = true
		case pb.CellType_DELETE_FAMILY:
			familyUpTo = max(familyUpTo, version)
		default:
			versions = append(versions, version)
		}
	}}
	defer s.Close()
	if _, err = s.Next(); errors.Is(err, io.EOF) {
		err = nil
	}
	return dead, err
}
