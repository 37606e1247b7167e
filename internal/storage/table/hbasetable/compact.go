package hbasetable

import (
	"context"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// adminTimeouts is how many times as long as another call one to the AdminService may take, since it may flush a region.
const adminTimeouts = 10

// Compact implements table.Table: one region after the other is flushed and given a major compaction.
func (t *Table) Compact(ctx context.Context) error {
	for row := []byte{0}; len(row) > 0; {
		r, err := t.locate(ctx, row)
		if err != nil {
			return err
		}
		if err := t.compactRegion(ctx, r); err != nil {
			return failure("compaction", err)
		}
		row = r.Stop
	}
	return nil
}

// compactRegion flushes a region, and returns once a major compaction of all its files is over.
func (t *Table) compactRegion(ctx context.Context, r *route.Region) error {
	admin := regionAdmin{table: t, region: r}
	if _, err := admin.ask(ctx, "FlushRegion", nil); err != nil {
		return err
	}
	// CompactRegion returns once the files are chosen, and files that a running compaction holds are not.
	if err := admin.awaitIdle(ctx); err != nil {
		return err
	}
	major := fields{}.varint(2, 1)
	if _, err := admin.ask(ctx, "CompactRegion", major); err != nil {
		return err
	}
	return admin.awaitIdle(ctx)
}

// regionAdmin calls a region server's AdminService about one region.
type regionAdmin struct {
	table  *Table
	region *route.Region
}

// ask sends a request whose first field is the region.
func (a regionAdmin) ask(ctx context.Context, method string, others fields) (fields, error) {
	request := append(fields{}.message(1, route.Specifier(a.region.Name)), others...)
	ctx, cancel := context.WithTimeout(ctx, adminTimeouts*a.table.config.Timeout)
	defer cancel()
	response, err := a.table.router.ToAdmin(ctx, a.region.Server, method, request.proto())
	if err != nil {
		return nil, err
	}
	return unknownFields(response), nil
}

// awaitIdle returns once the region is not being compacted.
func (a regionAdmin) awaitIdle(ctx context.Context) error {
	const noCompaction = 0
	withCompactionState := fields{}.varint(2, 1)
	var backoff wait.Backoff
	for {
		info, err := a.ask(ctx, "GetRegionInfo", withCompactionState)
		if err != nil {
			return err
		}
		if info.number(2) == noCompaction {
			return nil
		}
		if !backoff.Sleep(ctx) {
			return ctx.Err()
		}
	}
}
