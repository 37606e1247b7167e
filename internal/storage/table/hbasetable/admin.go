package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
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
	c := newCall[T, R](ctx, t, method, nil, func(hrpc.RegionInfo) proto.Message { return request })
	response, err := t.master.(gohbase.RPCClient).SendRPC(c)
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
		if err != nil {
			return err
		}
		if bytes.Equal(r.StartKey(), row) {
			return nil
		}
		info := &pb.RegionInfo{
			RegionId:  new(r.ID()),
			TableName: &pb.TableName{Namespace: []byte("default"), Qualifier: t.name},
			StartKey:  r.StartKey(),
			EndKey:    r.StopKey(),
		}
		request := fields{}.message(1, info).bytes(2, row)
		_, refusal := askMaster[emptypb.Empty](ctx, t, "SplitRegion", request.proto())
		if !backoff.Sleep(ctx) {
			return errors.Join(refusal, ctx.Err())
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
