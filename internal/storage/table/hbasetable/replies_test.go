package hbasetable

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/region"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
)

// scripted is a region server with one region, whose replies a test makes up.
type scripted struct {
	gohbase.Client
	reply func(request proto.Message) proto.Message
}

func (s scripted) SendRPC(c hrpc.Call) (proto.Message, error) {
	c.SetRegion(region.NewInfo(1, nil, []byte("t"), []byte("t,,1"), nil, nil))
	return s.reply(c.ToProto()), nil
}

func scriptedTable(reply func(request proto.Message) proto.Message) *Table {
	return &Table{config: Config{Timeout: time.Minute}, metrics: table.NewMetrics(nil), client: scripted{reply: reply}}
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
		asked = append(asked, request.(*pb.MultiRequest).RegionAction[0].Action[0].Mutation.GetDurability())
		return &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{{ResultOrException: []*pb.ResultOrException{{}}}}}
	})
	cells := []table.Cell{{Row: []byte("a"), Version: 1}}
	require.NoError(t, hbase.Put(t.Context(), table.Values, cells))
	require.NoError(t, hbase.Delete(t.Context(), table.Values, cells))
	require.Equal(t, []pb.MutationProto_Durability{pb.MutationProto_FSYNC_WAL, pb.MutationProto_FSYNC_WAL}, asked)
}
