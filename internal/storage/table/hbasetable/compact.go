package hbasetable

import (
	"context"
	"errors"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/region"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/base/wait"
)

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
		row = r.StopKey()
	}
	return nil
}

// compactRegion flushes a region, and returns once a major compaction of all its files is over.
func (t *Table) compactRegion(ctx context.Context, r hrpc.RegionInfo) error {
	serving := r.Client()
	if serving == nil {
		return errors.New("a region is moving")
	}
	server := region.NewClient(serving.Addr(), "AdminService", 0, 0, t.config.User, 10*t.config.Timeout, nil)
	defer server.Close()
	if err := server.Dial(ctx); err != nil {
		return err
	}

	admin := regionAdmin{table: t, server: server, region: r}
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
	server hrpc.RegionClient
	region hrpc.RegionInfo
}

// ask sends a request whose first field is the region.
func (a regionAdmin) ask(ctx context.Context, method string, others fields) (fields, error) {
	request := append(fields{}.message(1, specifier(a.region)), others...)
	c := newCall[emptypb.Empty](ctx, a.table, method, nil, func(hrpc.RegionInfo) proto.Message { return request.proto() })
	a.server.QueueRPC(c)
	select {
	case result := <-c.result:
		if result.Error != nil {
			return nil, result.Error
		}
		return unknownFields(result.Msg), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
