package hbasetable

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// scripted is a region server with one region, whose replies a test makes up.
type scripted struct {
	router
	reply func(request proto.Message) proto.Message
}

func (s scripted) Cached([]byte) *route.Region { return nil }

func (s scripted) ToRegion(_ context.Context, _ []byte, c route.Call) (proto.Message, *route.Region, error) {
	region := &route.Region{Name: []byte("t,,1")}
	return s.reply(c.Request(region)), region, nil
}

func (s scripted) ToMaster(_ context.Context, _ string, request, _ proto.Message) (proto.Message, error) {
	return s.reply(request), nil
}

func scriptedTable(reply func(request proto.Message) proto.Message) *Table {
	return &Table{name: "t", config: Config{Timeout: time.Minute}, metrics: table.NewMetrics(nil), router: scripted{reply: reply}}
}

func TestAnEmptyReplyIsNotTheEndOfAScan(t *testing.T) {
	first := &pb.ScanResponse{
		ScannerId: new(uint64(1)), MoreResults: new(true), MoreResultsInRegion: new(true),
		Results: []*pb.Result{{Cell: []*pb.Cell{{Row: []byte("a")}}}},
	}
	scan := func(last *pb.ScanResponse) error {
		hbase := scriptedTable(func(request proto.Message) proto.Message {
			if request.(*pb.ScanRequest).ScannerId == nil {
				return first
			}
			return last
		})
		all := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte("a"))}}
		return table.Each(t.Context(), hbase, all, func(table.Cell) error { return nil })
	}
	require.NoError(t, scan(&pb.ScanResponse{MoreResults: new(false), MoreResultsInRegion: new(false)}))
	require.ErrorIs(t, scan(&pb.ScanResponse{}), fault.Unavailable)
}

func TestEveryMutationAsksForASync(t *testing.T) {
	var asked []pb.MutationProto_Durability
	hbase := scriptedTable(func(request proto.Message) proto.Message {
		multi := request.(route.WithCells).Message.(*pb.MultiRequest)
		asked = append(asked, multi.RegionAction[0].Action[0].Mutation.GetDurability())
		return &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{{ResultOrException: []*pb.ResultOrException{{}}}}}
	})
	cells := []table.Cell{{Row: []byte("a"), Version: 1}}
	require.NoError(t, hbase.Put(t.Context(), table.Values, cells))
	require.NoError(t, hbase.Delete(t.Context(), table.Values, cells))
	require.Equal(t, []pb.MutationProto_Durability{pb.MutationProto_FSYNC_WAL, pb.MutationProto_FSYNC_WAL}, asked)
}
