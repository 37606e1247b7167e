package hbasetable

import (
	"bytes"
	"context"
	"errors"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// Create makes the table, cut at splits, unless it exists. It refuses one whose settings could lose cells or keep deleted ones.
func (t *Table) Create(ctx context.Context, splits [][]byte) error {
	attributes := map[string]string{"VERSIONS": "1"}
	families := map[string]map[string]string{string(table.Meta): attributes, string(table.Values): attributes}
	request := hrpc.NewCreateTable(ctx, []byte(t.name), families, hrpc.SplitKeys(splits)).ToProto()
	started, err := askMaster[pb.CreateTableResponse](ctx, t, "CreateTable", request)
	if err == nil {
		err = t.awaitProcedure(ctx, started.GetProcId())
	}
	if err != nil && !route.Threw(err, "TableExistsException") {
		return err
	}
	return t.CheckSettings(ctx)
}

// awaitProcedure returns the outcome of some work that the master has begun.
func (t *Table) awaitProcedure(ctx context.Context, id uint64) error {
	const method = "getProcedureResult"
	var backoff wait.Backoff
	for {
		result, err := askMaster[pb.GetProcedureResultResponse](ctx, t, method, &pb.GetProcedureResultRequest{ProcId: &id})
		if err != nil {
			return err
		}
		thrown := result.GetException().GetGenericException()
		switch {
		case thrown != nil:
			return failure(method, route.NewException(thrown.GetClassName(), thrown.GetMessage()))
		case result.GetState() == pb.GetProcedureResultResponse_FINISHED:
			return nil
		case result.GetState() == pb.GetProcedureResultResponse_NOT_FOUND:
			return failure(method, errors.New("the master has forgotten the procedure"))
		case !backoff.Sleep(ctx):
			return failure(method, ctx.Err())
		}
	}
}

func (t *Table) fullName() *pb.TableName {
	return &pb.TableName{Namespace: []byte("default"), Qualifier: []byte(t.name)}
}

// Split returns once a region starts at row. HBase puts a split off until the region's last one has been compacted away.
func (t *Table) Split(ctx context.Context, row []byte) error {
	var backoff wait.Backoff
	for {
		r, err := t.locate(ctx, row)
		if err != nil {
			return err
		}
		if bytes.Equal(r.Start, row) {
			return nil
		}
		info := &pb.RegionInfo{
			RegionId:  new(r.ID),
			TableName: t.fullName(),
			StartKey:  r.Start,
			EndKey:    r.Stop,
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
			if bytes.HasPrefix(load.GetRegionSpecifier().GetValue(), []byte(t.name+",")) {
				size += int64(load.GetStorefileSize_MB()) << 20
			}
		}
	}
	return size, nil
}
