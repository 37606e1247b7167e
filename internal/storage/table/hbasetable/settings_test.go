package hbasetable

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
)

func TestATableWithHarmfulSettingsTakesNoWriteUntilMended(t *testing.T) {
	names, values := &pb.ColumnFamilySchema{Name: []byte("m")}, &pb.ColumnFamilySchema{Name: []byte("v")}
	schema := &pb.TableSchema{ColumnFamilies: []*pb.ColumnFamilySchema{names, values}}
	hbase := scriptedTable(func(request proto.Message) proto.Message {
		if _, isWrite := request.(*pb.MultiRequest); isWrite {
			return new(pb.MultiResponse)
		}
		return &pb.GetTableDescriptorsResponse{TableSchema: []*pb.TableSchema{schema}}
	})
	put := func() error { return hbase.Put(t.Context(), table.Values, []table.Cell{{Row: []byte("a")}}) }

	for _, c := range []struct {
		of              *[]*pb.BytesBytesPair
		name, bad, good string
	}{
		{&values.Attributes, "TTL", "86400", "2147483647"},
		{&names.Attributes, "VERSIONS", "3", "1"},
		{&values.Attributes, "KEEP_DELETED_CELLS", "TTL", "FALSE"},
		{&values.Attributes, "NEW_VERSION_BEHAVIOR", "true", "false"},
		{&values.Attributes, "IS_MOB", "true", "false"},
		{&schema.Attributes, "COMPACTION_ENABLED", "false", "true"},
	} {
		attribute := &pb.BytesBytesPair{First: []byte(c.name), Second: []byte(c.bad)}
		*c.of = append(*c.of, attribute)
		require.ErrorIs(t, hbase.CheckSettings(t.Context()), fault.Mismatch)
		require.ErrorContains(t, hbase.Problems()[0], c.name+"="+c.bad)
		require.ErrorIs(t, put(), fault.Unavailable)

		attribute.Second = []byte(c.good)
		require.NoError(t, hbase.CheckSettings(t.Context()))
		require.Empty(t, hbase.Problems())
		require.NoError(t, put())
	}

	schema.ColumnFamilies = schema.ColumnFamilies[:1]
	require.ErrorContains(t, hbase.CheckSettings(t.Context()), "has no family v")
}
