package hbasetable

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase/pb"

	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// The table itself is tested on real HBase, in e2e.

func TestAMultiMustAnswerEveryAction(t *testing.T) {
	response := func(results ...*pb.ResultOrException) *pb.MultiResponse {
		return &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{{ResultOrException: results}}}
	}
	failed := func(class string) *pb.ResultOrException {
		return &pb.ResultOrException{Exception: &pb.NameBytesPair{Name: new("org.apache.hadoop.hbase." + class), Value: []byte("at a.b")}}
	}
	done := new(pb.ResultOrException)
	require.NoError(t, multiError(response(done, done), 2))
	require.Error(t, multiError(response(done), 2))
	require.True(t, route.Threw(multiError(response(done, failed("RegionTooBusyException")), 2), "RegionTooBusyException"))
}

func FuzzFields(f *testing.F) {
	f.Add([]byte(fields{}.varint(1, 300).bytes(2, []byte("ab"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.LessOrEqual(t, len(fields(data).messages(2)), len(data))
		require.EqualValues(t, 7, fields{}.bytes(3, data).varint(1, 7).number(1))
	})
}
