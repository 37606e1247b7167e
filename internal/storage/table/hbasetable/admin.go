package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/region"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
)

// Create makes the table, cut at splits, unless it exists.
func (t *Table) Create(ctx context.Context, splits [][]byte) error {
	attributes := map[string]string{"VERSIONS": "1"}
	families := map[string]map[string]string{string(table.Meta): attributes, string(table.Values): attributes}
	err := t.master.CreateTable(hrpc.NewCreateTable(ctx, t.name, families, hrpc.SplitKeys(splits)))
	if err != nil && !strings.Contains(err.Error(), "TableExistsException") {
		return failure("CreateTable", err)
	}
	return nil
}

func askMaster[T any, R message[T]](ctx context.Context, t *Table, method string, request proto.Message) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	response, err := t.master.(gohbase.RPCClient).SendRPC(newCall[T, R](ctx, t, method, nil, func(hrpc.RegionInfo) proto.Message { return request }))
	if err != nil {
		return nil, failure(method, err)
	}
	return response.(R), nil
}

// Split returns once a region starts at row. HBase puts a split off until the region's last one has been compacted away.
func (t *Table) Split(ctx context.Context, row []byte) error {
	var backoff wait.Backoff
	for {
		r, err := t.locate(ctx, row)
		if err != nil || bytes.Equal(r.StartKey(), row) {
			return err
		}
		request := fields{}.message(1, &pb.RegionInfo{
			RegionId: new(r.ID()), TableName: &pb.TableName{Namespace: []byte("default"), Qualifier: t.name}, StartKey: r.StartKey(), EndKey: r.StopKey(),
		}).bytes(2, row)
		if _, err = askMaster[emptypb.Empty](ctx, t, "SplitRegion", request.proto()); !backoff.Sleep(ctx) {
			return errors.Join(err, ctx.Err())
		}
	}
}

// Size implements table.Table. Region servers report it every few seconds, in whole megabytes per region.
func (t *Table) Size(ctx context.Context) (size int64, err error) {
	response, err := askMaster[pb.GetClusterStatusResponse](ctx, t, "GetClusterStatus", &pb.GetClusterStatusRequest{})
	if err != nil {
		return 0, err
	}
	for _, server := range response.GetClusterStatus().GetLiveServers() {
		for _, load := range server.GetServerLoad().GetRegionLoads() {
			if bytes.HasPrefix(load.GetRegionSpecifier().GetValue(), []byte(string(t.name)+",")) {
				size += int64(load.GetStorefileSize_MB()) << 20
			}
		}
	}
	return size, nil
}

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
	ask := func(method string, request fields) (fields, error) {
		c := newCall[emptypb.Empty](ctx, t, method, nil, func(hrpc.RegionInfo) proto.Message { return request.proto() })
		server.QueueRPC(c)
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
	name := func() fields { return fields{}.message(1, specifier(r)) }
	// CompactRegion returns once the files are chosen, and files that a running compaction holds are not.
	idle := func() error {
		var backoff wait.Backoff
		for {
			info, err := ask("GetRegionInfo", name().varint(2, 1)) // with the compaction state, of which 0 is none
			if err != nil || info.number(2) == 0 {
				return err
			} else if !backoff.Sleep(ctx) {
				return ctx.Err()
			}
		}
	}
	if _, err := ask("FlushRegion", name()); err != nil {
		return err
	}
	if err := idle(); err != nil {
		return err
	}
	if _, err := ask("CompactRegion", name().varint(2, 1)); err != nil { // major
		return err
	}
	return idle()
}
